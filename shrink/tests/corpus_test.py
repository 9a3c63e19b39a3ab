"""Shrinks every recording of the corpus, and has the JDK compare each with its original."""

from judging import ShrinkCase, add_digests

import harness

# The JDK goes on showing a renamed thread's old name, so it judges these chunk by chunk.
WITH_RENAMED_THREADS = {"goland-multichunk.jfr", "asprof45-all-events.jfr"}
# Its events do not begin with their start time, so the JDK misreads it before and after.
BEYOND_THE_JDK = {"pid1.jfr"}
AT_MOST = {"jdk11-old-object-bloat.jfr": 945_000, "jdk25-profile.jfr": 3_125_000}


class CorpusTest(ShrinkCase):
    def test_every_recording_keeps_its_values_in_fewer_bytes(self):
        originals = {}
        for packed in sorted(harness.corpus().glob("*/*.jfr*")):
            name = packed.name.removesuffix(".gz")
            source, small = self.write(name, harness.unpacked(packed)), self.dir / f"small-{name}"
            self.shrink(source, small)
            self.assertLessEqual(small.stat().st_size, AT_MOST.get(name, source.stat().st_size))
            options = ["--threads", "--lines", "--total"]
            self.assertEqual(
                self.collapsed(*options, small), self.collapsed(*options, source), name
            )
            if name not in BEYOND_THE_JDK:
                in_parts = name in WITH_RENAMED_THREADS
                originals[small] = self.with_one_clock(source) if in_parts else [source]
        files = [*originals, *(file for parts in originals.values() for file in parts)]
        for version in (17, 25):
            digests = self.digests(files, version)
            for small, parts in originals.items():
                with self.subTest(jdk=version, file=small.name):
                    self.assertIsNotNone(digests[small])
                    if all(digests[part] is not None for part in parts):
                        self.assertEqual(digests[small], add_digests(map(digests.get, parts)))


if __name__ == "__main__":
    harness.main()
