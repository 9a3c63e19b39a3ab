"""A small recording cannot ask for an output without end."""

from synthetic import STACK, Chunk

import harness


class Limits(harness.TestCase):
    def write_recording(self, frames, threads):
        chunk = Chunk()
        chunk.declare_event("jdk.ExecutionSample", "sampledThread:*java.lang.Thread", STACK)
        stack = chunk.stack(*frames)
        for number in range(1, threads + 1):
            chunk.event("jdk.ExecutionSample", 0, chunk.thread(f"t{number}", number), stack)
        self.write("in.jfr", bytes(chunk))

    def assert_refused(self, name, cause):
        result = self.jfr2flame("--threads", "-o", name, "in.jfr", "-", status=1)
        self.assertIn(cause, result.err)
        self.assertEqual(result.stdout, b"")

    def test_a_deep_stack_in_many_threads(self):
        self.write_recording(["a.B.c:1"] * 50_000, threads=6000)
        self.assert_refused("collapsed", "300000000 frames")
        self.assert_refused("pprof", "300000000 frames")
        self.assertLess(len(self.jfr2flame("-o", "otlp", "in.jfr", "-").stdout), 1e6)

    def test_a_long_name_in_many_frames(self):
        self.write_recording([f"a.B.{'c' * 60_000}:1"] * 200, threads=100)
        self.assert_refused("collapsed", "1.1 GiB")


if __name__ == "__main__":
    harness.main()
