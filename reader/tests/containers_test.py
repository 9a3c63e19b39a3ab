"""Every form of input gives the same stacks, and a damaged container all before the damage."""

import gzip
import io
import tarfile
import zipfile

from profiles import patched, split_chunks

import harness

PLAIN = harness.unpacked(harness.TESTDATA / "jdk17.jfr.gz")
CHUNKS = split_chunks(PLAIN)


class Unseekable(io.BytesIO):
    """Makes zipfile put the sizes after the data, as a streaming writer does."""

    def seek(self, *_):
        raise OSError


def zipped(entries, method=zipfile.ZIP_DEFLATED, sink=io.BytesIO, zip64=False):
    out = sink()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in entries.items():
            with archive.open(name, "w", force_zip64=zip64) as entry:
                entry.write(data)
    return out.getvalue()


class ContainersTest(harness.TestCase):
    def stacks(self, data, status=0):
        from_file = self.collapsed("--cpu", self.write("in.jfr", data), status=status)
        self.assertEqual(self.collapsed("--cpu", "-", stdin=data, status=status), from_file)
        return from_file

    def compressed(self, program, data):
        return self.run_program(harness.tool(program), "-c", stdin=data).stdout

    def forms(self):
        yield "gzip", gzip.compress(PLAIN)
        yield "gzip members", gzip.compress(PLAIN[:1000]) + gzip.compress(PLAIN[1000:])
        yield "zip", zipped({"a.jfr": PLAIN})
        yield "stored zip", zipped({"a.jfr": PLAIN}, zipfile.ZIP_STORED)
        for program in ("lz4", "zstd"):
            yield program, b"".join(self.compressed(program, chunk) for chunk in CHUNKS)

    def test_every_form_gives_the_same_stacks(self):
        expected = self.stacks(PLAIN)
        self.assertGreater(sum(expected.values()), 20)
        entries = {"repo/": b"", "__MACOSX/._x": b"x", "repo/1.jfr": CHUNKS[0]}
        entries["repo/2.jfr.gz"] = gzip.compress(b"".join(CHUNKS[1:]))
        forms = dict(self.forms())
        forms["gzip twice"] = gzip.compress(forms["gzip"])
        forms["padded gzip"] = forms["gzip"] + bytes(512)
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            for sink in (io.BytesIO, Unseekable):
                for zip64 in (False, True):
                    forms[f"zip {method} {sink} {zip64}"] = zipped(entries, method, sink, zip64)
        for name, data in forms.items():
            with self.subTest(name):
                self.assertEqual(self.stacks(data), expected)

    def test_a_directory_of_chunks_is_one_recording(self):
        for number, chunk in enumerate(CHUNKS, 9):
            self.write(f"repository/today/{number}.jfr", chunk)
        self.assertEqual(self.collapsed("--cpu", "repository"), self.stacks(PLAIN))

    def test_a_cut_container_gives_the_chunks_before_the_cut(self):
        before, whole = self.stacks(b"".join(CHUNKS[:-1])), self.stacks(PLAIN)
        for name, data in self.forms():
            with self.subTest(name):
                found = self.stacks(data[: len(data) * 9 // 10], status=3)
                self.assertGreaterEqual(sum(found.values()), sum(before.values()))
                self.assertLessEqual(set(found), {*whole, "[no stack]"})

    def test_a_wrong_checksum_is_damage(self):
        data = gzip.compress(PLAIN)
        self.stacks(patched(data, len(data) - 8, b"\0\0\0\0"), status=3)
        self.stacks(patched(zipped({"a.jfr": PLAIN}), 14, b"\0\0\0\0"), status=3)

    def test_a_foreign_entry_is_named_and_the_others_are_read(self):
        self.write("in.zip", zipped({"README": b"hello\n", "a.jfr": PLAIN}))
        result = self.jfr2flame("--cpu", "-o", "collapsed", "in.zip", "-", status=3)
        self.assertIn("in.zip(README): not a JFR recording: it seems to be text", result.err)
        self.assertEqual(harness.parse_collapsed(result.out), self.stacks(PLAIN))

    def test_something_else_gets_one_line_that_says_what_it_is(self):
        tar = io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as archive:
            archive.add(harness.TESTDATA / "jdk17.jfr.gz", "a.jfr")
        cases = [
            (b"", "empty"),
            (b"JAVA PROFILE 1.0.2\0" + bytes(99), "heap dump"),
            (b"Exception in thread main\n" * 9, "text"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"),
            (tar.getvalue(), "tar archive"),
            (gzip.compress(tar.getvalue()), "tar archive"),
            (bytes(5000), "zeros"),
            (PLAIN.replace(b"\n", b"\r\n"), "text-mode"),
            (PLAIN.decode(errors="replace").encode(), "text-mode"),
            (PLAIN.decode("latin-1").encode("utf-16"), "UTF-16"),
            (zipped({"a.jfr": PLAIN}, zipfile.ZIP_BZIP2), "method 12"),
        ]
        for data, words in cases:
            with self.subTest(words):
                message = self.jfrkit("summary", self.write("in.jfr", data), status=1).err
                self.assertIn(words, message)
                self.assertEqual(message.count("\n"), 1)


if __name__ == "__main__":
    harness.main()
