"""OTLP from real recordings, which name their JVM and have spans."""

import json

from otlp_rules import read_profiles

import harness


class Corpus(harness.TestCase):
    def profiles(self, *arguments):
        text = self.jfr2flame("-o", "otlp-json", "--out", "-", *arguments).out
        return read_profiles(json.loads(text))

    def test_resources_tell_their_jvms(self):
        names = ["FastSlow_2024_01_16_180855.jfr.gz", "recording-2_1.jfr"]
        paths = [harness.corpus() / "public" / name for name in names]
        profiles = self.profiles(*paths)
        profiler, jdk = profiles[0].resource, profiles[-1].resource
        self.assertEqual(profiler["process.pid"], 35370)
        self.assertEqual(profiler["process.runtime.name"], "OpenJDK Runtime Environment")
        self.assertEqual(profiler["process.runtime.version"], "17.0.9+9-Ubuntu-123.10")
        self.assertRegex(jdk["process.runtime.version"], r"^1\d[\w.+-]+$")

    def test_links_are_the_span_ids_of_the_events(self):
        path = harness.corpus() / "public/new_spancontext.jfr.gz"
        printed = self.jfrkit("print", "--jsonl", "--events", "ExecutionSample", path).out
        ids = {json.loads(line)["values"]["spanId"] % 2**64 for line in printed.splitlines()}
        (profile, _) = self.profiles("--cpu", path)
        links = {sample.link["spanId"] for sample in profile.samples if sample.link}
        self.assertTrue(links)
        self.assertEqual(links, {f"{id:016x}" for id in ids if id})

    def test_small_recordings_of_many_producers_keep_the_rules(self):
        paths = [p for p in harness.corpus().glob("*/*.jfr.gz") if p.stat().st_size < 200_000]
        self.assertTrue(paths)
        for path in sorted(paths):
            with self.subTest(path.name):
                self.assertTrue(self.profiles("--timestamps", path))


if __name__ == "__main__":
    harness.main()
