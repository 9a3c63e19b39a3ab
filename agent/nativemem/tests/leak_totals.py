"""What the tests of nativemem share."""

from pathlib import Path

import harness

PROGRAMS = Path(__file__).resolve().parent / "programs"
AGENT = harness.LIB / "libjfrkit-agent.so"


class TestCase(harness.TestCase):
    def allocated_in(self, frame, *flags):
        """The bytes of out.jfr whose stack has this frame."""
        stacks = self.collapsed("--nativemem", "--total", *flags, "out.jfr")
        return sum(size for stack, size in stacks.items() if frame in stack)

    def leaked_in(self, frame):
        return self.allocated_in(frame, "--leak", "--tail", "0")

    def java(self, jdk, program, *flags, **options):
        javac = [jdk / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-d", "."]
        self.run_program(*javac, PROGRAMS / f"{program}.java")
        return self.run_program(jdk / "bin/java", *flags, "-cp", ".", program, **options)
