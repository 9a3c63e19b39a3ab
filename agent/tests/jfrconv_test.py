"""async-profiler's converter reads the agent's files."""

import os
import unittest
from collections import Counter

import agent_harness

import harness


@unittest.skipUnless(os.environ.get("JFRCONV"), "JFRCONV is not set")
class Jfrconv(agent_harness.TestCase):
    def test_it_finds_the_same_bytes_at_each_site(self):
        self.java("Phases", "alloc=64k,live=16k,roots,file=a.jfr")
        events = agent_harness.events_of(self.read("a.jfr"), agent_harness.ALLOCATION)
        self.run_program(os.environ["JFRCONV"], "--alloc", "--total", "a.jfr", "a.collapsed")
        found = Counter()
        for stack, value in harness.parse_collapsed((self.dir / "a.collapsed").read_text()).items():
            found[stack.split(";")[-2].removesuffix("_[j]")] += value
        self.assertEqual(found, agent_harness.bytes_by_leaf(events))
        self.assertGreater(found["Phases.late"], 0)


if __name__ == "__main__":
    harness.main()
