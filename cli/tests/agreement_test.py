"""All commands agree on a recording's JVMs, time span, sources and totals.

It runs on testdata, and with AGREEMENT=corpus on the public recordings."""

import json
import os
import re
from collections import Counter

import harness

# The types of each kind's counts and totals in OTLP, where all recordings have the same.
OTLP_TYPES = {
    "cpu": ("cpu_samples", "cpu"),
    "wall": ("wall_samples", "wall"),
    "alloc": ("allocated_samples", "allocated_space"),
    "lock": ("contentions", "delay"),
    "nativemem": ("native_allocations", "native_space"),
}


def recordings():
    if os.environ.get("AGREEMENT") == "corpus":
        return sorted(harness.corpus().glob("*/*.jfr*"))
    return sorted(harness.TESTDATA.glob("*.jfr.gz"))


def sums_in_otlp(body):
    strings, sums = body["dictionary"]["stringTable"], Counter()
    for resource in body["resourceProfiles"]:
        for profile in resource["scopeProfiles"][0]["profiles"]:
            values = (int(value) for s in profile.get("samples", []) for value in s["values"])
            sums[strings[profile["sampleType"]["typeStrindex"]]] += sum(values)
    return sums


class Agreement(harness.TestCase):
    def json_of(self, *arguments):
        return json.loads(self.jfrkit(*arguments, "--json", status=None).out)

    def convert(self, *arguments):
        """Gives the sum, and the notes that say which source was counted."""
        result = self.jfr2flame("-o", "collapsed", "--out", "-", *arguments, status=None)
        return sum(harness.parse_collapsed(result.out).values()), self.sources_in(result.err)

    def sources_in(self, notes):
        return set(re.findall(r"(--\S+: the profile counts .*?), and leaves out", notes))

    def test_on_every_recording(self):
        for path in recordings():
            with self.subTest(path.name):
                summary = self.json_of("summary", path)
                self.jfrkit("shrink", "--force", path, "small.jfr", status=None)
                self.check_jvms(path, summary)
                self.check_samples(path, summary)

    def check_jvms(self, path, summary):
        jvms = [(jvm["pid"], jvm["name"], jvm["start"], jvm["end"]) for jvm in summary["jvms"]]
        rows = self.json_of("sql", "SELECT pid, name, startTime, endTime FROM jvms", path)
        self.assertEqual([tuple(row.values()) for row in rows], jvms)
        self.assertEqual(self.json_of("analyze", path)["jvmCount"], len(jvms))
        shrunk = self.json_of("summary", "small.jfr")
        self.assertEqual([(j["pid"], j["name"]) for j in shrunk["jvms"]], [j[:2] for j in jvms])
        self.assertEqual(shrunk["start"], summary["start"])

    def check_samples(self, path, summary):
        query = "SELECT kind, sum(count), sum(total) FROM samples GROUP BY kind"
        queried = self.jfrkit("sql", "--json", query, path, status=None)
        sums = {
            kind: (count, total) for kind, count, total in map(dict.values, json.loads(queried.out))
        }
        self.assertEqual(set(sums) - {"wait"}, set(summary["profiles"]))
        body = self.jfr2flame("-o", "otlp-json", "--out", "-", path, status=None)
        in_otlp = sums_in_otlp(json.loads(body.out))
        self.jfr2flame(path, "--out", "page.html", status=None)
        sources = set()
        for kind in summary["profiles"]:
            count, named = self.convert(f"--{kind}", path)
            sources |= named
            self.assertEqual(
                (count, self.convert(f"--{kind}", "--total", path)[0]), sums[kind], kind
            )
            for copy in ("page.html", "small.jfr"):
                self.assertEqual(self.convert(f"--{kind}", copy)[0], count, (kind, copy))
            if kind in OTLP_TYPES:
                self.assertEqual(
                    tuple(map(in_otlp.__getitem__, OTLP_TYPES[kind])), sums[kind], kind
                )
        self.assertEqual(self.sources_in(queried.err), sources)
        self.assertEqual(self.sources_in(body.err), sources)
        self.assertEqual(self.json_of("leaks", path)["samples"], sums.get("live", [0])[0])


if __name__ == "__main__":
    harness.main()
