"""The JDK on PATH judges what jfrkit shrink writes."""

import os

from judging import QUICK_JVM, ShrinkCase, add_digests

import harness


class JdkTest(ShrinkCase):
    def test_every_event_keeps_every_value(self):
        names = ["jdk11", "jdk17", "jdk25"]
        pairs = [(self.sample(name), f"{name}-small.jfr") for name in names]
        for source, small in pairs:
            self.shrink(source, small)
        digests = self.digests([file for pair in pairs for file in pair])
        for source, small in pairs:
            self.assertTrue(digests[source], source.name)
            self.assertEqual(digests[small], digests[source], source.name)

    def test_a_renamed_thread_has_the_name_that_its_own_chunk_gave_it(self):
        source = self.sample("async-profiler")  # Its "main" ends as "DestroyJavaVM".
        self.shrink(source, "small.jfr")
        digests = self.digests(["small.jfr", *self.with_one_clock(source)])
        self.assertEqual(digests.pop("small.jfr"), add_digests(digests.values()))

    def test_a_merge_has_the_events_of_its_inputs(self):
        sources = [self.sample("jdk11"), self.sample("jdk25")]
        self.shrink(*sources, "merged.jfr")
        digests = self.digests(["merged.jfr", *sources])
        merged, both = digests.pop("merged.jfr"), add_digests(digests.values())
        self.assertEqual(
            {event: count for event, (count, _) in merged.items()},
            {event: count for event, (count, _) in both.items()},
        )

    def test_redaction_leaves_no_secret_in_the_bytes(self):
        self.write("Idle.java", b"class Idle { public static void main(String[] words) {} }")
        self.run_program(
            harness.jdk() / "bin/java",
            *QUICK_JVM,
            "-XX:StartFlightRecording=filename=SECRET-file.jfr,name=SECRET-name",
            "-XX:ErrorFile=SECRET-flag.log",
            "-Dpassword=SECRET-property",
            "Idle.java",
            "SECRET-argument",
            env={**os.environ, "TOKEN": "SECRET-variable"},
        )
        before = (self.dir / "SECRET-file.jfr").read_bytes()
        for secret in ("file", "name", "flag", "property", "argument", "variable"):
            self.assertIn(f"SECRET-{secret}".encode(), before)
        self.shrink("--redact", "SECRET-file.jfr", "clean.jfr")
        self.assertNotIn(b"SECRET", (self.dir / "clean.jfr").read_bytes())
        module_location = b"jrt:/jdk.compiler"
        self.assertIn(module_location, before)
        self.assertNotIn(module_location, (self.dir / "clean.jfr").read_bytes())
        jfr = harness.jdk() / "bin/jfr"
        printed = self.run_program(jfr, "print", "--events", "JVMInformation", "clean.jfr").out
        self.assertIn("OpenJDK", printed)
        modules = ("print", "--json", "--events", "ModuleRequire", "clean.jfr")
        self.assertIn('"location": null', self.run_program(jfr, *modules).out)


if __name__ == "__main__":
    harness.main()
