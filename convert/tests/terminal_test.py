"""-o flat and -o traces, and text that goes to a terminal."""

import harness
from harness import TESTDATA

STACKS = "main;f_[j];f_[j];g 50\nmain;f_[i];f_[j];g 10\nmain;f 30\nmain;h_[j];byte[]_[i] 10\n"


class Terminal(harness.TestCase):
    def rows(self, *options, text=STACKS):
        out = self.jfr2flame(*options, "-", stdin=text.encode()).out
        return [" ".join(line.split()) for line in out.splitlines() if line]

    def diff(self, *options):
        base = self.write("base.txt", b"main;a 50\nmain;b 40\nmain;gone 10\n")
        return self.rows("--diff", *options, base, text="main;a 100\nmain;b 100\n")

    def test_flat_counts_a_recursion_once_and_lists_classes_apart(self):
        self.assertEqual(
            self.rows("-o", "flat"),
            [
                "Flat profile: 100 samples",
                "Self % Total % Method",
                "60 60.0% 60 60.0% g",
                "30 30.0% 90 90.0% f",
                "10 10.0% 10 10.0% h",
                "0 0.0% 100 100.0% main",
                "Total % Class",
                "10 10.0% byte[]",
            ],
        )

    def test_flat_takes_the_limit_the_order_and_the_filters(self):
        self.assertEqual(
            self.rows("-o", "flat", "--limit", "1", "--reverse", "-X", "g")[2:4],
            ["0 0.0% 40 100.0% main", "(2 more not shown)"],
        )
        self.assertEqual(len(self.rows("-o", "flat", "--limit", "0", "--minwidth", "70")), 4)

    def test_traces_join_tiers_and_begin_with_the_leaf(self):
        self.assertEqual(
            self.rows("-o", "traces", "--limit", "1")[1:],
            ["60 60.0%", "g", "f", "f", "main", "(2 more not shown)"],
        )

    def test_a_diff_ranks_by_the_size_of_the_change(self):
        self.assertEqual(self.diff("-o", "flat")[2], "40 100 +60 +60.0% 40 100 +60 +60.0% b")
        self.assertEqual(
            self.diff("-o", "traces", "--normalize")[2:7],
            ["80 100 +20 +10.0%", "b", "main", "20 0 -20 -10.0%", "gone"],
        )

    def test_flat_agrees_with_the_collapsed_text_of_a_recording(self):
        source = TESTDATA / "async-profiler.jfr.gz"
        stacks = self.collapsed("--cpu", "--no-suffix", source)
        lines = self.jfr2flame("--cpu", "-o", "flat", "--limit", "0", source).out.splitlines()[3:]
        self.assertEqual(len(lines), len({f for stack in stacks for f in stack.split(";")}))
        for own, _, total, _, name in (line.split(None, 4) for line in lines):
            having = {s: n for s, n in stacks.items() if name in s.split(";")}
            self.assertEqual(int(total), sum(having.values()))
            self.assertEqual(
                int(own), sum(n for s, n in having.items() if s.split(";")[-1] == name)
            )

    def test_an_earlier_output_is_replaced(self):
        for name in ["a.flat", "a.traces"] * 2:
            self.jfr2flame("-", name, stdin=STACKS.encode())
        self.assertIn("Method", (self.dir / "a.flat").read_text())

    def test_control_characters_stay_text(self):
        text = "main;a\x9b2J\x07\u202eb 1\n"
        self.assertIn(r"a\u009b2J\u0007\u202eb", self.rows("-o", "flat", text=text)[2])
        self.assertIn(r"a\u009b2J\u0007\u202eb", self.rows("-o", "traces", text=text))
        self.assertEqual(self.collapsed("-", stdin=text.encode()), {"main;a 2J  b": 1})

    def test_normalized_text_has_equal_sums(self):
        base = self.write("base.txt", "".join(f"main;f{n} 1\n" for n in range(1630)).encode())
        new = self.write("new.txt", b"main;f1 900\n")
        lines = self.jfr2flame("--diff", "--normalize", "-o", "collapsed", base, new, "-").out
        self.assertEqual(sum(int(line.split()[1]) for line in lines.splitlines()), 900)


if __name__ == "__main__":
    harness.main()
