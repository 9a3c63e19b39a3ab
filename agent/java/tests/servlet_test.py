"""The manual's servlet filter in Tomcat, and its labels in jfr2flame and pprof."""

import re
from pathlib import Path

import manual

import harness

TOMCAT = [
    Path(f"/usr/share/java/tomcat10-{name}.jar") for name in ["embed-core", "annotations-api"]
]


def servlets_in(text):
    return set(re.findall(r"Shop\.(cart|pay)", str(text)))


class Servlet(manual.TestCase):
    def test_each_request_is_labelled_with_its_endpoint(self):
        if not all(jar.exists() for jar in TOMCAT):
            self.skipTest("libtomcat10-embed-java is not installed")
        self.record("EndpointFilter", "Shop", ":".join(map(str, TOMCAT)))
        self.jfr2flame("-o", "pprof", "out.jfr", "out.pb.gz")
        by_label = self.collapsed("--by-label", "endpoint", "out.jfr")
        pprof = [harness.tool("go"), "tool", "pprof", "-traces"]
        for name in ["cart", "pay"]:
            selected = self.collapsed("--label", f"endpoint=/{name}", "out.jfr")
            self.assertEqual(servlets_in(selected), {name})
            roots = {stack.split(";")[0] for stack in by_label if servlets_in(stack) == {name}}
            self.assertEqual(roots, {f"[endpoint=/{name}]"})
            traces = self.run_program(*pprof, f"-tagfocus=endpoint=/{name}", "out.pb.gz").out
            self.assertEqual(servlets_in(traces), {name})


if __name__ == "__main__":
    harness.main()
