"""The agent and async-profiler record the waits of one JVM at the same time."""

import os
import re
import unittest
from pathlib import Path

import parks
from agent_harness import AGENT

import harness


@unittest.skipUnless(os.environ.get("ASYNC_PROFILER"), "ASYNC_PROFILER is not set")
class Peer(parks.TestCase):
    def asprof(self, *words):
        program = Path(os.environ["ASYNC_PROFILER"]).parent.parent / "bin/asprof"
        return self.run_program(program, *words, self.jvm.pid).out

    def start_peer(self):
        self.asprof("start", "--lock", "0", "-t")

    def stop_peer(self):
        return set(re.findall(r"^\[(\w+) tid", self.asprof("stop", "-o", "collapsed"), re.M))

    def test_the_peer_comes_second(self):
        self.launch()
        self.start()
        self.do("wait", "before")
        self.start_peer()
        self.do("wait", "both")
        self.assertIn("both", self.stop_peer())
        self.do("wait", "after")
        self.finish()
        self.assertEqual(self.waiters(), {"before", "both", "after"})

    def test_the_peer_comes_first(self):
        self.launch()
        self.start_peer()
        self.do("wait", "before")
        self.start()
        self.do("wait", "both")
        self.do(AGENT, "stop")
        self.do("wait", "after")
        self.assertLessEqual({"before", "both", "after"}, self.stop_peer())
        self.finish()
        self.assertEqual(self.waiters(), {"both"})


if __name__ == "__main__":
    harness.main()
