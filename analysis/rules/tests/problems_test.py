"""Each rule fires on a real JVM with its problem, and not on the cured program."""

import json
import re
import shlex

import harness

PROBLEMS = harness.TESTDATA / "problems"
RULES = sorted(path.stem for path in (harness.ROOT / "analysis/rules").glob("*.*.sql"))
# analyze_test.py has these, on synthetic recordings or the other test data.
NOT_RECORDED = {"container.memory", "recording.data-loss", "recording.poor"}
# What the programs do wrong, and where. The others' findings name no code.
CODE = {
    "gc.pauses": "Heap.chain",
    "gc.full": "Heap.chain",
    "gc.explicit": "Heap.tidyUp",
    "gc.humongous": "Heap.export",
    "gc.stalls": "Heap.litter",
    "memory.leak": "Heap.remember",
    "memory.leak+jdk": "Heap.remember",
    "memory.metaspace": "Heap.plugin",
    "allocation.hot-spot": "Heap.render",
    "cpu.hot-method": "Work.checksum",
    "container.throttling": "Work.checksum",
    "lock.contention": "Waits.audit",
    "lock.contention+reentrant": "Waits.update",
    "lock.deadlock": "Waits.transfer",
    "wait.pool": "Waits$ConnectionPool.borrow",
    "wait.executor": "Waits.quote",
    "wait.pinned": "Waits.fetch",
    "io.socket": "Waits.query",
    "io.file": "Waits.load",
    "exception.storm": "Work.parse",
    "exception.storm+counted": "Work.parse",
    "vm.thread-churn": "Problem.start",
    "jit.deoptimization": "Work.length",
}
CURE_LEAVES_NO_DATA = {"allocation.hot-spot", "cpu.hot-method", "memory.leak", "memory.leak+jdk"}
ONLY_INFO = {"allocation.hot-spot", "cpu.hot-method", "recording.truncated"}


def cases():
    names = (path.name.removesuffix(".jfr.gz") for path in PROBLEMS.glob("*.jfr.gz"))
    return sorted(name for name in names if not name.endswith(".cured") and "healthy" not in name)


def rule_of(case):
    return case.partition("+")[0]


def alarms(report):
    return [each["rule"] for each in report["findings"] if each["severity"] != "info"]


class Problems(harness.TestCase):
    reports = {}  # noqa: RUF012

    def analyze(self, name):
        if name not in self.reports:
            path = PROBLEMS / f"{name}.jfr.gz"
            self.reports[name] = json.loads(self.jfrkit("analyze", "--json", path).out)
        return self.reports[name]

    def finding(self, case):
        found = [each for each in self.analyze(case)["findings"] if each["rule"] == rule_of(case)]
        self.assertEqual(len(found), 1, self.analyze(case)["findings"])
        return found[0]

    def events(self, case, event):
        text = self.jfrkit("table", "--jsonl", "--event", event, PROBLEMS / f"{case}.jfr.gz").out
        return [json.loads(line) for line in text.splitlines()]

    def test_every_rule_has_a_recording_and_a_row_in_the_manual(self):
        self.assertEqual(sorted({*map(rule_of, cases()), *NOT_RECORDED}), RULES)
        manual = (harness.ROOT / "docs/analyze.md").read_text()
        self.assertEqual([rule for rule in RULES if f"| `{rule}` |" not in manual], [])

    def test_a_problem_gives_one_warning_that_names_its_code(self):
        for case in cases():
            with self.subTest(case):
                found, rule = self.finding(case), rule_of(case)
                self.assertEqual(alarms(self.analyze(case)), [] if rule in ONLY_INFO else [rule])
                if case in CODE:
                    self.assertEqual(found["frame"], CODE[case])
                self.assertNotRegex(found["title"] + found["evidence"], r"unknown|[{}]")

    def test_a_cured_program_is_left_alone(self):
        for case in cases():
            with self.subTest(case):
                report = self.analyze(f"{case}.cured")
                self.assertEqual(alarms(report), [])
                # Other processes kept the machine full, which is still worth an info.
                if case != "cpu.saturated":
                    self.assertNotIn(rule_of(case), [each["rule"] for each in report["findings"]])
                unevaluated = [each["rule"] for each in report["notEvaluated"]]
                self.assertEqual(rule_of(case) in unevaluated, case in CURE_LEAVES_NO_DATA)
                self.assertNotIn("failed", json.dumps(report["notEvaluated"]))

    def test_healthy_jvms_get_no_warning(self):
        for name in ("healthy+idle", "healthy+service8", "healthy+service21"):
            with self.subTest(name):
                self.assertEqual(alarms(self.analyze(name)), [])

    def test_each_command_runs(self):
        for case in {rule_of(case): case for case in cases()}.values():
            with self.subTest(case):
                program, *words = shlex.split(self.finding(case)["command"])
                self.run_program(harness.BIN / program, *words)

    def test_counts_are_those_of_the_events(self):
        for case, event, counts in (
            ("gc.pauses", "GarbageCollection", lambda each: True),
            ("gc.explicit", "GarbageCollection", lambda each: each["cause"] == "System.gc()"),
            ("gc.stalls", "ZAllocationStall", lambda each: True),
            ("lock.contention", "JavaMonitorEnter", lambda each: "Ledger" in each["monitorClass"]),
            ("io.file", "FileRead", lambda each: True),
            ("wait.pinned", "VirtualThreadPinned", lambda each: True),
            ("jit.deoptimization", "Deoptimization", lambda each: each["method"] == "Work.length"),
        ):
            with self.subTest(case):
                stated = re.search(r"\d[\d,]*", self.finding(case)["evidence"])[0].replace(",", "")
                self.assertEqual(int(stated), sum(map(counts, self.events(case, event))))

    def test_secrets_are_named_and_not_printed(self):
        path = PROBLEMS / "secret.exposed.jfr.gz"
        self.assertIn(b"made-up-password", harness.unpacked(path))
        for form in ([], ["--json"]):
            result = self.jfrkit("analyze", *form, path)
            self.assertNotIn("made-up", result.out + result.err)
            self.assertIn("DB_PASSWORD", result.out)
            self.assertIn("api.token", result.out)
        self.jfrkit("shrink", "--redact", path, "redacted.jfr")
        self.assertNotIn("secret.exposed)", self.jfrkit("analyze", "redacted.jfr").out)


if __name__ == "__main__":
    harness.main()
