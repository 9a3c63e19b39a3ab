"""Events through the Python package into pyarrow, with the Python in $JFRKIT_ARROW_PYTHON."""

import os
import subprocess

import harness
from harness import Command

SCRIPT = """
import sys, jfrkit, pyarrow
events = jfrkit.open(sys.argv[1:], keep_duplicates=True).events("jdk.ObjectAllocationInNewTLAB")
print(sum(batch.num_rows for batch in pyarrow.RecordBatchReader.from_stream(events)))
"""


def main() -> None:
    arguments = harness.arguments(__doc__, ["events", "stacks"])
    python = harness.peer("JFRKIT_ARROW_PYTHON")
    if not python:
        print("JFRKIT_ARROW_PYTHON is not set")
        return
    library = harness.LIB / "libjfrkit.so"
    os.environ |= {"PYTHONPATH": str(harness.ROOT / "python"), "JFRKIT_LIBRARY": str(library)}
    for name in arguments.cases:
        source = harness.recording(name)
        once = Command("once", [python, "-B", "-c", SCRIPT, source])
        thrice = Command("three times the file", [*once.words, source, source])
        results = harness.compare(source.name, [once, thrice], arguments.runs)
        rows = int(subprocess.check_output(once.words))
        print(f"\n{rows:,} rows, {rows / results[0].seconds / 1e6:.1f} million a second.")


if __name__ == "__main__":
    main()
