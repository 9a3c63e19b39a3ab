"""jfrkit compare, on seeded synthetic runs."""

import json
import random
import shutil

from profiles import JdkChunk

import harness

CALLERS = "main;" + ";".join(f"caller{n}" for n in range(20))
PROGRAM = {f"{CALLERS};task{n};leaf{n}": 1200 / (n + 2) for n in range(30)}
PLANTED = f"{CALLERS};task1;leaf1"
TOTAL = sum(PROGRAM.values())


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def side(self, name, more=None, runs=5, speed_spread=0.08, factor=1.0):
        """Runs that differ in speed, in each method, and by sampling."""
        shutil.rmtree(self.dir / name, ignore_errors=True)
        means = {s: PROGRAM.get(s, 0) + (more or {}).get(s, 0) for s in {**PROGRAM, **(more or {})}}
        for run in range(runs):
            speed, lines = factor * self.random.gauss(1, speed_spread), []
            for stack, mean in means.items():
                mean *= speed * self.random.gauss(1, 0.02)
                lines.append(f"{stack} {max(round(self.random.gauss(mean, mean**0.5)), 0)}\n")
            self.write(f"{name}/{run}.txt", "".join(lines).encode())
        return name

    def compare(self, *arguments, status=0):
        return json.loads(self.jfrkit("compare", "--json", *arguments, status=status).out)

    def named(self, report):
        return [change["name"] for change in report["changes"] if change["significant"]]


class Statistics(Case):
    def test_the_same_program_seldom_fails_and_5_percent_is_named(self):
        alarms = found = 0
        for _ in range(40):
            base = self.side("base")
            same = self.compare("--fail-above", "0", base, self.side("new"), status=None)
            alarms += same["gate"]["failed"]
            slower = self.side("new", {PLANTED: 0.05 * TOTAL})
            report = self.compare("--fail-above", "2", base, slower, status=None)
            found += report["gate"]["failed"] and self.named(report) == ["leaf1"]
        self.assertLessEqual(alarms, 2)
        self.assertGreaterEqual(found, 36)

    def test_two_changes_are_two_and_largest_first(self):
        new = self.side("new", {PLANTED: 600, f"{CALLERS};task0;leaf0": -300})
        report = self.compare(self.side("base"), new)
        self.assertEqual(self.named(report), ["leaf1", "leaf0"])
        low, high = report["changes"][0]["interval"]
        self.assertTrue(0 < low < 600 < high)

    def test_a_new_caller_of_old_methods_is_named(self):
        more = {f"{CALLERS};audit;leaf{n}": 30 for n in range(10)}
        report = self.compare(self.side("base"), self.side("new", more))
        self.assertEqual(self.named(report), ["audit"])

    def test_a_caller_whose_own_code_grew_is_named(self):
        report = self.compare(self.side("base"), self.side("new", {"main;caller0": 200}))
        self.assertEqual(self.named(report), ["caller0"])
        self.assertTrue(report["changes"][0]["self"])

    def test_a_slowdown_of_everything_is_not_taken_for_a_slow_machine(self):
        new = self.side("new", factor=1.5)
        report = self.compare("--fail-above", "20%", self.side("base"), new, status=4)
        self.assertTrue(report["total"]["significant"])
        self.assertEqual(self.named(report), ["caller19"])
        self.compare("--fail-above", "100", "base", new)

    def test_one_run_a_side_has_the_interval_of_two_counts(self):
        self.write("a.txt", b"main 400\n")
        self.write("b.txt", b"main 500\n")
        low, high = self.compare("a.txt", "b.txt")["total"]["interval"]
        self.assertAlmostEqual(low + high, 200)
        self.assertAlmostEqual(high - 100, 2.5758 * 30, places=2)
        self.assertIn("only sampling error", self.jfrkit("compare", "a.txt", "b.txt").out)

    def test_several_runs_have_students_interval(self):
        for runs, variance, critical in [(3, 1e6, 4.6041), (5, 2.5e6, 3.3554)]:
            for n in range(runs):
                self.write(f"a/{n}.txt", b"main %d\n" % (10000 + 1000 * n))
            _, high = self.compare("a", "a")["total"]["interval"]
            self.assertAlmostEqual(high / (2 * variance / runs) ** 0.5, critical, places=3)


class Inputs(Case):
    def recording(self, name, requests, samples):
        chunk = JdkChunk()
        chunk.declare_event("acme.Request")
        for n in range(requests):
            chunk.event("acme.Request", chunk.at(n % 2 * 900))
        for n in range(samples):
            chunk.add("jdk.ObjectAllocationInNewTLAB", "work", 0, 1000, ms=n % 4 * 300)
        return self.write(name, bytes(chunk))

    def test_per_divides_by_the_events_in_the_selected_time(self):
        sides = self.recording("a.jfr", 100, 400), self.recording("b.jfr", 200, 800)
        self.compare("--alloc", "--fail-above", "10", *sides, status=4)
        report = self.compare("--per", "Request", "--fail-above", "10", "alloc", *sides)
        self.assertEqual((report["version"], report["unit"]), (1, "bytes"))
        self.assertEqual((report["total"]["base"], report["total"]["new"]), (4000, 4000))
        self.assertEqual(
            self.compare("--per", "Request", "--to", "100", *sides)["total"]["new"], 2000
        )

    def test_no_data_is_a_failure_and_not_a_pass(self):
        good, empty = self.recording("a.jfr", 10, 40), self.recording("b.jfr", 0, 0)
        (self.dir / "none").mkdir()
        for arguments in [(good, empty), (empty, good), (good, "none"), ("--lock", good, good)]:
            done = self.jfrkit("compare", "--fail-above", "5", *arguments, status=1)
            self.assertEqual(done.out, "")
        done = self.jfrkit("compare", "--per", "Reqest", good, good, status=1)
        self.assertIn("did you mean Request?", done.err)
        self.jfrkit("compare", good, status=2)

    def test_a_damaged_run_is_left_out_with_status_3(self):
        good = self.recording("runs/a.jfr", 10, 40)
        self.write("runs/b.jfr", good.read_bytes()[:100])
        self.assertEqual(self.compare(good, "runs", status=3)["new"]["runs"], 1)

    def test_names_stay_text(self):
        self.write("a.txt", "main;a\x9bb 100\n".encode())
        self.write("b.txt", "main;a\x9bb 900\n".encode())
        self.assertIn(r"a\u009bb", self.jfrkit("compare", "a.txt", "b.txt").out)


if __name__ == "__main__":
    harness.main()
