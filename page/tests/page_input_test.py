"""Our own pages as jfr2flame's input."""

import base64
import gzip
import re
from pathlib import Path

from profiles import JdkChunk
from synthetic import varint

import harness

HERE = Path(__file__).resolve().parent
RECORDING = harness.TESTDATA / "async-profiler.jfr.gz"


def page_of_ever_deeper_stacks(count):
    def sized(data):
        return varint(len(data)) + data

    tables = b"\1" + sized(b"a") + bytes([1, 0, 1, 0, 0, 0, 0])
    head = bytes(13) + tables + b"\1" + sized(b"text") + sized(b"samples") + bytes([0, 0, 0, 0, 1])
    columns = (b"\0\1\1", b"\1", b"\0\0\0\2\2")
    block = varint(count) * 3 + b"\1\x0f" + b"".join(sized(each * count) for each in columns)
    return b'<html><meta name="jfrkit-page" content="1">' + b"".join(
        b'<script type="application/gzip">%s</script>' % base64.b64encode(gzip.compress(part))
        for part in (head, block)
    )


def sections_of(page, tag):
    found = re.findall(rf'data-section="{tag}">([^<]*)', page.read_text(encoding="utf-8"))
    return [gzip.decompress(base64.b64decode(text)) for text in found]


class TimeTest(harness.TestCase):
    def test_events_that_are_summed_fall_in_the_cells_of_those_that_come_alone(self):
        """A range of time, however wide, takes events off the summing path."""
        for name in ("jdk11", "thread-pool", "async-profiler"):
            for output in ("html", "heatmap"):
                with self.subTest(name=name, output=output):
                    words = ("-o", output, "--alloc", harness.TESTDATA / f"{name}.jfr.gz")
                    self.jfr2flame(*words, "summed.html")
                    self.jfr2flame("--to", "2100-01-01T00:00:00Z", *words, "alone.html")
                    blocks = sections_of(self.dir / "summed.html", "block")
                    self.assertTrue(blocks)
                    self.assertEqual(blocks, sections_of(self.dir / "alone.html", "block"))

    def test_cells_widen_until_the_page_is_small_and_lose_nothing(self):
        chunk = JdkChunk(0, 200)
        for second in range(200):
            for method in range(200):
                chunk.sample(f"m{method}", ms=second * 1000)
        self.write("busy.jfr", bytes(chunk))
        self.jfr2flame("--cpu", "busy.jfr", "busy.html")
        # 40,000 samples in cells of 1 s are too many, and 20,000 in cells of 2 s are not.
        self.assertIn(varint(2 * 2 * 10**9), sections_of(self.dir / "busy.html", "recording")[0])
        self.assertEqual(self.collapsed("busy.html"), {f"App.m{at}": 200 for at in range(200)})


class PageInputTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.jfr2flame(RECORDING, "page.html")

    def test_a_page_gives_the_stacks_of_its_recording(self):
        self.jfr2flame("-o", "heatmap", RECORDING, "heat.html")
        for kind in ("--cpu", "--wall", "--alloc", "--live", "--lock", "--nativemem"):
            for options in ([kind], [kind, "--total", "--threads"]):
                with self.subTest(options=options):
                    expected = self.collapsed(*options, RECORDING)
                    self.assertTrue(expected)
                    self.assertEqual(self.collapsed(*options, "page.html"), expected)
                    self.assertEqual(self.collapsed(*options, "heat.html"), expected)

    def test_pages_merge_into_a_page(self):
        other = harness.TESTDATA / "jdk17.jfr.gz"
        self.jfr2flame(other, "other.html")
        self.jfr2flame("page.html", "other.html", "--out", "both.html")
        self.assertEqual(
            self.collapsed("--alloc", "--total", "both.html"),
            self.collapsed("--alloc", "--total", RECORDING, other),
        )

    def test_a_page_survives_a_byte_order_mark_and_new_line_ends(self):
        page = (self.dir / "page.html").read_bytes()
        self.write("mailed.html", b"\xef\xbb\xbf" + page.replace(b"\n", b"\r\n"))
        self.assertEqual(self.collapsed("mailed.html"), self.collapsed("page.html"))

    def test_a_page_that_is_cut_short_is_named_and_not_taken_for_whole(self):
        page = (self.dir / "page.html").read_bytes()
        self.write("cut.html", page[: page.rindex(b'data-section="block"') + 50])
        result = self.jfr2flame("cut.html", "out.collapsed", status=None)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.err, r"cut\.html: part \d+ of the page's data is cut short")

    def test_a_small_page_cannot_ask_for_endless_memory(self):
        self.write("small.html", page_of_ever_deeper_stacks(3))
        self.assertEqual(self.collapsed("small.html"), {"a": 1, "a;a": 1, "a;a;a": 1})
        self.write("deep.html", page_of_ever_deeper_stacks(30_000))
        self.assertIn("frames per byte", self.jfr2flame("deep.html", "x.html", status=1).err)

    def test_a_stored_page_of_version_1_is_read(self):
        """The two files are never made again: they stand for the pages that users have kept."""
        self.assertEqual(
            self.collapsed("--lock", "--threads", "--total", HERE / "version-1.html.gz"),
            harness.parse_collapsed((HERE / "version-1.collapsed").read_text(encoding="utf-8")),
        )


if __name__ == "__main__":
    harness.main()
