"""Real recordings from every producer, against the figures that come with them."""

import csv

import oracle

import harness


def table(name):
    with (harness.corpus() / name).open() as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


class CorpusTest(oracle.OracleTest):
    def test_events_and_frames_are_as_many_as_mission_control_finds(self):
        for name, *expected in table("expected.tsv"):
            found = []
            for event in ("jdk.ExecutionSample", "jdk.ObjectAllocationInNewTLAB"):
                stacks = self.collapsed("--event", event, harness.corpus() / name)
                found.append(sum(stacks.values()))
                stacks.pop("[no stack]", None)
                found.append(sum((stack.count(";") + 1) * n for stack, n in stacks.items()))
            self.assertEqual(found, list(map(int, expected)), name)

    def test_each_kind_has_its_count_and_total(self):
        for name, kind, count, total, tolerance in table("expected-kinds.tsv"):
            with self.subTest(f"{name} {kind}"):
                path = harness.corpus() / name
                self.assertEqual(sum(self.collapsed(kind, path).values()), int(count))
                found = sum(self.collapsed(kind, "--total", path).values())
                self.assertAlmostEqual(found, int(total), delta=int(total) * float(tolerance) / 100)

    def test_stacks_equal_those_of_the_jdks_parser(self):
        self.assertGreater(self.compare(sorted(harness.corpus().glob("*/*.jfr*"))), 10_000)

    def test_every_file_gives_the_same_page_for_any_number_of_workers(self):
        for path in sorted(harness.corpus().glob("*/*.jfr*")):
            pages = {self.jfr2flame("-j", jobs, "--out", "-", path).stdout for jobs in "14"}
            self.assertEqual(len(pages), 1, path.name)


if __name__ == "__main__":
    harness.main()
