"""compat/run fails on a copy of the release that was doctored, and only where it should."""

import shutil
import subprocess
import unittest
from pathlib import Path

import harness

RUN = harness.ROOT / "compat/run"
INPUT = "testdata/jdk25.jfr.gz"
SUMMARY = "jfrkit summary --pools --json"


class JudgeTest(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.jdk()
        usage = subprocess.run([RUN, "--help"], capture_output=True, text=True, check=False)
        if "history" in usage.stderr:
            raise unittest.SkipTest(usage.stderr)
        assert usage.returncode == 0, usage.stderr
        cls.release = Path(usage.stdout.partition("installed in ")[2].strip())

    def setUp(self):
        super().setUp()
        for folder in ("bin", "lib", "include"):
            shutil.copytree(self.release / folder, self.dir / folder, symlinks=True)
        self.write("intended.ini", b"")

    def doctor(self, program, script):
        """In the script, real runs the release's program."""
        real = f'real() {{ "{self.release}/bin/{program}" "$@"; }}'
        self.write(f"bin/{program}", f"#!/bin/sh\n{real}\n{script}\n".encode())

    def edit_header(self, name, old, new):
        path = self.dir / "include/jfrkit" / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new, 1))

    def judge(self, *patterns, status):
        options = ("--build", self.dir, "--intended", "intended.ini", "--quick", "--verbose")
        return self.run_program(RUN, *options, *patterns, status=status).out

    def intend(self, differs):
        entry = f"[Chunks]\ncommand = {SUMMARY} *\ninput = {INPUT}\ndiffers = {differs}\nreason = x"
        self.write("intended.ini", entry.encode())

    def test_changed_status(self):
        self.doctor("jfrkit", 'real "$@"; exit 0')
        self.assertIn("status: 3 -> 0", self.judge("summary", "cut-in-last", status=1))

    def test_json_may_gain_a_key_and_stderr_is_free(self):
        self.doctor("jfrkit", """echo note >&2; real "$@" | sed '1a "added": 1,'""")
        self.judge(SUMMARY, INPUT, status=0)

    def test_json_may_not_lose_a_key(self):
        self.doctor("jfrkit", """real "$@" | sed 's/"chunks"/"parts"/'""")
        out = self.judge(SUMMARY, INPUT, status=1)
        self.assertIn("stdout/chunks: is gone", out)
        self.assertIn(f"$ {SUMMARY} /", out)

    def test_intended_difference_covers_only_what_it_names(self):
        self.intend("stdout/chunks: 3 -> *")
        self.assertIn("[Chunks] matches no difference", self.judge(SUMMARY, INPUT, status=1))
        self.doctor("jfrkit", """real "$@" | sed 's/"chunks": 3/"chunks": 4/'""")
        self.judge(SUMMARY, INPUT, status=0)
        self.doctor("jfrkit", """real "$@" | sed -E 's/"(chunks|files)": /&1/'""")
        self.assertIn("stdout/files: 1 -> 11", self.judge(SUMMARY, INPUT, status=1))

    def test_lost_samples_show_in_every_format(self):
        self.doctor("jfr2flame", 'real -X ".*Sampler.*" "$@"')
        out = self.judge("jfr2flame {} o.", INPUT, status=1)
        for place in ("o.html/stacks/--cpu", "o.otlp/resource0/profiles/cpu", "o.pprof/samples"):
            self.assertIn(place, out)
        self.assertIn("stdout: - ", self.judge("jfr2flame -o collapsed {} -", INPUT, status=1))

    def test_encoding_is_free(self):
        self.doctor("jfrkit", 'real "$@" --join 0')
        self.judge("jfrkit shrink {} o.jfr " + INPUT, status=0)
        # A field that the release does not know.
        self.doctor("jfr2flame", r'real "$@" && printf "\370\007\001" >>"$2"')
        self.judge("jfr2flame {} o.otlp", INPUT, status=0)

    def test_lost_events_show_in_a_shrunk_file(self):
        self.doctor("jfrkit", 'real "$@" --exclude-events Order')
        out = self.judge("jfrkit shrink {} o.jfr " + INPUT, status=1)
        self.assertIn("o.jfr/events: - example.Order", out)

    def test_lost_option(self):
        self.doctor("jfr2flame", 'real "$@" | grep -v -e --bci')
        self.assertIn("stdout/--bci: is gone", self.judge("jfr2flame --help", status=1))

    def test_only_option_structs_may_grow(self):
        self.edit_header("reader.h", "} jfr_reader_opts;", "uint64_t more; } jfr_reader_opts;")
        self.judge("abi.py headers", status=0)
        self.edit_header("reader.h", "} jfr_chunk_info;", "bool more; } jfr_chunk_info;")
        self.edit_header("writer.h", "size_t struct_size;", "size_t struct_size, first;")
        self.edit_header("common.h", "JFR_IO = 8", "JFR_IO = 18")
        out = self.judge("abi.py headers", status=1)
        for place in ("jfr_chunk_info/members", "jfr_writer_opts/flags", "JFR_IO: '8' -> '18'"):
            self.assertIn(place, out)

    def test_changed_prototype(self):
        self.edit_header("common.h", "jfr_version(void)", "jfr_version(int style)")
        self.assertIn("status: 0 -> 1", self.judge("abi.py headers", status=1))

    def test_lost_symbols(self):
        shutil.copy(self.dir / "lib/libjfrkit-agent.so", self.dir / "lib/libjfrkit.so")
        out = self.judge("$LIB", "libjfrkit.so", status=1)
        self.assertIn("jfr_reader_open@JFRKIT_0.1: is gone", out)
        self.assertIn("status: 0 -> ", self.judge("read_events", "ThreadPark", status=1))

    def test_checkout_without_the_release_is_told_what_to_do(self):
        for name in ("compat/run", "scripts/setup.sh", ".ci/tools.sh"):
            self.write(f"clone/{name}", (harness.ROOT / name).read_bytes())
        self.run_program("git", "init", "clone")
        command = ("env", f"JFRKIT_CI_CACHE={self.dir}/cache", "bash", "clone/compat/run")
        self.assertIn("git fetch --unshallow", self.run_program(*command, status=1).err)


if __name__ == "__main__":
    harness.main()
