"""The contract on arguments, outputs, messages and exit statuses."""

import gzip
import os
import pty
import resource
import signal
import subprocess

import harness
from harness import BIN, TESTDATA, parse_collapsed

JDK = TESTDATA / "jdk25.jfr.gz"
PROFILER = TESTDATA / "async-profiler.jfr.gz"


class Case(harness.TestCase):
    def files(self):
        return sorted(str(p.relative_to(self.dir)) for p in self.dir.rglob("*") if p.is_file())

    def total(self, *arguments):
        return sum(self.collapsed(*arguments).values())


class NothingIsDroppedInSilence(Case):
    def test_a_list_that_is_given_twice_is_joined(self):
        twice = self.jfrkit("print", "--events", "ThreadPark", "--events", "ThreadStart", JDK).out
        self.assertEqual(twice, self.jfrkit("print", "--events", "ThreadPark,ThreadStart", JDK).out)
        self.assertIn("jdk.ThreadPark {", twice)
        self.assertIn("jdk.ThreadStart {", twice)

    def test_two_of_what_selects_one_thing_are_refused(self):
        result = self.jfr2flame("--event", "ThreadPark", "--event", "ThreadStart", JDK, status=2)
        self.assertIn("--event is given twice", result.err)

    def test_any_other_option_is_overridden_with_a_note(self):
        result = self.jfr2flame("-o", "html", "-o", "collapsed", JDK)
        self.assertIn("--output is given twice, and the last one counts", result.err)
        self.assertEqual(self.files(), ["jdk25.collapsed"])

    def test_a_pattern_that_matches_nothing_gets_a_note(self):
        self.write("in.collapsed", b"App.main;java/util/HashMap.put 3\n")
        patterns = ("-X", "HashMap", "-X", "App.mian", "-I", "App.*")
        said = self.jfr2flame(*patterns, "in.collapsed").err
        self.assertIn("'.*HashMap.*' would match java/util/HashMap.put", said)
        self.assertIn("'App.mian' matches no frame; did you mean App.main?", said)
        self.assertEqual(said.count("matches no"), 2)
        said = self.jfrkit("print", "--events", "ThreadStart,ThreadPrk", JDK).err
        self.assertIn("'ThreadPrk' matches no event type; did you mean ThreadPark?", said)


class WrongOrder(Case):
    def test_each_command_says_what_comes_first(self):
        self.assertIn("view first", self.jfrkit("view", JDK, "gc-pauses", status=2).err)
        self.assertIn("before the inputs", self.jfrkit("sql", JDK, "SELECT 1", status=2).err)
        self.assertIn("-o flat chooses", self.jfr2flame("--cpu", JDK, "flat").err)
        recording = self.write("app.jfr", JDK.read_bytes())
        said = self.jfrkit("shrink", "new.jfr", recording, status=1).err
        self.assertIn("cannot read new.jfr", said)
        self.assertNotIn("--force", said)


class Outputs(Case):
    def test_default_output_is_named_for_the_first_input_in_the_current_directory(self):
        for options, name in [
            ([], "jdk25.html"),
            (["-o", "collapsed"], "jdk25.collapsed"),
            (["-o", "pb.gz"], "jdk25.pb.gz"),
            (["-o", "otlp-json"], "jdk25.otlp.json"),
            (["--diff"], "async-profiler.diff.html"),
        ]:
            result = self.jfr2flame(*options, JDK, PROFILER)
            self.assertEqual((self.files(), result.out), ([name], ""))
            self.assertIn(f"wrote {name}", result.err)
            (self.dir / name).unlink()

    def test_format_comes_from_the_extension_unless_it_is_named(self):
        self.write("in.collapsed", b"a;b 3\n")
        for arguments, start in [
            (["x.txt"], b"a;b 3\n"),
            (["x.FOLDED"], b"a;b 3\n"),
            (["x.collapsed.gz"], b"a;b 3\n"),
            (["x.json"], b'{"resourceProfiles"'),
            (["x.unknown"], b"<!doctype html"),
            (["-o", "collapsed", "x.html"], b"a;b 3\n"),
        ]:
            self.jfr2flame("in.collapsed", *arguments)
            data = (self.dir / arguments[-1]).read_bytes()
            data = gzip.decompress(data) if arguments[-1].endswith(".gz") else data
            self.assertEqual(data[: len(start)].lower(), start.lower(), arguments)

    def test_last_argument_that_is_a_recording_is_merged_whatever_its_name(self):
        data = PROFILER.read_bytes()
        self.write("dump.bin", data)
        self.jfr2flame("--cpu", "-o", "collapsed", JDK, "dump.bin")
        merged = parse_collapsed((self.dir / "jdk25.collapsed").read_text())
        self.assertEqual((self.dir / "dump.bin").read_bytes(), data)
        self.assertEqual(
            sum(merged.values()), self.total("--cpu", JDK) + self.total("--cpu", PROFILER)
        )

    def test_an_earlier_compressed_output_is_replaced(self):
        self.jfr2flame(JDK, "out.pb.gz")
        first = (self.dir / "out.pb.gz").read_bytes()
        self.jfr2flame(PROFILER, "out.pb.gz")
        self.assertNotEqual((self.dir / "out.pb.gz").read_bytes(), first)
        self.assertEqual(self.files(), ["out.pb.gz"])

    def test_no_input_is_overwritten(self):
        self.write("a.collapsed", b"a 1\n")
        self.write("b.collapsed", b"b 2\n")
        self.write("texts/all.collapsed", b"c 3\n")
        self.write("one/app.jfr", JDK.read_bytes())
        self.write("two/app.jfr", JDK.read_bytes())
        self.jfr2flame("a.collapsed", "a.html")
        self.jfr2flame("b.collapsed", "b.html")
        (self.dir / "link").symlink_to("a.collapsed")
        before = {name: (self.dir / name).read_bytes() for name in self.files()}
        for arguments, message in [
            (["a.collapsed", "b.collapsed"], "--out"),
            (["a.html", "b.html"], "--out"),
            (["one", "two"], "--out"),
            (["a.html"], "would overwrite"),
            (["a.collapsed", "--out", "link"], "would overwrite"),
            (["a.html", "b.html", "--out", "."], "would overwrite"),
            (["--diff", "a.collapsed", "b.collapsed", "b.collapsed"], "would overwrite"),
            (["texts", "--out", "texts/all.collapsed"], "would overwrite"),
            (["one/app.jfr", "--out", "app.jfr.xz"], "recording"),
            (["one/app.jfr", "--out", "two/app.jfr"], "recording"),
            (["--diff", "a.collapsed", "b.collapsed", "two/app.jfr"], "recording"),
        ]:
            self.assertIn(message, self.jfr2flame(*arguments, status=2).err, arguments)
        self.assertEqual({name: (self.dir / name).read_bytes() for name in self.files()}, before)

    def test_a_failure_leaves_the_old_output(self):
        self.write("out.html", b"old;stack 1\n")
        self.write("junk.jfr", b"\0junk" * 100)
        self.assertIn("junk.jfr", self.jfr2flame("junk.jfr", "out.html", status=1).err)
        self.assertIn("missing.jfr", self.jfr2flame("missing.jfr", "out.html", status=1).err)

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for name in ("html", "collapsed", "pprof", "otlp", "otlp-json"):
            result = self.jfr2flame(
                "-o", name, PROFILER, "out.html", status=1, preexec_fn=limit_file_size
            )
            self.assertIn("cannot write out.html", result.err)
        self.assertEqual(self.files(), ["junk.jfr", "out.html"])
        self.assertEqual((self.dir / "out.html").read_bytes(), b"old;stack 1\n")

    def test_an_interrupt_leaves_nothing(self):
        command = [BIN / "jfr2flame", "-", "out.html"]
        with subprocess.Popen(command, cwd=self.dir, stdin=subprocess.PIPE) as process:
            # More than a pipe holds, so the program is reading, and has opened its output.
            process.stdin.write(b"a;b 1\n" * 200_000)
            process.stdin.flush()
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.files(), [])

    def test_a_closed_pipe_ends_it_quietly(self):
        reading, writing = os.pipe()
        os.close(reading)
        command = [BIN / "jfr2flame", "-q", "-o", "collapsed", PROFILER, "-"]
        result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
        os.close(writing)
        self.assertEqual((result.returncode, result.stderr), (0, b""))

    def test_binary_does_not_go_to_a_terminal(self):
        outer, inner = pty.openpty()
        command = [BIN / "jfr2flame", "-o", "pprof", JDK, "-"]
        result = subprocess.run(command, stdout=inner, stderr=subprocess.PIPE, check=False)
        os.close(inner)
        os.close(outer)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"terminal", result.stderr)


class Inputs(Case):
    def test_pipes_are_told_by_content(self):
        expected = self.collapsed("--cpu", JDK)
        text = self.jfr2flame("--cpu", "-o", "collapsed", JDK, "-").stdout
        page = self.jfr2flame("--cpu", JDK, "-").stdout
        for data in (JDK.read_bytes(), harness.unpacked(JDK), text, gzip.compress(text), page):
            self.assertEqual(self.collapsed("--cpu", "-", stdin=data), expected)

    def test_process_substitutions_are_inputs(self):
        script = '"$0" -o collapsed <(echo a 1) <(echo b 2) && cat ./*.collapsed'
        self.assertEqual(
            self.run_program("bash", "-c", script, BIN / "jfr2flame").out, "a 1\nb 2\n"
        )

    def test_damage_is_status_3_with_what_came_before_it(self):
        whole = harness.unpacked(JDK)
        self.write("cut.jfr", whole + harness.unpacked(PROFILER)[:5000])
        result = self.jfr2flame("--cpu", "-o", "collapsed", "cut.jfr", "-", status=3)
        self.assertIn("cut.jfr", result.err)
        self.assertEqual(parse_collapsed(result.out), self.collapsed("--cpu", JDK))

    def test_output_does_not_depend_on_the_jobs(self):
        for name in ("collapsed", "pprof", "otlp"):
            one, many = (
                self.jfr2flame("-o", name, "--jobs", jobs, JDK, PROFILER, "-").stdout
                for jobs in (1, 5)
            )
            self.assertTrue(one == many and one, name)


class Messages(Case):
    def test_wrong_usage_names_the_option(self):
        for arguments, message in [
            (["--allocs"], "unknown option --allocs; did you mean --alloc?"),
            (["-I", "a(b"], "--include 'a(b': not a valid pattern"),
            (["--highlight", "*a"], "--highlight '*a': not a valid pattern"),
            (["-o", "out.html"], "--out names the output file"),
            (["--from", "soon"], "--from 'soon'"),
            (["--jobs", "0"], "--jobs '0'"),
            (["--tail", "2"], "--tail '2'"),
            (["--resource", "key"], "KEY=VALUE"),
            (["--weight", "size"], "--weight needs --event"),
            (["--cpu", "--lock", "-o", "pprof"], "--cpu or --lock"),
            (["--diff"], "two inputs"),
            (["--timestamps"], "-o otlp"),
            (["-o", "otlp", "--split", "--out", "-"], "--split"),
        ]:
            self.assertIn(message, self.jfr2flame(*arguments, JDK, status=2).err)
        self.assertIn("no input", self.jfr2flame(status=2).err)
        self.assertEqual(self.files(), [])

    def test_control_characters_are_escaped(self):
        message = self.jfr2flame("\x1b[2J\u009b\n.jfr", status=1).err
        self.assertIn(r"\x1b[2J\u009b\x0a.jfr", message)

    def test_an_empty_selection_is_a_note_that_quiet_hides(self):
        result = self.jfr2flame("--trace", "-o", "collapsed", JDK, "-")
        self.assertEqual(result.out, "")
        self.assertIn("--cpu", result.err)
        self.assertEqual(self.jfr2flame("-q", "--trace", "-o", "collapsed", JDK, "-").err, "")

    def test_quiet_may_come_before_a_command(self):
        self.assertIn("note", self.jfrkit("print", "--events", "None", JDK).err)
        self.assertEqual(self.jfrkit("-q", "print", "--events", "None", JDK).err, "")

    def test_an_option_without_effect_gets_a_note(self):
        self.assertIn("--tail applies only", self.jfr2flame("--tail", "5%", JDK).err)

    def test_advice_names_the_formats_that_take_an_option(self):
        self.write("in.collapsed", b"a 1\n")
        notes = self.jfr2flame("--reverse", "--limit", "3", "in.collapsed", "a.pprof").err
        self.assertRegex(notes, "--reverse applies only to html, collapsed, .*heatmap")
        self.assertIn("--limit applies only to flat or traces", notes)

    def test_an_extension_of_no_format_gets_a_note(self):
        self.write("in.collapsed", b"a 1\n")
        self.assertIn("it gets HTML", self.jfr2flame("in.collapsed", "a.svg").err)
        for arguments in (["plain"], ["-"], ["a.html.gz"], ["-o", "html", "--out", "a.svg"]):
            self.assertEqual(self.jfr2flame("in.collapsed", *arguments).err, "")

    def test_options_for_jfrconvs_jvm_are_passed_over(self):
        result = self.jfr2flame("-Xmx2g", "-Da=b", "-cpu", "-o", "collapsed", JDK, "-")
        self.assertEqual(parse_collapsed(result.out), self.collapsed("--cpu", JDK))
        self.assertIn("-Xmx2g is ignored", result.err)

    def test_help_and_version_go_to_standard_output(self):
        self.assertIn("Examples:", self.jfr2flame("--help").out)
        self.assertRegex(self.jfr2flame("--version").out, r"^jfr2flame \d+\.\d+\.\d+\n$")
        self.assertIn("summary", self.jfrkit("--help").out)
        self.assertEqual(self.jfrkit("version").out, self.jfrkit("--version").out)
        self.assertIn("Usage: jfrkit print", self.jfrkit("help", "print").out)
        self.assertIn("did you mean print?", self.jfrkit("pirnt", status=2).err)


if __name__ == "__main__":
    harness.main()
