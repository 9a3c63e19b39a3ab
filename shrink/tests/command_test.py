"""jfrkit shrink as a user runs it. No JVM is needed here."""

import gzip
import os
import resource
import signal
import subprocess

from judging import SAMPLES, ShrinkCase, chunks_of, parse_table

import harness

KINDS = ["--cpu", "--wall", "--alloc", "--live", "--lock", "--nativemem"]


class OutputTest(ShrinkCase):
    def test_every_profile_is_the_same_afterwards(self):
        for sample in SAMPLES:
            self.shrink("--force", sample, "small.jfr")
            self.assertLess((self.dir / "small.jfr").stat().st_size, len(harness.unpacked(sample)))
            self.assertTrue(self.collapsed(sample))
            for kind in KINDS:
                with self.subTest(sample=sample.name, kind=kind):
                    options = [kind, "--threads", "--lines", "--total"]
                    self.assertEqual(
                        self.collapsed(*options, "small.jfr"), self.collapsed(*options, sample)
                    )

    def test_a_merge_has_the_profiles_of_its_inputs(self):
        self.shrink(*SAMPLES, "all.jfr")
        for kind in KINDS:
            with self.subTest(kind=kind):
                options = [kind, "--threads", "--total"]
                self.assertEqual(
                    self.collapsed(*options, "all.jfr"), self.collapsed(*options, *SAMPLES)
                )

    def test_the_table_adds_up_to_the_sizes_of_the_files(self):
        source = self.sample("jdk17")
        table = parse_table(self.shrink(source, "small.jfr").out)
        sizes = [source.stat().st_size, (self.dir / "small.jfr").stat().st_size]
        self.assertEqual(table["Total"], sizes)
        parts = ["Events", "Constant pools", "Metadata", "Chunk and checkpoint headers"]
        self.assertEqual([sum(table[part][side] for part in parts) for side in (0, 1)], sizes)
        self.assertEqual(table["Events"][2], table["Events"][3])
        self.assertGreater(table["unreachable"][0], 0)

    def test_a_second_shrink_finds_no_waste_and_adds_no_byte(self):
        for name in ("jdk25", "async-profiler"):
            self.shrink("--force", self.sample(name), "once.jfr")
            table = parse_table(self.shrink("--force", "once.jfr", "twice.jfr").out)
            self.assertEqual(table["duplicate"][0], 0)
            self.assertLessEqual(table["Total"][1], table["Total"][0])

    def test_a_dry_run_prints_the_same_table_and_writes_nothing(self):
        source = self.sample("jdk11")
        dry = self.shrink("--dry-run", source, "small.jfr").out
        self.assertEqual(os.listdir(self.dir), [source.name])
        self.assertEqual(self.shrink("--dry-run", source).out, dry)
        self.assertEqual(self.shrink(source, "small.jfr").out, dry)

    def test_pipes_and_the_number_of_jobs_change_nothing(self):
        source = self.sample("jdk25")
        self.assertEqual(self.shrink("--quiet", "-j1", source, "small.jfr").out, "")
        piped = self.shrink("-j5", "-", "-", stdin=gzip.compress(source.read_bytes()))
        self.assertEqual(piped.stdout, (self.dir / "small.jfr").read_bytes())
        self.assertIn("Total", piped.err)

    def test_the_name_of_the_output_chooses_its_compression(self):
        source = self.sample("async-profiler")
        for name, magic in [("a.jfr.gz", b"\x1f\x8b"), ("a.jfr.lz4", b"\x04\x22\x4d\x18")]:
            table = parse_table(self.shrink(source, name).out)
            packed = (self.dir / name).read_bytes()
            self.assertTrue(packed.startswith(magic))
            self.assertEqual(table["Compressed"][1], len(packed))
            self.assertEqual(self.collapsed(name), self.collapsed(source))

    def test_a_repository_gives_what_its_chunks_in_one_file_give(self):
        source = self.sample("jdk17")
        for index, chunk in enumerate(chunks_of(source.read_bytes())):
            self.write(f"repository/{index}.jfr", chunk)
        from_files = self.shrink("repository", "-").stdout
        self.assertEqual(from_files, self.shrink(source, "-").stdout)

    def test_successive_dumps_count_each_chunk_once(self):
        source = self.sample("jdk17")
        self.write("early.jfr", chunks_of(source.read_bytes())[0])
        self.shrink("early.jfr", source, "all.jfr")
        self.assertEqual(self.event_counts("all.jfr"), self.event_counts(source))


class FilterTest(ShrinkCase):
    def kept(self, *options, name="jdk17"):
        self.shrink("--force", *options, self.sample(name), "small.jfr")
        return self.event_counts("small.jfr")

    def test_events_are_chosen_by_name_and_category(self):
        everything = self.kept()
        pauses = {"jdk.GCPhasePause": everything["jdk.GCPhasePause"]}
        self.assertEqual(self.kept("--include-events", "GCPhase*"), pauses)
        self.assertEqual(
            self.kept("--include-categories", "GC", "--exclude-events", "Garbage*"), pauses
        )
        self.assertNotIn("jdk.GCPhasePause", self.kept("--exclude-categories", "JVM"))

    def test_what_only_a_dropped_event_reached_is_gone(self):
        self.kept("--include-events", "GarbageCollection")
        self.assertNotIn(b"Sampler", (self.dir / "small.jfr").read_bytes())

    def test_samples_follow_their_thread_on_request(self):
        source = self.sample("jdk17")
        stacks = self.collapsed("--cpu", "--threads", source)
        thread = next(stack[1:].split(" tid=")[0] for stack in stacks if "|" not in stack)
        result = self.shrink("--include-threads", thread, source, "a.jfr")
        self.assertIn("--sampled-threads", result.err)
        self.assertNotIn("jdk.ExecutionSample", self.event_counts("a.jfr"))
        self.shrink("--sampled-threads", "--include-threads", thread, source, "b.jfr")
        expected = {s: n for s, n in stacks.items() if s.startswith(f"[{thread} tid=")}
        self.assertEqual(self.collapsed("--cpu", "--threads", "b.jfr"), expected)

    def test_a_time_range_keeps_the_settings_that_weigh_its_samples(self):
        span = ["--from", "-1s", "--to", "-100"]
        self.kept(*span, name="async-profiler")
        expected = self.collapsed("--cpu", "--total", *span, "async-profiler.jfr")
        self.assertTrue(expected)
        self.assertEqual(self.collapsed("--cpu", "--total", "small.jfr"), expected)

    def test_each_process_keeps_its_last_old_objects(self):
        self.shrink(self.sample("jdk17"), self.sample("jdk25"), "two-jvms.jfr")
        self.shrink("--last-old-objects", "two-jvms.jfr", "small.jfr")
        kept = self.event_counts("small.jfr")["jdk.OldObjectSample"]
        self.assertEqual(kept, sum(self.collapsed("--live", "jdk17.jfr", "jdk25.jfr").values()))

    def test_a_pattern_that_matches_nothing_is_named_with_the_nearest_name(self):
        for option, pattern, said in (
            (
                "--exclude-events",
                "InitialSystemProperties",
                "type; did you mean InitialSystemProperty?",
            ),
            ("--include-categories", "GCs", "category; did you mean GC?"),
            ("--exclude-threads", "mian", "thread; did you mean main?"),
        ):
            result = self.shrink("--dry-run", option, f"{pattern},*", self.sample("jdk17"))
            self.assertEqual(result.err.count("matches no"), 1)
            self.assertIn(said, result.err)

    def test_a_compressed_file_that_is_shrunk_in_place_stays_compressed(self):
        packed = gzip.compress(self.sample("jdk17").read_bytes())
        path = self.write("x.jfr", packed)
        self.shrink(path, path)
        self.assertEqual(path.read_bytes()[:2], packed[:2])
        self.assertLess(path.stat().st_size, len(packed))
        self.assertEqual(self.collapsed(path), self.collapsed("jdk17.jfr"))

    def test_an_empty_selection_is_a_valid_recording_and_a_note(self):
        result = self.shrink("--include-events", "Nothing", self.sample("jdk17"), "small.jfr")
        self.assertIn("no event", result.err)
        self.assertEqual(self.event_counts("small.jfr"), {})


class SafetyTest(ShrinkCase):
    def setUp(self):
        super().setUp()
        self.source = self.sample("jdk17")
        self.original = self.source.read_bytes()

    def assert_untouched(self):
        self.assertEqual(os.listdir(self.dir), [self.source.name])
        self.assertEqual(self.source.read_bytes(), self.original)

    def test_another_file_is_replaced_only_by_force(self):
        other = self.write("other.jfr", b"precious")
        self.assertIn("--force", self.shrink(self.source, other, status=2).err)
        self.assertEqual(other.read_bytes(), b"precious")
        self.shrink("--force", self.source, other)
        self.assertTrue(other.read_bytes().startswith(b"FLR"))

    def test_the_input_can_be_its_own_output_and_keeps_its_mode(self):
        expected = self.shrink(self.source, "-").stdout
        self.source.chmod(0o600)
        (self.dir / "link.jfr").symlink_to(self.source)
        self.shrink(self.source, "link.jfr")
        self.assertEqual(self.source.read_bytes(), expected)
        self.assertEqual(self.source.stat().st_mode & 0o777, 0o600)

    def test_the_input_loses_nothing_in_place_without_force(self):
        self.assertIn("--force", self.shrink("--redact", self.source, self.source, status=2).err)
        self.assert_untouched()
        self.original = self.original[:-5000]
        self.source.write_bytes(self.original)
        self.assertIn("damaged", self.shrink(self.source, self.source, status=1).err)
        self.assert_untouched()

    def test_a_full_disk_leaves_the_input_and_nothing_else(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))

        result = self.shrink(self.source, self.source, status=1, preexec_fn=limit_file_size)
        self.assertIn("cannot write", result.err)
        self.assert_untouched()
        self.assertIn("No space left", self.shrink(self.source, "/dev/full", status=1).err)

    def test_an_interruption_leaves_the_input_and_nothing_else(self):
        command = [harness.BIN / "jfrkit", "shrink", self.source, "-", self.source]
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
                process.stdin.write(self.original)  # More than a pipe holds: it has begun.
                process.stdin.flush()
                process.send_signal(ending)
                self.assertEqual(process.wait(), -ending)
            self.assert_untouched()

    def test_a_damaged_input_gives_what_is_left_and_status_3(self):
        chunks = chunks_of(self.original)
        self.write("cut.jfr", chunks[0] + chunks[1][:100])
        self.write("first.jfr", chunks[0])
        result = self.shrink("cut.jfr", "small.jfr", status=3)
        self.assertEqual(len(result.err.splitlines()), 1, result.err)
        self.assertIn("cut.jfr", result.err)
        self.assertEqual(self.event_counts("small.jfr"), self.event_counts("first.jfr"))

    def test_a_flush_that_a_kill_cut_short_is_mended(self):
        self.write("killed.jfr", self.original + self.original[68:1000])
        self.shrink("killed.jfr", "mended.jfr", status=3)
        self.assertEqual(self.event_counts("mended.jfr"), self.event_counts(self.source))

    def test_what_is_no_recording_fails_and_writes_nothing(self):
        self.assertIn("missing.jfr", self.shrink("missing.jfr", "out.jfr", status=1).err)
        for content in (b"", b"main;work 1\n", self.original[:60]):
            self.assertTrue(self.shrink("-", "out.jfr", stdin=content, status=1).err)
        self.assert_untouched()

    def test_wrong_usage_is_status_2(self):
        for arguments in (
            [],
            [self.source],
            [self.source, "."],
            [self.source, "o.zip"],
            ["--join", "9g", self.source, "o"],
        ):
            self.assertTrue(self.shrink(*arguments, status=2).err)
        self.assert_untouched()


if __name__ == "__main__":
    harness.main()
