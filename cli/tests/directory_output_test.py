"""Many inputs: converted one by one into a directory, or merged."""

import resource

import harness
from harness import TESTDATA, parse_collapsed

JDK = TESTDATA / "jdk25-killed.jfr.gz"
PROFILER = TESTDATA / "async-profiler.jfr.gz"


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))


class Fleet(harness.TestCase):
    def outputs(self, folder="out"):
        paths = (self.dir / folder).glob("*.collapsed")
        return {path.name: parse_collapsed(path.read_text()) for path in paths}

    def test_each_file_is_converted_alone_under_a_name_of_its_own(self):
        self.write("in/host1/app.jfr", JDK.read_bytes())
        self.write("in/host2/app.jfr.gz", PROFILER.read_bytes())
        self.write("in/host2/APP.jfr", JDK.read_bytes())
        self.write("in/other.1.jfr", PROFILER.read_bytes())
        self.jfr2flame("--cpu", "-o", "collapsed", "in", "out/")
        jdk, profiler = self.collapsed("--cpu", JDK), self.collapsed("--cpu", PROFILER)
        expected = {
            "host1_app.collapsed": jdk,
            "host2_APP.collapsed": jdk,
            "host2_app-2.collapsed": profiler,
            "other.1.collapsed": profiler,
        }
        self.assertEqual(self.outputs(), expected)

    def test_bad_files_are_named_in_order_and_do_not_stop_the_rest(self):
        whole = harness.unpacked(JDK)
        for number in range(60):
            self.write(f"in/{number:02}.jfr", whole if number % 20 else b"\0junk")
        self.write("in/cut.jfr", whole + harness.unpacked(PROFILER)[:3000])
        arguments = ["--cpu", "-o", "collapsed", "in", "--out", "out/", "--jobs"]
        result = self.jfr2flame(*arguments, 4, status=3, preexec_fn=few_descriptors)
        self.assertRegex(result.err, r"(?s)in/00.jfr.*in/20.jfr.*in/40.jfr.*in/cut.jfr.*58 of 61")
        self.assertEqual(list(self.outputs().values()), [self.collapsed("--cpu", JDK)] * 58)
        self.assertEqual(self.jfr2flame(*arguments, 1, status=3).err, result.err)

    def test_it_fails_if_no_file_can_be_converted(self):
        self.write("in/a.jfr", b"\0junk")
        self.assertIn("in/a.jfr", self.jfr2flame("in", "out/", status=1).err)
        self.assertEqual(list((self.dir / "out").iterdir()), [])

    def test_a_second_run_passes_over_the_first_ones_outputs(self):
        self.write("in/a.jfr", JDK.read_bytes())
        for _ in range(2):
            self.jfr2flame("-o", "collapsed", "in", "--out", "in")
            self.assertEqual(list(self.outputs("in")), ["a.collapsed"])

    def test_a_second_run_in_a_folder_gives_what_the_first_did(self):
        self.write("a.jfr", JDK.read_bytes())
        first = self.jfr2flame("-o", "collapsed", ".", "-").stdout
        self.jfr2flame(".", "stacks.txt")
        for name in ("html", "html", "collapsed", "pb.gz", "pprof", "otlp", "otlp-json"):
            self.jfr2flame("-o", name, ".")
        again = self.jfr2flame("-o", "collapsed", ".", "-")
        self.assertTrue(again.stdout == first and first)
        self.assertIn("passed over 7 other files, first ./profile.collapsed", again.err)
        self.assertIn("1 of 1", self.jfr2flame("-o", "collapsed", ".", "out/").err)

    def test_other_files_among_recordings_are_still_named(self):
        self.write("in/a.jfr", JDK.read_bytes())
        self.write("in/b.jfr", b"<html>Not found</html>")
        self.write("in/notes.txt", b"hello\n")
        self.write("in/named-wrongly.html", PROFILER.read_bytes())
        result = self.jfr2flame("--cpu", "-o", "collapsed", "in", "-", status=3)
        self.assertRegex(
            result.err, r"(?s)warning: in/b.jfr.*note: passed over 1 other file, in/notes.txt"
        )
        self.assertEqual(parse_collapsed(result.out), self.collapsed("--cpu", JDK, PROFILER))
        self.write("in/old.collapsed", b"a 1\n")
        (self.dir / "in/gone.jfr").symlink_to("nowhere")
        again = self.jfr2flame("--cpu", "-o", "collapsed", "in", "-", status=3)
        self.assertIn("in/gone.jfr", again.err)
        self.assertTrue(again.out == result.out)

    def test_a_directory_of_results_merges_to_the_merge_of_the_recordings(self):
        self.jfr2flame("--cpu", "-o", "collapsed", JDK, PROFILER, "out/")
        self.assertEqual(self.collapsed("out"), self.collapsed("--cpu", JDK, PROFILER))

    def test_one_bad_input_does_not_stop_a_merge(self):
        self.write("good.collapsed", b"a 1\n")
        self.write("bad.html", b"<html>hello</html>")
        self.write("bad.jfr", b"\0junk")
        inputs = ["bad.html", "good.collapsed", "bad.jfr"]
        result = self.jfr2flame("-o", "collapsed", *inputs, "-", status=3)
        self.assertEqual(result.out, "a 1\n")
        self.assertIn("bad.html", result.err)
        self.assertIn("bad.jfr", result.err)


if __name__ == "__main__":
    harness.main()
