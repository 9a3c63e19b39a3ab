"""The agent shares a JVM and its fault handlers with async-profiler, named by $ASYNC_PROFILER."""

import os
import unittest

import profiled
from profiled import AGENT, having

import harness


class OtherProfiler(profiled.TestCase):
    def test_both_get_whole_stacks_whichever_is_loaded_first(self):
        if not os.environ.get("ASYNC_PROFILER"):
            raise unittest.SkipTest("ASYNC_PROFILER is not set")
        options = "start,event=ctimer,interval=1ms,cstack=vm,collapsed,file=other.txt"
        other = f"-agentpath:{os.environ['ASYNC_PROFILER']}={options}"
        ours = f"-agentpath:{AGENT}=start,event=cpu,interval=1ms,file=out.jfr"
        for agents in [(other, ours), (ours, other)]:
            java = [self.jdk / "bin/java", *agents, profiled.WORKLOAD, "-cp", profiled.classes()]
            self.run_program(*java, "Ret", "700")
            self.assertGreater(len(having(self.read().cpu, "Ret.main", "Native.runFor")), 350)
            self.assertIn("Ret.main;Native.runFor", (self.dir / "other.txt").read_text())
            (self.dir / "other.txt").unlink()


if __name__ == "__main__":
    harness.main()
