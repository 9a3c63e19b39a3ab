"""pprof output as `go tool pprof` reads it."""

import re
from collections import Counter

from profiles import SAMPLE, ProfilerChunk

import harness
from harness import TESTDATA

PROFILER = TESTDATA / "async-profiler.jfr.gz"


class Pprof(harness.TestCase):
    def pprof(self, *arguments):
        result = self.run_program(harness.tool("go"), "tool", "pprof", *arguments)
        self.assertEqual(result.err, "")
        return result.out

    def stacks(self, name):
        """For each sample type, as `-o collapsed --lines --no-suffix` would give it."""
        raw = self.pprof("-raw", name)
        locations = re.findall(r"^ *(\d+): 0x0 M=1 (.*) :(\d+)(?::0)? s=0", raw, re.M)
        names = {id: name if line == "0" else f"{name}:{line}" for id, name, line in locations}
        types = re.search(r"^Samples:\n(.*)", raw, re.M)[1].split()
        sums = {name: Counter() for name in types}
        for values, ids in re.findall(r"^([ \d]+): ([ \d]+)$", raw, re.M):
            stack = ";".join(names[id].replace(";", "|") for id in reversed(ids.split()))
            for type_name, value in zip(types, values.split(), strict=True):
                sums[type_name][stack] += int(value)
        return {name: dict(stacks) for name, stacks in sums.items()}

    def test_counts_and_totals_are_those_of_collapsed_output(self):
        for kind, total, name in [
            ("--cpu", "cpu/nanoseconds", "out.pprof"),
            ("--alloc", "allocated_space/bytes", "out.pb.gz"),
            ("--lock", "delay/nanoseconds", "out.pb.gz"),
        ]:
            self.jfr2flame(kind, "--total", PROFILER, name)
            options = [kind, "--lines", "--no-suffix", PROFILER]
            expected = {
                "samples/count": self.collapsed(*options),
                total + "[dflt]": self.collapsed("--total", *options),
            }
            self.assertEqual(self.stacks(name), expected)

    def test_threads_period_and_time(self):
        self.jfr2flame("--cpu", PROFILER, "out.pprof")
        by_thread = self.collapsed("--cpu", "-t", "-I", r"\[compute .*", PROFILER)
        top = self.pprof("-top", "-tagfocus=thread=compute ", "-nodefraction=0", "out.pprof")
        self.assertIn(f"accounting for {sum(by_thread.values())},", top)
        period = sum(self.collapsed("--cpu", "--total", PROFILER).values()) // sum(
            self.collapsed("--cpu", PROFILER).values()
        )
        head = rf"PeriodType: cpu nanoseconds\nPeriod: {period}\nTime: 20.*\nDuration: \d"
        self.assertRegex(self.pprof("-raw", "out.pprof"), head)

    def test_labels_and_ids(self):
        chunk = ProfilerChunk()
        ids = [f"{name}:long" for name in "spanId contextId traceIdHi traceIdLo".split()]
        chunk.declare_event("jdk.ExecutionSample", *SAMPLE, *ids)
        self.write("in.jfr", bytes(chunk.add("jdk.ExecutionSample", "a", 0, -2, 3, 1, 2)))
        self.jfr2flame("in.jfr", "out.pprof")
        self.assertEqual(
            dict(re.findall(r"(\w+_id):\[(\w+)\]", self.pprof("-raw", "out.pprof"))),
            {"trace_id": f"{1:016x}{2:016x}", "span_id": "fffffffffffffffe", "context_id": "3"},
        )

    def test_outputs_merge_and_an_empty_one_opens(self):
        self.jfr2flame("--cpu", PROFILER, "a.pprof")
        self.jfr2flame("--cpu", TESTDATA / "jdk25.jfr.gz", "b.pprof")
        both = sum(self.collapsed("--cpu", PROFILER, TESTDATA / "jdk25.jfr.gz").values())
        self.assertIn(f"of {both} total", self.pprof("-top", "a.pprof", "b.pprof"))
        self.jfr2flame("--trace", PROFILER, "empty.pprof")
        self.assertEqual(list(self.stacks("empty.pprof").values())[0], {})

    def test_text_is_an_input(self):
        self.jfr2flame("-", "out.pprof", stdin=b"a;B.b:3_[j] 5\n")
        self.assertEqual(self.stacks("out.pprof"), {"samples/count": {"a;B.b:3": 5}})


if __name__ == "__main__":
    harness.main()
