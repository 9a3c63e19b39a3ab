"""What OTLP output holds, read from its JSON form."""

import json

from fleet import make_busy_fleet
from otlp_rules import collapse, compare_with_collapsed, read_profiles

import harness
from harness import TESTDATA

JDK = TESTDATA / "jdk25.jfr.gz"
PROFILER = TESTDATA / "async-profiler.jfr.gz"


class Otlp(harness.TestCase):
    def profiles(self, *arguments, **options):
        text = self.jfr2flame("-o", "otlp-json", "--out", "-", *arguments, **options).out
        return read_profiles(json.loads(text))

    def test_stacks_and_values_are_those_of_collapsed_output(self):
        for options in ([], ["--timestamps"]):
            compare_with_collapsed(self, self.profiles(*options, PROFILER), PROFILER)

    def test_each_jvm_is_a_resource(self):
        options = ["--service-name", "shop", "--resource", "a=b=c", "--resource", "a=é"]
        first, _, second, _ = self.profiles("--cpu", *options, JDK, TESTDATA / "jdk17.jfr.gz")
        self.assertEqual((first.resource["service.name"], first.resource["a"]), ("shop", "é"))
        self.assertEqual(collapse([first], "cpu"), collapse(self.profiles("--cpu", JDK), "cpu"))

    def test_periods_threads_and_frame_types(self):
        totals, counts = self.profiles("--cpu", PROFILER)
        period = totals.period[0]
        self.assertEqual((totals.unit, totals.period[1:]), ("nanoseconds", ("cpu", "nanoseconds")))
        self.assertEqual(
            [s.values[0] * period for s in counts.samples], [s.values[0] for s in totals.samples]
        )
        origins = {name: origin for s in totals.samples for name, _, origin in s.frames}
        self.assertEqual(origins["Sampler.fibonacci"], "jvm")
        self.assertEqual(origins["start_thread"], "native")
        threads = [s.attributes for s in self.profiles("--lock", JDK)[0].samples]
        awkward = next(t for t in threads if t["thread.name"] == '</script>;\n"😀"')
        self.assertIsInstance(awkward["thread.id"], int)

    def test_timestamps_are_the_events_own(self):
        (totals, _) = self.profiles("--cpu", "--timestamps", JDK)
        times = sorted(time for sample in totals.samples for time in sample.times)
        middle_ms = times[len(times) // 2] // 1_000_000
        later = self.collapsed("--cpu", "--from", middle_ms, JDK)
        self.assertEqual(sum(later.values()), sum(time >= middle_ms * 1_000_000 for time in times))

    def test_split_bodies_are_whole_below_the_limit_and_add_up(self):
        for folder, options in (("totals", []), ("events", ["--timestamps"])):
            (self.dir / folder).mkdir()
            output = f"{folder}/app.otlp.json"
            self.jfr2flame("--split", "--body-limit", "40k", *options, PROFILER, output)
            bodies = [path.read_bytes() for path in (self.dir / folder).iterdir()]
            self.assertTrue((self.dir / folder / "app.part2.otlp.json").exists())
            self.assertLessEqual(max(map(len, bodies)), 40 * 1024)
            profiles = [profile for body in bodies for profile in read_profiles(json.loads(body))]
            compare_with_collapsed(self, profiles, PROFILER)

    def test_a_fleet_that_is_written_in_batches_is_whole(self):
        make_busy_fleet(self.dir / "fleet")
        own = ["-I", ".*First.*", "-I", ".*Usual.*", "-I", ".*Last.*"]
        expected = {"First": 40, "Usual": 138 * 40, "Last": 40}
        expected = {f"app/Main.main:1;app/{name}.work:1": n for name, n in expected.items()}

        result = self.jfr2flame(*own, "fleet", "one.otlp.json")
        self.assertEqual(result.err, "")
        profiles = read_profiles(json.loads((self.dir / "one.otlp.json").read_text()))
        self.assertEqual(collapse(profiles, "cpu_samples"), expected)
        self.assertEqual(sum(profile.type == "cpu_samples" for profile in profiles), 140)

        self.jfr2flame(*own, "--split", "fleet", "split.otlp.json")
        bodies = [json.loads(path.read_text()) for path in self.dir.glob("split.*")]
        self.assertEqual(len(bodies), 2)
        profiles = [profile for body in bodies for profile in read_profiles(body)]
        self.assertEqual(collapse(profiles, "cpu_samples"), expected)

        for name, count in (("First", 1), ("Last", 1), ("Absent", 0)):
            result = self.jfr2flame("-I", f".*{name}.*", "-o", "otlp-json", "fleet", "-")
            self.assertEqual("no stack passes" in result.err, count == 0)
            profiles = read_profiles(json.loads(result.out))
            self.assertEqual(sum(collapse(profiles, "cpu_samples").values()), 40 * count)

    def test_a_body_above_the_limit_gets_a_note(self):
        self.assertIn("--split", self.jfr2flame("--body-limit", "1k", JDK, "out.otlp").err)
        self.assertNotIn("--split", self.jfr2flame(JDK, "out.otlp").err)

    def test_an_empty_selection_is_a_valid_body(self):
        profiles = self.profiles("--trace", JDK)
        self.assertTrue(profiles)
        self.assertEqual([sample for profile in profiles for sample in profile.samples], [])

    def test_text_has_one_value_of_the_kind_that_is_named(self):
        text = b"a;B.b:3_[j] 100\na;B.b:3_[i] 20\n"
        (plain,) = self.profiles("-", stdin=text)
        (named,) = self.profiles("--alloc", "--total", "-", stdin=text)
        self.assertEqual((plain.unit, collapse([plain], "samples")), ("count", {"a;B.b:3": 120}))
        self.assertEqual((named.type, named.unit), ("allocated_space", "bytes"))


if __name__ == "__main__":
    harness.main()
