"""--rejoin: the roots of truncated stacks, inferred from the other stacks."""

import json
import random
from collections import Counter

from profiles import JdkChunk

import harness
from harness import TESTDATA

POOL = TESTDATA / "thread-pool.jfr.gz"


def leaves(stacks):
    sums = Counter()
    for stack, value in stacks.items():
        sums[stack.rpartition(";")[2]] += value
    return sums


class Text(harness.TestCase):
    def rejoined(self, text, *options):
        return self.collapsed("--rejoin", *options, "-", stdin=text.encode())

    def test_overlapping_truncated_stacks_lead_to_a_whole_one(self):
        got = self.rejoined("main;a;b;c 1\n[truncated];b;c;d;e 2\n[truncated];d;e;f 4\n")
        self.assertEqual(got, {"main;a;b;c": 1, "main;a;b;c;d;e": 2, "main;a;b;c;d;e;f": 4})

    def test_the_weight_is_shared_among_the_possible_callers(self):
        got = self.rejoined("main;a;x 30\nmain;b;x 10\n[truncated];x;y 1000000\n")
        self.assertEqual(got["main;a;x;y"] + got["main;b;x;y"], 1000000)
        self.assertAlmostEqual(got["main;a;x;y"], 750000, delta=2000)

    def test_the_longest_overlap_wins(self):
        got = self.rejoined("main;a;x;y 1\nmain;b;x;z 99\n[truncated];x;y;leaf 50\n")
        self.assertEqual(got["main;a;x;y;leaf"], 50)

    def test_the_same_thread_comes_first(self):
        text = "[t tid=1];run;a;x;y 1\n[t tid=2];run;b;x;y 99\n[t tid=1];[truncated];x;y;z 50\n"
        self.assertEqual(self.rejoined(text)["[t tid=1];run;a;x;y;z"], 50)

    def test_without_evidence_a_stack_stays_truncated(self):
        for text in [
            "[truncated];a;b;c 1\n[truncated];b;c;a;b 2\n",
            "main;other 1\n[truncated];a;b 2\n",
            "main;java/util/List.forEach;a 1\n[truncated];java/util/List.forEach;b 2\n",
            "[t tid=1];main;a 1\n[t tid=2];run;x 1\n[t tid=1];[truncated];x;y 2\n",
        ]:
            self.assertEqual(self.rejoined(text), harness.parse_collapsed(text))

    def test_a_deep_recursion_ends_at_its_callers(self):
        deep = ";f" * 64
        got = self.rejoined(f"main;a{deep[:100]} 3\nmain;b{deep[:100]} 1\n[truncated]{deep} 4000\n")
        callers = Counter()
        for stack, value in got.items():
            callers[stack[:6]] += value
        self.assertEqual(set(callers), {"main;a", "main;b"})
        self.assertAlmostEqual(callers["main;a"], 3000, delta=200)

    def test_each_side_of_a_diff_has_its_own_evidence(self):
        base = self.write("base.txt", b"main;old;x 1\n[truncated];x;y 5\n")
        new = self.write("new.txt", b"main;new;x 1\n[truncated];x;y 7\n")
        done = self.jfr2flame("--rejoin", "--diff", "-o", "collapsed", base, new, "-")
        self.assertIn("main;new;x;y 0 7\nmain;old;x 1 0\nmain;old;x;y 5 0\n", done.out)
        self.assertIn("83.3% of the samples of BASE have inferred roots", done.err)

    def test_inferred_frames_are_marked_also_after_skipping(self):
        text = b"main;a;b;x 1\n[truncated];x;y 5\n"
        done = self.jfr2flame("--rejoin", "--skip", "1", "-o", "traces", "-", stdin=text)
        self.assertIn("    y\n    x\n    b (inferred)\n    a (inferred)\n\n", done.out)

    def test_random_call_trees_keep_their_totals(self):
        choose = random.Random(1)
        calls = {n: [choose.randrange(n + 1, n + 6) for _ in range(2)] for n in range(400)}
        truth, cut = Counter(), Counter()
        for _ in range(3000):
            path = [0]
            for _ in range(choose.randrange(60)):
                path.append(choose.choice(calls[path[-1]]))
            frames = [f"m{n}" for n in path]
            truth.update(frames)
            cut[";".join(["[truncated]", *frames[-24:]] if len(frames) > 24 else frames)] += 1
        totals = Counter()
        for stack, value in self.rejoined("".join(f"{s} {n}\n" for s, n in cut.items())).items():
            totals.update(dict.fromkeys(stack.split(";"), value))
        for method, count in truth.items():
            self.assertAlmostEqual(totals[method], count, delta=90, msg=method)


class Recordings(harness.TestCase):
    def test_other_event_types_and_other_times_are_evidence(self):
        for options in [[], ["--from", "500"]]:
            chunk = JdkChunk()
            thread, whole = chunk.thread("main"), chunk.stack("A.x:1", "A.main:1")
            frames = [(chunk.constant("jdk.types.Method", 1, name, "()V"), 1) for name in "yx"]
            cut = chunk.constant("jdk.types.StackTrace", True, frames)
            chunk.event("jdk.ThreadPark", 0, 1, thread, whole, 0)
            chunk.event("jdk.ExecutionSample", chunk.at(900), thread, cut, 0)
            path = self.write("a.jfr", bytes(chunk))
            got = self.collapsed("--cpu", "--rejoin", *options, path)
            self.assertEqual(got, {"A.main;A.x;A.y": 1})

    def test_sums_and_leaves_stay_and_the_jobs_do_not_matter(self):
        for options in [["--cpu"], ["--alloc", "--total"]]:
            plain = self.collapsed(*options, "--mark-truncated", POOL)
            got = self.collapsed(*options, "--rejoin", "-j", "1", POOL)
            self.assertNotEqual(got, plain)
            self.assertEqual(leaves(got), leaves(plain))
            self.assertEqual(self.collapsed(*options, "--rejoin", "-j", "4", POOL), got)

    def test_every_format_has_the_note_and_without_the_option_a_note_names_it(self):
        self.assertIn("--rejoin", self.jfr2flame("-o", "flat", POOL).err)
        for name in ["html", "heatmap", "collapsed", "flat", "traces", "pprof", "otlp"]:
            done = self.jfr2flame("--rejoin", "-o", name, POOL, "-")
            self.assertRegex(done.err, r"[1-9][\d.]*% of the samples have inferred roots")

    def test_timed_events_keep_their_times_and_values(self):
        def events(*options):
            done = self.jfr2flame("--alloc", "--timestamps", "-o", "otlp-json", *options, POOL, "-")
            return sorted(
                pair
                for resource in json.loads(done.out)["resourceProfiles"]
                for profile in resource["scopeProfiles"][0]["profiles"]
                for sample in profile["samples"]
                for pair in zip(
                    sample["timestampsUnixNano"], sample.get("values", []), strict=False
                )
            )

        self.assertTrue(events())
        self.assertEqual(events("--rejoin"), events())


if __name__ == "__main__":
    harness.main()
