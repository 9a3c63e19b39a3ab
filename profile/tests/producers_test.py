"""The habits of producers other than HotSpot, and times that a recording does not have."""

import json
import os

from profiles import CLASS, SAMPLE, JdkChunk, ProfilerChunk, joined, patched
from synthetic import DURATION, EPOCH_NS, SECOND, STACK, THREAD

import harness

MS = 10**6
WALL = "profiler.WallClockSample"


def batch_with_span():
    """100 samples, at 0.0 s, 0.1 s and so on to 9.9 s."""
    chunk = ProfilerChunk(0, 10)
    chunk.declare_event(WALL, *SAMPLE, "samples:int", "timeSpan:long@Timespan=TICKS")
    return chunk.setting("wall", str(100 * MS)).add(WALL, "idle", 0, 100, 9900 * MS)


class ProducersTest(harness.TestCase):
    def total(self, chunks, *options, **how):
        self.write("in.jfr", joined(*chunks))
        result = self.jfr2flame("-o", "collapsed", *options, "in.jfr", "-", **how)
        self.notes = result.err
        return sum(harness.parse_collapsed(result.out).values())

    def test_a_batch_is_spread_over_its_time(self):
        without_span = ProfilerChunk(0, 10).setting("wall", str(100 * MS)).add(WALL, "idle", 0, 100)
        for chunk in (batch_with_span(), without_span):
            for bounds, count in (("0 1950", 20), ("4050 6050", 20), ("9850 10s", 1)):
                start, end = bounds.split()
                options = ("--wall", "--total", "--from", start, "--to", end)
                self.assertEqual(self.total([chunk], *options), count * 100 * MS)

    def test_a_later_chunks_batches_take_their_interval_from_its_longest_thread(self):
        later = ProfilerChunk(1, 10).add(WALL, "a", 0, 100).add(WALL, "b", 0, 10, thread="brief")
        chunks = [ProfilerChunk(0).setting("wall", str(100 * MS)), later]
        self.assertEqual(self.total(chunks, "--wall", "--from", "1450"), 95 + 5)

    def test_spans_and_timestamps_see_each_sample_of_a_batch(self):
        chunk = batch_with_span()
        chunk.event("profiler.Span", 2950 * MS, SECOND, chunk.thread("main", sum(b"main")), "GET")
        self.assertEqual(self.total([chunk], "--wall", "--tag", "GET"), 10)
        self.write("in.jfr", bytes(batch_with_span()))
        body = json.loads(self.jfr2flame("--timestamps", "-o", "otlp-json", "in.jfr", "-").out)
        (sample,) = body["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]["samples"]
        self.assertEqual(
            sorted(int(time) - EPOCH_NS for time in sample["timestampsUnixNano"]),
            [at * 100 * MS for at in range(100)],
        )

    def test_datadogs_wall_samples_stand_for_the_threads_that_it_passed_over(self):
        for threads, scale in ((160, 10), (16, 1), (3, 1), (0, 1)):
            chunk = ProfilerChunk()
            chunk.declare_event("datadog.MethodSample", THREAD, STACK, "weight:long")
            chunk.declare_event("datadog.WallClockSamplingEpoch", DURATION, "samplePoolSize:int")
            chunk.add("datadog.MethodSample", "a", 1)
            chunk.event("datadog.WallClockSamplingEpoch", 0, SECOND, threads)
            self.assertEqual(self.total([chunk], "--wall", "--total"), scale * 50 * MS)
            self.assertEqual("scaled to all threads" in self.notes, scale > 1)

    def test_datadogs_live_objects_are_of_the_chunks_end(self):
        chunk = ProfilerChunk(60, 10)
        fields = (THREAD, STACK, f"objectClass:{CLASS}", "size:long", "weight:float")
        chunk.declare_event("datadog.HeapLiveObject", *fields)
        for ms in (-50_000, 5000):
            chunk.add("datadog.HeapLiveObject", "a", 0, 16, 1.0, ms=ms)
        self.assertEqual(self.total([chunk], "--live", "--from", "1000"), 2)

    def test_the_events_give_the_span_where_the_header_does_not(self):
        for duration in (0, -5, EPOCH_NS):
            chunk = JdkChunk()
            chunk.duration = duration
            for second in range(10):
                chunk.sample("a", ms=second * 1000)
            self.assertEqual(self.total([chunk], "--from", "-3s"), 4)
            self.assertRegex(self.jfrkit("summary", "in.jfr").out, r"Duration: +9.00 s")

    def test_lost_events_are_told_before_damaged_constants(self):
        chunk = JdkChunk().sample("a")
        checkpoint_at, size = 68 + len(chunk.metadata()), len(chunk.checkpoint())
        shortened = bytes([(size - 9) & 0x7F | 0x80, (size - 9) >> 7 | 0x80])
        whole = patched(bytes(chunk), checkpoint_at + size - 9, b"\xff\xff\x7f")
        self.total([patched(whole, checkpoint_at, shortened)], status=3)
        self.assertIn("bytes are lost", self.notes)

    def test_a_bound_outside_the_recording_gets_the_spelling_that_works(self):
        chunk = JdkChunk(0, 10).sample("early", ms=1000).sample("late", ms=8000)
        chunk.gmt_offset_ms = 9 * 3600 * 1000
        utc = {"env": {**os.environ, "TZ": "UTC"}}
        for bound in ("07:13:25", "2023-11-15T07:13:25", "1700000005"):
            self.total([chunk], "--from", bound, **utc)
            self.assertIn("2023-11-14T22:13:20Z to 2023-11-14T22:13:30Z", self.notes)
            self.assertIn("own zone from 2023-11-15T07:13:20+09:00", self.notes)
            spelling = self.notes.split(" write ")[1].split()[0]
            self.assertEqual(self.total([chunk], "--from", spelling, **utc), 1)
            self.assertEqual(self.notes, "")


if __name__ == "__main__":
    harness.main()
