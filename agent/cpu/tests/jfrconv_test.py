"""async-profiler's converter, named by $JFRCONV, reads every kind of sample."""

import os
import unittest

import profiled

import harness


class Jfrconv(profiled.TestCase):
    def convert(self, *options):
        self.run_program(os.environ["JFRCONV"], *options, "-o", "collapsed", "out.jfr", "out.txt")
        return harness.parse_collapsed((self.dir / "out.txt").read_text())

    def test_it_agrees_with_the_jdk(self):
        if not os.environ.get("JFRCONV"):
            raise unittest.SkipTest("JFRCONV is not set")
        options = "event=cpu,interval=1ms,wall=5ms,lock=0,nativemem=64k,alloc,live,jstackdepth=64"
        recording = self.profile_java(f"{options},chunktime=1s", "Stress", "run", "2")
        locks = recording.of("jdk.JavaMonitorEnter") + recording.of("jdk.ThreadPark")
        for arguments, expected in [
            (["--cpu"], len(recording.cpu)),
            (["--wall"], profiled.total(recording.wall, "samples")),
            (["--lock"], len(locks)),
            (["--nativemem", "--total"], profiled.total(recording.mallocs, "size")),
        ]:
            self.assertGreater(expected, 0)
            self.assertEqual(sum(self.convert(*arguments).values()), expected, arguments)


if __name__ == "__main__":
    harness.main()
