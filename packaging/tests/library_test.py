"""The library offers what its headers declare, and nothing else."""

import re

import harness

AGENT_HEADER = harness.ROOT / "agent/include/jfrkit/agent.h"
HEADERS = sorted(set(harness.ROOT.glob("*/include/jfrkit/*.h")) - {AGENT_HEADER})


def declared(*headers):
    text = "".join(header.read_text() for header in headers)
    return set(re.findall(r"^JFR_API[^;(]*?\b(\w+)\(", text, re.MULTILINE))


class Library(harness.TestCase):
    def symbols(self, library, *options):
        listing = self.run_program("nm", "--defined-only", *options, harness.LIB / library).out
        return set(re.findall(r"^\w+ [B-Z] (\w+)", listing, re.MULTILINE))

    def test_the_shared_library_exports_the_headers(self):
        self.assertIn("jfr_reader_open", declared(*HEADERS))
        exported = self.symbols("libjfrkit.so", "--dynamic")
        self.assertEqual(exported, declared(*HEADERS), "see packaging/libjfrkit.map")

    def test_the_export_list_names_nothing_that_is_gone(self):
        listed = re.findall(r"\b(jfr_\w+);", (harness.ROOT / "packaging/libjfrkit.map").read_text())
        self.assertEqual(set(listed), declared(*HEADERS))

    def test_the_static_library_keeps_its_inner_names_to_itself(self):
        names = {name for name in self.symbols("libjfrkit.a") if not name.startswith("__odr_asan")}
        self.assertEqual(names, declared(*HEADERS))

    def test_the_shared_library_has_a_soname(self):
        dynamic = self.run_program("readelf", "--dynamic", harness.LIB / "libjfrkit.so").out
        self.assertIn("[libjfrkit.so.0]", dynamic)

    def test_each_header_stands_alone_in_strict_c_and_cxx(self):
        includes = [f"-I{header.parent.parent}" for header in HEADERS]
        strict = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *includes]
        for header in (*HEADERS, AGENT_HEADER):
            source = f'#include "{header}"\n'.encode()
            with self.subTest(header.name):
                self.run_program("cc", "-std=c11", *strict, "-xc", "-", stdin=source)
                self.run_program("c++", "-std=c++11", *strict, "-xc++", "-", stdin=source)


if __name__ == "__main__":
    harness.main()
