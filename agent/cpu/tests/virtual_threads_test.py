"""A sample on a virtual thread has that thread's identity, and its whole stack or a mark."""

import profiled

import harness

ROOT = "jdk.internal.vm.Continuation.enter"
METHOD_TYPES = {"Interpreted", "JIT compiled", "C1 compiled"}
CALLS = {"Frozen.a": "a", "Frozen.b": "b", "Frozen.c": "c"}


def settled_names(event):
    """Without what is inlined into the top frame, which the compilers describe only roughly."""
    methods = [at for at, f in enumerate(event.frames) if f.type in METHOD_TYPES]
    return event.names[: methods[-1] + 1]


class VirtualThreads(profiled.TestCase):
    def check(self, release, *flags):
        self.jdk, self.release = harness.jdk(release), release
        whole_share = 0.3 if "-XX:+UseZGC" in flags else 0.7
        flags = ["-Xmx48m", "-XX:CompileCommand=quiet", *flags]
        options = "event=cpu,interval=1ms,wall=5ms"
        recording = self.profile_java(options, "Frozen", "20", flags=flags)
        samples = profiled.signals_of(recording.cpu + recording.wall)
        inside = [e for e in samples if e.has("Frozen.next")]
        whole = [e for e in inside if not e.names[0].startswith("[incomplete")]
        self.assertGreater(len(inside), 20)
        self.assertGreater(len(whole) / len(inside), whole_share)
        named = [e for e in whole if e.thread[:2] in ("é ", "世 ")]
        self.assertGreater(len(named) / len(whole), whole_share)
        for event in named:
            self.assertEqual((event.names[0], event.names.count(ROOT)), (ROOT, 1))
            frames = [name for name in settled_names(event) if name in {*CALLS, "Frozen.next"}]
            self.assertLessEqual(set(frames[::2]), {"Frozen.next"}, event.names)
            calls = "".join(CALLS.get(name, "?") for name in frames[1::2])
            self.assertEqual(calls, event.thread[2 : 2 + len(calls)])
        self.assertGreater(max(len(event.names) for event in named), 100)

    def test_interpreted_and_compiled_frames_in_turn(self):
        flags = ["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]
        self.check(21, "-XX:+UseParallelGC", *flags, "-XX:CompileCommand=exclude,Frozen::b")

    def test_compact_headers(self):
        self.check(25, "-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders")

    def test_collectors_that_move_objects_at_any_time(self):
        for release, collector in [(21, "Z"), (25, "Z"), (25, "Shenandoah")]:
            with self.subTest(release=release, collector=collector):
                self.check(release, f"-XX:+Use{collector}GC")


if __name__ == "__main__":
    harness.main()
