"""Runs a program with a class that is taken from the text of docs/requests.md."""

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "cpu/tests"))

import profiled

import harness

JAR = harness.LIB.parent / "share/jfrkit/jfrkit.jar"


class TestCase(profiled.TestCase):
    def record(self, example, program, libraries):
        manual = (harness.ROOT / "docs/requests.md").read_text()
        blocks = re.findall(r"^```java\n(.*?)^```", manual, re.M | re.S)
        [text] = [block for block in blocks if f"public class {example} " in block]
        sources = [self.write(f"{example}.java", text.encode())]
        sources.append(Path(__file__).parent / f"programs/{program}.java")
        path = ["-cp", f".:{JAR}:{profiled.classes()}:{libraries}"]
        quick = ["-J" + flag for flag in profiled.QUICK]
        self.run_program(self.jdk / "bin/javac", *quick, *path, "-d", ".", *sources)
        flags = [*profiled.QUICK, f"-agentpath:{profiled.AGENT}", profiled.WORKLOAD]
        self.run_program(self.jdk / "bin/java", *flags, *path, program)
