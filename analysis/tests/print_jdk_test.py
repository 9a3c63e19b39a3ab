"""The JDK's own tool is the judge of print --json."""

import math

from jdk_json import JdkComparison, chunks_of
from synthetic import Chunk

import harness

LONGS = (0, 1, -1, 999, 1000, 1_500_000, -1_500_000, 60_000, 10**9, -61_500_000_000, 2**31)
LONGS += (3600 * 10**9, 951_782_400_000, 253_402_300_800_000, -62_167_219_200_001, -(2**31))
LONGS += (2**63 - 1, 2**52, -(2**63))
FLOATS = (0.0, -0.0, 0.1, 1e7, 1e-4, 123456.789, 3e38, math.nan, math.inf, -math.inf)


class PrintLikeTheJdkTest(JdkComparison):
    def test_recordings_of_the_jdk(self):
        for name in ("jdk11", "jdk25"):
            with self.subTest(name):
                *_, last = chunks_of(harness.unpacked(harness.TESTDATA / f"{name}.jfr.gz"))
                self.assertGreater(self.compare(last, "--stack-depth", 3), 0)

    def test_filters_and_the_default_depth(self):
        data = harness.unpacked(harness.TESTDATA / "jdk17.jfr.gz")
        options = ("--events", "Order,*Park,Java*,Exec*", "--categories", "Shop,JA")
        self.assertGreater(self.compare(data, *options), 10)

    def test_the_ends_of_every_range(self):
        chunk = Chunk(gmt_offset_ms=-19_800_000)
        spans = ("NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS", "TICKS")
        whole = [f"{unit}:long@Timespan={unit}" for unit in spans]
        whole += ["at:long@Timestamp=MILLISECONDS_SINCE_EPOCH", "wait:int@Timespan=MILLISECONDS"]
        for name in ("byte", "short", "int", "long"):
            whole += [f"{name}Signed:{name}", f"{name}Unsigned:{name}@Unsigned"]
        chunk.declare_event("a.Whole", *whole, "letter:char")
        for number in LONGS:
            chunk.event("a.Whole", 5, *[number] * (len(whole) + 1))
        chunk.declare_event("a.Floating", "single:float", "wide:double", "list:int[]")
        for number in FLOATS:
            chunk.event("a.Floating", 5, number, number, [1, -2])
        self.assertEqual(self.compare(bytes(chunk)), len(LONGS) + len(FLOATS))


if __name__ == "__main__":
    harness.main()
