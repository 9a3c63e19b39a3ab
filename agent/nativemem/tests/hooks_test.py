"""The agent's hooks beside private allocators, other tools, and the loader's rarer ways."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import leak_totals
from leak_totals import AGENT, PROGRAMS

import harness

CC, CXX = os.environ.get("CC", "cc"), os.environ.get("CXX", "c++")
LEAKED_DIRECTLY = 111_111
LEAKED_BY_NEW = 2 * 0xFF00
DELETED = 2 * 5632


def allocator(name):
    if harness.EMULATOR:  # Its loader knows where they are.
        return name
    found = subprocess.run(["cc", f"-print-file-name={name}"], capture_output=True, check=True)
    path = found.stdout.decode().strip()
    if path == name:
        raise unittest.SkipTest(f"{name} is not installed")
    return path


class Hooks(leak_totals.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="jfrkit-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)

        def build(output, source, *flags):
            compiler = harness.tool(CXX if source.endswith(".cpp") else CC)
            kind = ["-shared", "-Wl,-z,lazy"] if output.endswith(".so") else []
            command = [compiler, "-fPIC", "-fno-builtin", *kind, "-o", output, PROGRAMS / source]
            subprocess.run(
                [*command, *flags, "-D_GNU_SOURCE", "-ldl", "-pthread"], cwd=cls.built, check=True
            )

        (cls.built / "versions").write_text("PRIVATE { global: *; };")
        beside = ["-L.", f"-Wl,-rpath,{cls.built}"]
        build("loader", "loader.c", "-fno-plt", "-Wl,-z,relro")
        build("libprivate.so", "private.c", "-Wl,--hash-style=sysv")
        build("libversioned.so", "private.c", "-Wl,--version-script=versions")
        build("private_user.so", "private_user.c", *beside, "-lprivate")
        build("versioned_user.so", "private_user.c", *beside, "-lversioned")
        build("leaker.so", "leaker.c")
        build("truncator.so", "truncator.c")
        build("operators.so", "operators.cpp", "-std=c++17")

    def load(self, mode, library, *arguments, **variables):
        command = [*harness.EMULATOR, self.built / "loader", mode, self.built / library, *arguments]
        return self.run_program(*command, env={**os.environ, **variables})

    def record(self, mode, library, preload="", *arguments, **variables):
        variables["LD_PRELOAD"] = f"{preload} {AGENT}"
        variables["JFRKIT_AGENT"] = "start,nativemem=0,file=out.jfr"
        return self.load(mode, library, *arguments, **variables)

    def allocated_by(self, function):
        stacks = self.collapsed("--nativemem", "--total", "out.jfr")
        return sum(size for stack, size in stacks.items() if stack.endswith(f";{function}"))

    def lost(self):
        return self.jfrkit("print", "--events", "jfrkit.Lost", "out.jfr").out

    def test_every_call_reaches_what_it_would_without_the_agent(self):
        for mode, library, expected in [
            ("deep", "private_user.so", "10 libprivate.so libprivate.so"),
            ("apart", "private_user.so", "10 libprivate.so libprivate.so"),
            ("lazy", "private_user.so", "2 libprivate.so libc.so.6"),
            ("lazy", "versioned_user.so", "10 libversioned.so libc.so.6"),
        ]:
            with self.subTest(mode=mode, library=library):
                self.assertEqual(self.load(mode, library).out.strip(), expected)
                self.assertEqual(self.record(mode, library).out.strip(), expected)
                self.assertEqual(self.allocated_by("work"), 2 * 777 * expected.startswith("2 "))
                self.assertNotIn("replaced", self.lost())

    def test_the_first_call_of_a_lazy_slot_counts_with_any_allocator(self):
        for name in ["libc.so.6", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"]:
            with self.subTest(name):
                self.record("lazy", "leaker.so", allocator(name))
                self.assertEqual(self.leaked_in("work;leak_directly"), LEAKED_DIRECTLY)
                self.assertEqual(self.leaked_in("work;leak_through_dlsym"), 5000)

    def test_each_form_of_new_and_delete_counts_once(self):
        for name in ["libc.so.6", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"]:
            for mode in ["lazy", "now"]:
                with self.subTest(name, mode=mode):
                    result = self.record(mode, "operators.so", allocator(name))
                    self.assertEqual(result.out, "bad_alloc\n")
                    self.assertEqual(self.allocated_in("leak_by_new"), LEAKED_BY_NEW)
                    self.assertEqual(self.leaked_in("leak_by_new"), LEAKED_BY_NEW)
                    self.assertEqual(self.allocated_in("new_and_delete"), DELETED)
                    self.assertEqual(self.leaked_in("new_and_delete"), 0)

    def test_a_library_is_hooked_each_time_that_it_is_loaded(self):
        for name in ["libc.so.6", "libjemalloc.so.2"]:
            with self.subTest(name):
                self.record("reload", "leaker.so", allocator(name))
                self.assertEqual(self.leaked_in("leak_directly"), 200 * LEAKED_DIRECTLY)

    def test_a_forked_child_can_use_every_hook(self):
        self.assertEqual(self.record("fork", "leaker.so").err, "")
        self.assertEqual(self.allocated_in("leak_directly"), 0)

    def test_a_page_of_slots_keeps_its_protection(self):
        for mode, protection in [("sealed", "read-only"), ("unsealed", "writable")]:
            with self.subTest(mode):
                self.assertEqual(self.load(mode, "leaker.so", AGENT).out.strip(), protection)
                self.assertEqual(self.allocated_by("keep_and_print_protection"), 4321)

    def test_a_loaded_library_that_is_truncated_is_left_alone(self):
        self.load("truncate", shutil.copy(self.built / "leaker.so", self.dir), AGENT)
        self.assertGreater(self.leaked_in("work_in"), LEAKED_DIRECTLY)

    def test_a_symbol_file_that_is_truncated_while_it_is_read_gives_way_to_memory(self):
        library, copy = (shutil.copy(self.built / "leaker.so", self.dir / n) for n in ["a", "b"])
        self.record("replace", library, self.built / "truncator.so", copy, TRUNCATED=str(library))
        self.assertEqual(library.stat().st_size, 0)
        self.assertEqual(self.leaked_in("work;leak_directly"), LEAKED_DIRECTLY)

    def test_hooks_that_another_tool_replaces_are_reported(self):
        result = self.load("lose", "leaker.so", AGENT)
        self.assertRegex(result.err, r"\Ajfrkit: \S*leaker.so has hooked the allocator[^\n]*\n\Z")
        self.assertIn("hooks replaced by another tool", self.lost())

    def test_a_second_copy_is_refused_and_the_first_goes_on(self):
        copy = shutil.copy(AGENT, self.dir / "copy.so")
        self.assertEqual(self.load("second", "leaker.so", AGENT, copy).out, "refused\n")
        self.assertEqual(self.leaked_in("leak_directly"), LEAKED_DIRECTLY)


if __name__ == "__main__":
    harness.main()
