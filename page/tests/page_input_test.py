"""Our own pages as jfr2flame's input."""

import base64
import gzip
from pathlib import Path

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
