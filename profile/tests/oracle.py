"""Compares our stacks with those of the JDK's own parser."""

import re

import harness

CASES = [
    ("jdk.ExecutionSample", "1"),
    ("jdk.ObjectAllocationInNewTLAB", "tlabSize"),
    ("jdk.OldObjectSample", "1"),
]
DRIVER = """
public class Driver {
    public static void main(String[] cases) {
        for (int i = 0; i < cases.length; i += 3) {
            try {
                JfrOracle.main(new String[] {"collapsed", cases[i], cases[i + 1], cases[i + 2]});
            } catch (Throwable unreadable) {
                System.out.println("unreadable 1");
            }
            System.out.println("----");
        }
    }
}
"""


def comparable(stacks):
    """The JDK writes dots for slashes, and cannot decode a character beyond U+FFFF."""
    result = {}
    for stack, value in stacks.items():
        stack = re.sub("[\ufffd\U00010000-\U0010ffff]+", "?", stack.replace("/", "."))
        if stack not in ("", "[no stack]") and value:
            result[stack] = result.get(stack, 0) + value
    return result


class OracleTest(harness.TestCase):
    def compare(self, recordings):
        """Gives the number of stacks that were compared."""
        tools = harness.jdk() / "bin"
        oracle = harness.TESTDATA / "programs/JfrOracle.java"
        self.run_program(
            tools / "javac", "-d", ".", oracle, self.write("Driver.java", DRIVER.encode())
        )
        cases = []
        for recording in recordings:
            # A JDK waits for an unfinished chunk, or refuses it.
            data = harness.unpacked(recording)
            if data[64] == 0:
                plain = self.write(recording.name.removesuffix(".gz"), data)
                cases += [(event, weight, plain) for event, weight in CASES]
        # The JDK knows format 1.0's events only by their old names.
        words = [word for e, *rest in cases for word in (f"{e},com.oracle.{e}", *rest)]
        answers = self.run_program(tools / "java", "-cp", ".", "Driver", *words).out.split("----\n")
        compared = 0
        for (event, weight, plain), answer in zip(cases, answers[:-1], strict=True):
            if answer == "unreadable 1\n":
                continue
            with self.subTest(f"{plain.name} {event}"):
                weighting = [] if weight == "1" else ["--weight", weight]
                ours = comparable(
                    self.collapsed("--no-suffix", "--event", event, *weighting, plain)
                )
                self.assertEqual(ours, comparable(harness.parse_collapsed(answer)))
                compared += len(ours)
        return compared
