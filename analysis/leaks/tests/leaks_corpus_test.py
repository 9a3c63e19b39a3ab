"""jfrkit leaks on recordings of CompileLoad by the JDK, which has few samples and no weights."""

import json

import harness


class CorpusTest(harness.TestCase):
    def test_the_retained_class_files_come_first(self):
        corpus = harness.corpus()
        for name, trend in (("jdk11-old-object-bloat", "growing"), ("jdk25-profile", "unknown")):
            with self.subTest(name):
                path = corpus / f"made/{name}.jfr.gz"
                first = json.loads(self.jfrkit("leaks", "--json", path).out)["groups"][0]
                self.assertEqual(
                    (first["site"], first["trend"]), ("CompileLoad$2$1$1.close:83", trend)
                )
                self.assertEqual(first["holder"]["path"][0], "static CompileLoad.RETAINED")


if __name__ == "__main__":
    harness.main()
