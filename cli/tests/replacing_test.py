"""No command replaces a file that was not meant as its output, and a failure leaves the old one."""

import fcntl
import gzip
import io
import os
import resource
import tarfile

import harness
from harness import BIN, TESTDATA

JDK = TESTDATA / "jdk25.jfr.gz"
PROFILER = TESTDATA / "async-profiler.jfr.gz"
SPLIT = ["--split", "--body-limit", "20k", "-o", "otlp-json"]


def tar_of_notes():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("notes.txt"))
    return packed.getvalue()


FOREIGN = {
    "recs.tar.gz": tar_of_notes(),
    "heap.hprof": b"JAVA PROFILE 1.0.2\0\0\0\0\x08" + bytes(100),
    "gc.log": b"[0.004s][info][gc] Using G1\n[0.005s][info][gc,init] Parallel Workers: 2\n",
    "numbers.log": b"[0.005s][info][gc,init] Parallel Workers: 2\n[0.005s][info][gc] Age 15\n",
    "gc.log.gz": gzip.compress(b"[0.005s][info][gc,init] Parallel Workers: 2\n"),
    "cut.gz": gzip.compress(b"precious")[:11],
    "requests.csv": b"2026-01-31 09:00:00;GET;status 200\n",
    "vmstat.txt": b"nr_free_pages 81234\nnr_mlock 0\n",
    "index.html": b"<!DOCTYPE html>\n<html><body>Incident notes</body></html>\n",
    "package.json": b'{"name": "app"}\n',
    "model.pb": b"\x0a\x05model\x12\x03abc",
    "notes.collapsed": b"to do\n",
}


class Case(harness.TestCase):
    def contents(self):
        return {path: path.read_bytes() for path in self.dir.rglob("*") if path.is_file()}

    def assert_refused(self, message, *command, status=2, **options):
        before = self.contents()
        result = self.run_program(BIN / command[0], *command[1:], status=status, **options)
        self.assertIn(message, result.err)
        self.assertTrue(self.contents() == before, command)


class Converting(Case):
    def test_a_last_argument_in_no_format_of_ours_is_kept(self):
        for name, data in FOREIGN.items():
            with self.subTest(name):
                path = self.write(name, data)
                # An archive, and what cannot be seen into, is taken for an input.
                if name in ("recs.tar.gz", "cut.gz"):
                    self.jfr2flame(JDK, name, status=None)
                    self.assertEqual(path.read_bytes(), data)
                    continue
                self.assert_refused("--out", "jfr2flame", JDK, name)
                self.assert_refused("--out", "jfr2flame", "--diff", JDK, JDK, name)
                self.jfr2flame(JDK, "--out", name)
                self.assertNotEqual(path.read_bytes(), data)

    def test_a_link_does_not_hide_such_a_file(self):
        heap = self.write("heap.hprof", FOREIGN["heap.hprof"])
        (self.dir / "soft.html").symlink_to(heap)
        os.link(heap, self.dir / "hard.html")
        for name in ("soft.html", "hard.html"):
            self.assert_refused(f"{name} would be replaced", "jfr2flame", JDK, name)

    def test_a_name_that_jfr2flame_makes_up_replaces_no_such_file(self):
        for name in ("jdk25.html", "pages/jdk25.html", "pages/jdk25.diff.html", "a.part2.json"):
            self.write(name, FOREIGN["index.html"])
        for arguments in (
            [JDK],
            [PROFILER, JDK, "--out", "pages"],
            ["--diff", PROFILER, JDK, "--out", "pages"],
            [*SPLIT, PROFILER, "--out", "a.json"],
        ):
            self.assert_refused("would be replaced", "jfr2flame", *arguments)

    def test_every_earlier_output_and_an_empty_file_is_replaced(self):
        forms = [["-o", name] for name in ("html", "heatmap", "pprof", "otlp", "otlp-json")]
        forms += [
            ["-o", "collapsed", *options]
            for options in ([], ["--threads"], ["--reverse"], ["--alloc"], ["--diff", JDK])
        ]
        forms += [["-o", name, "--trace"] for name in ("collapsed", "pprof", "otlp", "otlp-json")]
        for options in forms:
            for name in ("out", "out.gz"):
                with self.subTest(options=options, name=name):
                    path = self.write(name, b"")
                    self.jfr2flame(*options, JDK, name)
                    first = path.stat().st_ino
                    self.jfr2flame(*options, JDK, name)
                    self.assertNotEqual(path.stat().st_ino, first)

    def test_short_and_long_stacks_are_known_as_ours(self):
        for name, text in (
            ("a.txt", b"[no stack] 3\n"),
            ("a.txt", b"App.leaf_[j] 3\n"),
            ("a.txt", b"main;" * 20_000 + b"leaf 1\n"),
            ("a.folded", b"operator new 3\n"),
        ):
            path = self.write(name, text)
            self.jfr2flame(JDK, name)
            self.assertNotEqual(path.read_bytes(), text)

    def test_links_and_permissions_stay(self):
        (self.dir / "pages").mkdir()
        link, page = self.dir / "pages/latest.html", self.dir / "pages/today.html"
        link.symlink_to("today.html")
        self.jfr2flame(JDK, link)
        first = page.read_bytes()
        page.chmod(0o640)
        os.link(page, self.dir / "kept.html")
        self.jfr2flame(PROFILER, link)
        self.assertTrue(link.is_symlink() and page.read_bytes() != first)
        self.assertEqual(page.stat().st_mode & 0o777, 0o640)
        self.assertEqual((self.dir / "kept.html").read_bytes(), first)

    def test_a_descriptor_is_appended_to(self):
        for output, number in (("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/3", 3)):
            log = self.write("log", b"so far\n")
            script = f'"$0" -o collapsed - {output} {number}>>log'
            self.run_program("bash", "-c", script, BIN / "jfr2flame", stdin=b"a;b 1\n")
            self.assertEqual(log.read_bytes(), b"so far\na;b 1\n")


class Parts(Case):
    def test_a_disk_that_fills_leaves_the_old_parts(self):
        self.jfr2flame(*SPLIT, JDK, "a.json")
        self.assertTrue((self.dir / "a.part2.json").exists())
        for full in ("a.part3.json", "a.part5.json"):
            (self.dir / full).unlink(missing_ok=True)
            (self.dir / full).symlink_to("/dev/full")
            self.assert_refused("No space left", "jfr2flame", *SPLIT, PROFILER, "a.json", status=1)
            (self.dir / full).unlink()

    def test_there_may_be_more_parts_than_descriptors(self):
        def limit_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        text = "".join(f"main;f{n} 1\n" for n in range(100)).encode()
        command = ["--split", "--body-limit", "1", "-", "a.otlp"]
        options = {"stdin": text, "preexec_fn": limit_descriptors}
        for _ in range(2):
            self.jfr2flame(*command, **options)
            self.assertEqual(len(self.contents()), 100)
        (self.dir / "a.part90.otlp").unlink()
        (self.dir / "a.part90.otlp").mkdir()
        options["stdin"] = text.replace(b"main", b"other")
        self.assert_refused("Is a directory", "jfr2flame", *command, status=1, **options)


class OtherCommands(Case):
    def setUp(self):
        super().setUp()
        self.write("a.jfr", harness.unpacked(JDK))
        self.write("b.jfr.gz", PROFILER.read_bytes())

    def test_a_report_replaces_no_recording(self):
        for command in (["print"], ["summary"], ["metadata"], ["leaks"], ["table", "--event", "X"]):
            for names in (["a.jfr", "b.jfr.gz"], ["b.jfr.gz", "a.jfr"]):
                self.assert_refused("is a recording", "jfrkit", *command, "--out", *names)

    def test_a_report_replaces_an_earlier_one(self):
        for name in ("r.txt", "r.txt.gz", "r.txt.lz4"):
            for events in ("None", "GCPhasePause", "None"):
                self.jfrkit("print", "--events", events, "--out", name, "a.jfr")

    def test_shrink_of_a_wildcard_replaces_nothing(self):
        (self.dir / "latest.jfr").symlink_to("a.jfr")
        os.link(self.dir / "a.jfr", self.dir / "same.jfr")
        for last in ([], ["latest.jfr"], ["same.jfr"]):
            self.assert_refused("it is the output", "jfrkit", "shrink", "a.jfr", "b.jfr.gz", *last)

    def test_shrink_leaves_a_file_that_the_agent_has_locked(self):
        with (self.dir / "a.jfr").open("ab") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.assert_refused("still writing", "jfrkit", "shrink", "a.jfr", "a.jfr", status=1)


if __name__ == "__main__":
    harness.main()
