"""A real JVM that the walker does not know. Needs Debian's openjdk-17-jre-zero."""

import unittest

import profiled

import harness


class ZeroVm(profiled.TestCase):
    def setUp(self):
        super().setUp()
        if not (self.jdk / "lib/zero").is_dir():
            raise unittest.SkipTest("this JDK has no Zero VM")

    def test_it_is_refused_with_the_missing_item_and_runs_on(self):
        result = self.java("event=cpu", "Contend", "platform", flags=["-zero"])
        self.assertRegex(result.err, r"\Ajfrkit: cannot walk [^\n]*Zero VM[^\n]* lack \w+::\w+\n\Z")

    def test_heap_and_lock_profiling_still_work(self):
        recording = self.profile_java("alloc=0,lock=50ms", "Contend", "platform", flags=["-zero"])
        self.assertTrue(profiled.having(recording.of("jdk.JavaMonitorEnter"), "Contend.enter"))
        self.assertTrue(
            profiled.having(recording.of("jdk.ObjectAllocationSample"), "java.lang.Thread.run")
        )


if __name__ == "__main__":
    harness.main()
