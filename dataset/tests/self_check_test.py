"""What jfr2flame and `jfrkit summary` make of the agent's checks on its own recording."""

import json

import synthetic

import harness

MS = 10**6
TEXT = "java.lang.String"


class AgentChunk(synthetic.Chunk):
    def __init__(self, second=0):
        super().__init__(start=second * synthetic.SECOND)
        names = ("processTime", "agentTime", "sampledTime", "interval")
        self.declare_event("jfrkit.CpuCheck", *(f"{n}:long@Timespan=NANOSECONDS" for n in names))
        self.declare_event("jfrkit.Lost", f"kind:{TEXT}", f"reason:{TEXT}", "count:long")
        self.declare_event("jfrkit.Backoff", f"kind:{TEXT}", "factor:long")

    def add(self, name, *values):
        self.event(f"jfrkit.{name}", self.start, *values)
        return self

    def check(self, used, sampled, agent=0, interval=10):
        return self.add("CpuCheck", used * MS, agent * MS, sampled * MS, interval * MS)


class SelfCheckTest(harness.TestCase):
    def notes(self, *chunks):
        """Those of the summary, which its text and jfr2flame must give too."""
        self.write("in.jfr", b"".join(bytes(chunk) for chunk in chunks))
        self.summary = json.loads(self.jfrkit("summary", "--json", "in.jfr").out)
        lines = self.jfrkit("summary", "in.jfr").out.splitlines()
        notes = self.summary["notes"]
        self.assertEqual([line[5:].strip() for line in lines if line.startswith("Note:")], notes)
        said = [line.split("note: ", 1)[1] for line in self.convert("--cpu").splitlines()]
        self.assertEqual([note for note in said if "no samples" not in note], notes)
        return notes

    def convert(self, *options):
        return self.jfr2flame(*options, "-o", "collapsed", "in.jfr", "-").err

    def test_missing_time_is_added_up_over_chunks(self):
        (note,) = self.notes(AgentChunk(0).check(2000, 2000), AgentChunk(1).check(2500, 0, 500))
        self.assertIn("miss 2.000 s (50%) of the 4.000 s", note)
        self.assertIn("does not know why", note)
        self.assertEqual(self.summary["cpuUsedNs"], 4000 * MS)
        self.assertEqual(self.summary["cpuSampledNs"], 2000 * MS)
        self.assertNotIn("CPU samples miss", self.convert("--alloc"))
        self.assertIn("(100%)", self.convert("--cpu", "--from", "500ms"))

    def test_the_reasons_are_those_of_lost_cpu_samples(self):
        chunk = AgentChunk().check(4000, 1000).add("Lost", "alloc", "memory limit", 1)
        for reason in ("queue full", "no\x1b[2Jtimer", "queue full"):
            chunk.add("Lost", "cpu", reason, 2)
        missing, dropped = self.notes(chunk)
        self.assertRegex(missing, r"reports: queue full; no[^\x1b;]+timer$")
        self.assertIn("drop 7 samples", dropped)

    def test_a_little_or_what_chance_explains_is_not_told(self):
        for check in ((100_000, 91_000), (90, 0, 0, 0), (3000, 1000, 0, 1000), (1000, 3000)):
            self.assertEqual(self.notes(AgentChunk().check(*check)), [], check)

    def test_backing_off_is_told_once_with_the_largest_factor(self):
        first = AgentChunk(0).add("Backoff", "cpu", 64).add("Backoff", "alloc", 2)
        (note,) = self.notes(first, AgentChunk(1).add("Backoff", "cpu", 4))
        self.assertIn("sampled cpu, alloc up to 64 times less often", note)
        self.assertNotIn("cpuUsedNs", self.summary)


if __name__ == "__main__":
    harness.main()
