"""Every form of input gives the same stacks, and a damaged container all before the damage."""

import bz2
import fcntl
import gzip
import io
import lzma
import os
import resource
import struct
import subprocess
import tarfile
import termios
import zipfile
import zlib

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


def tarred(entries, form=tarfile.PAX_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form) as archive:
        for name, data in entries.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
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
        yield "tar", tarred({"a.jfr": PLAIN})
        yield "tar.gz", gzip.compress(tarred({"a.jfr": PLAIN}))
        yield "xz", b"".join(lzma.compress(chunk, preset=0) for chunk in CHUNKS)
        yield "bzip2", b"".join(bz2.compress(chunk, 1) for chunk in CHUNKS)
        for program in ("lz4", "zstd"):
            yield program, b"".join(self.compressed(program, chunk) for chunk in CHUNKS)

    def test_a_wrong_checksum_costs_the_same_however_a_pipe_is_written_to(self):
        data = zipped({"a.jfr": PLAIN}).replace(struct.pack("<I", zlib.crc32(PLAIN)), b"none")
        command = [harness.BIN / "jfrkit", "summary", "-"]
        with self.write("in.zip", data).open("rb") as file:
            from_file = subprocess.run(command, stdin=file, capture_output=True, check=False)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, **pipes) as process:
            fcntl.fcntl(process.stdin, fcntl.F_SETPIPE_SZ, len(data))
            os.write(process.stdin.fileno(), data[:30_000])
            while any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))):
                self.assertIsNone(process.poll())
            os.write(process.stdin.fileno(), data[30_000:])
            out, _ = process.communicate()
        self.assertEqual((process.returncode, out), (3, from_file.stdout))

    def test_every_form_gives_the_same_stacks(self):
        expected = self.stacks(PLAIN)
        self.assertGreater(sum(expected.values()), 20)
        entries = {"repo/": b"", "__MACOSX/._x": b"x", "repo/1.jfr": CHUNKS[0]}
        entries["repo/2.jfr.gz"] = gzip.compress(b"".join(CHUNKS[1:]))
        forms = dict(self.forms())
        forms["gzip twice"] = gzip.compress(forms["gzip"])
        forms["padded gzip"] = forms["gzip"] + bytes(512)
        forms["odd names"] = zipped({"../a.jfr": CHUNKS[0], ".cache/ü.jfr": b"".join(CHUNKS[1:])})
        forms["zip of bzip2"] = zipped(entries, zipfile.ZIP_BZIP2)
        forms["zip in zip"] = zipped({"inner.zip": zipped(entries)})
        forms["zip -s"] = b"PK\7\10" + forms["zip"]
        long_name = {"d" * 200 + "/é.jfr.gz": forms["gzip"]}
        forms["GNU tar.xz"] = lzma.compress(tarred(long_name, tarfile.GNU_FORMAT), preset=0)
        forms["zip in tar"] = tarred({"._a.zip": b"\0\5\26\7", "a.zip": forms["zip"]})
        zstd = harness.tool("zstd")
        forms["long zstd"] = self.run_program(zstd, "-c", "--long=31", stdin=PLAIN).stdout
        for number in (0, 7, 15):
            for codec in ("lz4", "zstd"):
                skippable = struct.pack("<II", 0x184D2A50 + number, 3) + b"abc"
                forms[f"{codec} after frame {number}"] = skippable + forms[codec]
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

    def test_other_files_are_passed_over_and_a_lost_recording_is_not(self):
        entries = {"README": b"hello\n", "a.jfr": PLAIN, "gc.log": b"[0.1s] pause 12\n"}
        for name, data in entries.items():
            self.write(f"folder/{name}", data)
        self.write("in.zip", zipped(entries))
        self.write("in.tar.gz", gzip.compress(tarred(entries)))
        for name in ("folder", "in.zip", "in.tar.gz"):
            with self.subTest(name):
                result = self.jfr2flame("--cpu", "-o", "collapsed", name, "-")
                self.assertRegex(result.err, "note: passed over 2 other files, first .*README")
                self.assertEqual(harness.parse_collapsed(result.out), self.stacks(PLAIN))
                self.assertIn("passed over 2", self.jfrkit("summary", name).err)
        self.write("lost.zip", zipped({**entries, "b.jfr": b"<html>404</html>"}))
        message = self.jfrkit("summary", "lost.zip", status=3).err
        self.assertIn("lost.zip(b.jfr): not a JFR recording: it seems to be an HTML page", message)

    def test_each_output_is_compressed_as_its_name_says(self):
        self.write("in.jfr", PLAIN)
        text = self.jfr2flame("--cpu", "-o", "collapsed", "in.jfr", "-").stdout
        programs = {"GZ": "gzip", "lz4": "lz4", "zst": "zstd", "xz": None}
        for ending, program in programs.items():
            with self.subTest(ending):
                for _ in range(2):  # The second run must know its own output.
                    self.jfr2flame("--cpu", "in.jfr", f"o.collapsed.{ending}")
                packed = (self.dir / f"o.collapsed.{ending}").read_bytes()
                if program:
                    found = self.run_program(harness.tool(program), "-dc", stdin=packed).stdout
                else:
                    found = lzma.decompress(packed)
                self.assertEqual(found, text)
                self.assertEqual(self.collapsed(f"o.collapsed.{ending}"), self.stacks(PLAIN))
                self.jfrkit("shrink", "in.jfr", f"o.jfr.{ending}")
                self.assertEqual((self.dir / f"o.jfr.{ending}").read_bytes()[:2], packed[:2])
                self.assertEqual(self.collapsed("--cpu", f"o.jfr.{ending}"), self.stacks(PLAIN))
        for name in ("o.zip", "o.bz2", "o.tar.gz"):
            self.assertIn(
                "must end in", self.jfrkit("print", "--out", name, "in.jfr", status=2).err
            )

    def test_a_bomb_is_refused_before_it_takes_gigabytes(self):
        zeros = self.compressed("zstd", bytes(64 << 20))
        for declared in (1 << 30, 3 << 30):
            header = patched(CHUNKS[0][:68], 8, struct.pack(">Q", declared))
            self.write("bomb.zst", self.compressed("zstd", header) + zeros * 64)
            message = self.jfrkit("summary", "bomb.zst", status=1).err
            self.assertIn("expands over 500 times", message)
        if not harness.SANITIZED:
            self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 600_000)

    def test_something_else_gets_one_line_that_says_what_it_is(self):
        cases = [
            (b"", "empty"),
            (b"JAVA PROFILE 1.0.2\0" + bytes(99), "heap dump"),
            (b"Exception in thread main\n" * 9, "text"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"),
            (tarred({"heap.hprof": b"JAVA PROFILE 1.0.2"}), "(heap.hprof): not a JFR recording"),
            (bytes(5000), "zeros"),
            (PLAIN.replace(b"\n", b"\r\n"), "text-mode"),
            (PLAIN.decode(errors="replace").encode(), "text-mode"),
            (PLAIN.decode("latin-1").encode("utf-16"), "UTF-16"),
            (patched(zipped({"a.jfr": PLAIN}), 8, b"\x09"), "unsupported"),
        ]
        for data, words in cases:
            with self.subTest(words):
                message = self.jfrkit("summary", self.write("in.jfr", data), status=1).err
                self.assertIn(words, message)
                self.assertEqual(message.count("\n"), 1)


if __name__ == "__main__":
    harness.main()
