"""Collapsed text and pages as inputs."""

import codecs
import gzip
import random

import harness
from harness import TESTDATA, parse_collapsed

PROFILER = TESTDATA / "async-profiler.jfr.gz"

CLEAN = (
    "[main tid=7];p/Café.run:12_[j];operator new;do_fault_[k] 5\n"
    "p/Café.run_[0];p/😀.go@3_[1];java.lang.String[]_[i] 9000000000\n"
    "x 1\n"
)

# The data of a page as async-profiler 3.0 and later lay it out, and as 2.x did.
PAGE = r"""<!DOCTYPE html>
<html><body><script>
const cpool = [
'all',
' a/B.run',
'$walk',
' it\'s \\ é',
'\'è',
' sys_read'
];
unpack(cpool);

n(3,10)
u(9,7)
u(18,4)
u(45)
f(27,2,4,2)
f(20,1,3,2)
u(35,1)
n(43)

search();
</script></body></html>
"""
PAGE_STACKS = {
    "[no stack]": 1,
    "a/B.run_[j]": 1,
    "a/B.run_[j];a/B.walk_[i];sys_read_[k]": 4,
    "a/B.run_[j];it's \\ é": 2,
    "a/B.walk;sys_read": 1,
    "a/B.walk;it's \\ è": 1,
}
OLD_PAGE = """<!DOCTYPE html>
<html><body><script>
f(0,0,5,4,'all')
f(1,0,5,0,'a/B.run')
f(2,0,2,2,'sys_read')
f(2,2,1,3,'os::sleep')
render();
</script></body></html>
"""


class Case(harness.TestCase):
    def convert(self, data, *options, name="input", status=0):
        self.write(name, data)
        return self.jfr2flame("-o", "collapsed", *options, name, "-", status=status)


class CollapsedText(Case):
    def test_every_way_of_saving_it_gives_the_same(self):
        crlf = CLEAN.replace("\n", "\r\n")
        forms = {
            "clean": CLEAN.encode(),
            "CRLF": crlf.encode(),
            "CR": CLEAN.replace("\n", "\r").encode(),
            "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
            "joined files with BOMs": ("\ufeff" + CLEAN.replace("\nx", "\n\ufeffx")).encode(),
            "PowerShell": codecs.BOM_UTF16_LE + crlf.encode("utf-16-le"),
            "UTF-16 BE": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
            "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
            "blank lines": ("\n \n" + CLEAN.replace("\n", " \n\t\n")).encode(),
            "tabs": CLEAN.replace(" 5", "\t5").replace(" 1", " \t 1").encode(),
            "no last line end": CLEAN.rstrip().encode(),
            "comment": ("# taken in 2024\n" + CLEAN).encode(),
            "gzip": gzip.compress(crlf.encode("utf-16")),
        }
        for form, data in forms.items():
            result = self.convert(data)
            self.assertEqual((result.out, result.err), (CLEAN, ""), form)

    def test_random_stacks_come_back_summed_and_sorted_by_bytes(self):
        names = ["a", "a b", "a 5x", "a!", "ab", "a.b", "A.b:1_[j]", "A.b:01", "é", "[t tid=1]"]
        names += ["[tid=2]", "[ tid=2]", "int[]_[i]", "B_[k]", "_[j]", "a_[j]_[i]", ".", "a:0"]
        for pool in (names, [name for name in names if " " not in name]):
            generator = random.Random(1)
            lines = [
                ";".join(generator.choices(pool, k=generator.randint(1, 5)))
                + f" {generator.randint(1, 9)}\n"
                for _ in range(30_000)
            ]
            sums = parse_collapsed("".join(lines))
            expected = sorted(f"{stack} {value}\n".encode() for stack, value in sums.items())
            for encoding in ("utf-8", "utf-16"):
                result = self.convert("".join(lines).encode(encoding))
                self.assertTrue(result.stdout == b"".join(expected), encoding)

    def test_a_line_longer_than_a_block_is_read(self):
        text = ";".join(f"frame{number}" for number in range(60_000)) + " 2\n"
        self.assertTrue(self.convert(text.encode()).out == text)

    def test_a_bad_line_is_reported_by_number_and_the_rest_is_kept(self):
        text = b"a 1\r\n\r\nb;c\r\nd 1.5\r\ne 2\r\nf 99999999999999999999\r\ng 3\r\n"
        result = self.convert(text, status=3)
        self.assertEqual(result.out, "a 1\ne 2\ng 3\n")
        self.assertRegex(result.err, r"(?s)input: line 3 .*line 4 .*'1\.5'.*line 6 ")

    def test_line_numbers_hold_across_blocks(self):
        for padding in range(5):
            text = b" " * padding + b"a 1\r\n" * 60_000 + b"bad\r\n"
            self.assertIn("line 60001 ", self.convert(text, status=3).err)

    def test_what_may_be_misread_is_said(self):
        self.assertIn("line 2 is not UTF-8", self.convert(b"a 1\ncaf\xe9 2\n", status=3).err)
        self.assertIn("two numbers", self.convert(b"a;b 1 2\nc 3 4\n").err)
        self.assertIn("no line", self.convert(b"hello\n", name="x.collapsed", status=1).err)
        self.assertIn("no stacks", self.convert(b"", name="x.collapsed").err)
        self.assertIn("only to recordings", self.convert(b"a 1\n", "--from", "1s").err)

    def test_what_a_shell_left_in_a_line_is_named(self):
        for data, cause in [
            ("a;c 2\r\n".encode("utf-16-le"), "PowerShell"),
            ("a;c 2\r\n".encode("utf-16"), "PowerShell"),
            (b"a;\x1b[01;31mc\x1b[m 2\n", "colour codes"),
            ("a;c\u00a02\n".encode(), "no-break space"),
        ]:
            result = self.convert(b"a;b 1\n" + data, status=3)
            self.assertEqual(result.out, "a;b 1\n")
            self.assertRegex(result.err, f"line 2 is left out: .*{cause}")

    def test_what_a_spreadsheet_made_of_it_is_quoted(self):
        for line in ('"a;b 3"', "a;b,3", "a;b 3;;", "a;b 3.0", "a;b 1,500", "a;b 1.5E+06"):
            result = self.convert(f"{line}\n{line}\n".encode(), status=1)
            self.assertRegex(result.err, "line 1 is left out: expected frames")
            self.assertIn(f"'{line.split()[-1]}'", result.err)

    def test_nothing_behind_a_gzip_stream_is_lost_in_silence(self):
        first, second = gzip.compress(b"a 1\nb"), gzip.compress(b"c 2\n")
        self.assertEqual(self.convert(first + second + bytes(600)).out, "a 1\nbc 2\n")
        result = self.convert(second + b"d 3\n", status=3)
        self.assertEqual(result.out, "c 2\n")
        self.assertIn("followed by something else", result.err)
        wrong_sum = second[:-8] + bytes(4) + second[-4:]
        self.assertIn("may be wrong", self.convert(wrong_sum, status=3).err)

    def test_gzip_of_many_blocks_is_read_whole(self):
        generator = random.Random(2)
        lines = sorted(f"{generator.randbytes(20).hex()} 1\n" for _ in range(30_000))
        text = "".join(lines)
        self.assertTrue(self.convert(gzip.compress(text.encode("utf-16"), 1)).out == text)

    def test_cut_gzip_gives_whole_lines_only(self):
        text = "".join(f"frame{number} 1000000\n" for number in range(5000))
        result = self.convert(gzip.compress(text.encode())[:4000], status=3)
        self.assertIn("gzip", result.err)
        self.assertEqual(set(parse_collapsed(result.out).values()), {1000000})

    def test_it_joins_the_recording_that_it_came_from(self):
        for options in (["--cpu", "--lines"], ["--alloc", "--total", "--threads"]):
            once = self.collapsed(*options, PROFILER)
            self.jfr2flame(*options, PROFILER, "once.collapsed")
            twice = self.collapsed(*options, PROFILER, "once.collapsed")
            self.assertEqual(twice, {stack: 2 * value for stack, value in once.items()})

    def test_it_is_renamed_as_a_recording_is(self):
        for kind in ("--cpu", "--alloc", "--lock"):
            for recording in (PROFILER, TESTDATA / "jdk17.jfr.gz"):
                self.jfr2flame(kind, recording, "in.collapsed")
                for style in (["--dot"], ["--simple"], ["--norm"], ["--norm", "--simple"]):
                    expected = self.collapsed(kind, *style, recording)
                    self.assertEqual(self.collapsed(*style, "in.collapsed"), expected, style)


class Pages(Case):
    def test_our_page_gives_back_each_kind(self):
        self.jfr2flame(PROFILER, "page.html")
        for options in ([], ["--wall", "-t"], ["--alloc", "--total"], ["--lock", "--simple"]):
            self.assertEqual(
                self.collapsed(*options, "page.html"), self.collapsed(*options, PROFILER)
            )
        self.assertIn("no trace profile", self.jfr2flame("--trace", "page.html", "x.collapsed").err)

    def test_what_a_page_cannot_do_is_said(self):
        self.jfr2flame("--nativemem", "--event", "ThreadPark", PROFILER, "page.html")
        self.jfr2flame("--cpu", PROFILER, "cpu.html")
        for options, note in [
            (["--nativemem", "--leak"], "--leak applies only to recordings"),
            (["--mark-truncated"], "--mark-truncated applies only to recordings"),
            (["--event", "Malloc"], "events are ThreadPark, not Malloc"),
            (["--diff", "cpu.html"], "page.html has no samples of the kind"),
        ]:
            self.assertIn(note, self.jfr2flame(*options, "page.html", "out.collapsed").err)
        for options in (["--event", "jdk.ThreadPark"], ["--diff", "page.html"]):
            said = self.jfr2flame(*options, "page.html", "out.collapsed").err
            self.assertNotRegex(said, "events are|no samples")

    def test_a_page_among_text_is_pointed_out(self):
        self.write("in/a.collapsed", b"a 1\n")
        self.assertEqual(self.jfr2flame("in", "in/a.html").err, "")
        self.assertIn("pages beside collapsed text", self.jfr2flame("in", "b.html").err)

    def test_text_survives_our_page(self):
        self.write("in.collapsed", CLEAN.encode())
        self.jfr2flame("in.collapsed", "page.html")
        self.assertEqual(self.collapsed("page.html"), parse_collapsed(CLEAN))

    def test_a_page_remembers_that_its_input_was_damaged(self):
        self.write("in.collapsed", b"a 1\nbad\n")
        self.jfr2flame("in.collapsed", "page.html", status=3)
        self.assertIn("in.collapsed: line 2", self.jfr2flame("page.html", "out.collapsed").err)

    def test_pages_of_async_profiler(self):
        for data in (PAGE.encode(), PAGE.replace("\n", "\r\n").encode("utf-16")):
            self.assertEqual(parse_collapsed(self.convert(data).out), PAGE_STACKS)
        expected = "a/B.run_[j] 2\na/B.run_[j];os::sleep 1\na/B.run_[j];sys_read_[k] 2\n"
        self.assertEqual(self.convert(OLD_PAGE.encode()).out, expected)

    def test_no_cut_page_passes_as_whole_or_gives_a_wrong_value(self):
        for end in range(PAGE.index("n(3,10)"), PAGE.index("search();"), 2):
            result = self.convert(PAGE[:end].encode(), status=None)
            self.assertIn(result.returncode, (1, 3))
            self.assertLessEqual(parse_collapsed(result.out).items(), PAGE_STACKS.items())

    def test_a_frame_that_contradicts_the_page_is_damage(self):
        for wrong in ("u(18,8)", "u(800,4)", "f(18,9,0,4)", "u(18,99999999999999999999)"):
            result = self.convert(PAGE.replace("u(18,4)", wrong).encode(), status=3)
            self.assertIn("line 15", result.err)

    def test_a_small_page_cannot_ask_for_endless_memory(self):
        frames = "".join(f"u(9,{width})\n" for width in range(20_000, 0, -1))
        page = PAGE[: PAGE.index("n(3,10)")] + "n(3,20000)\n" + frames + "search();\n"
        self.assertIn("frames per byte", self.convert(page.encode(), status=1).err)

    def test_a_long_name_is_read_once_however_often_it_comes(self):
        name, count = "x" * 4_000_000, 500_000
        frames = f"n(3,{count})\nu(11,1)\n" + "n(11)\n" * (count - 1)
        page = f"<html>\nconst cpool = [\n'all',\n' {name}'\n];\n{frames}search();\n"
        self.assertTrue(self.convert(page.encode()).out == f"{name} {count}\n")


if __name__ == "__main__":
    harness.main()
