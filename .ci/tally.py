"""Usage: tally.py RESULTS [FAILED_STEP...]

Adds up CTest's reports in the folder RESULTS. A test that was skipped without cause has failed.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("JFRKIT_CORPUS", ROOT.parent / "shared/recordings"))


def tests_that_may_skip() -> set[str]:
    labels = "optional" if CORPUS.is_dir() else "optional|corpus"
    command = ["ctest", "--preset", "dev", "--show-only=json-v1", "--label-regex", labels]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if listing.returncode != 0:
        return set()
    return {test["name"] for test in json.loads(listing.stdout or "{}").get("tests", [])}


def outcome(test: ElementTree.Element, may_skip: set[str]) -> str:
    if test.get("status") == "run":
        return "passed"
    if test.find("skipped") is not None and test.get("name") in may_skip:
        return "skipped"
    return "failed"


def main(results: Path, failed_steps: list[str]) -> int:
    may_skip = tests_that_may_skip()
    counts: Counter[str] = Counter()
    for report in sorted(results.glob("*.xml")):
        for test in ElementTree.parse(report).iter("testcase"):
            verdict = outcome(test, may_skip)
            counts[verdict] += 1
            if verdict == "failed" and test.find("skipped") is not None:
                print(test.findtext("system-out", ""))
                print(f"did not run, though CI must run it: {test.get('name')} ({report.stem})")
            elif verdict != "passed":
                print(f"{verdict}: {test.get('name')} ({report.stem})")
    for step in failed_steps:
        print(f"failed step: {step}")
    failed = max(counts["failed"], len(failed_steps))
    print(f"{counts['passed']} passed, {failed} failed, {counts['skipped']} skipped")
    return 0 if counts["passed"] and not failed else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
