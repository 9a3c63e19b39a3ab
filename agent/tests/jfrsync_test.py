"""jfrsync, on the JDK that $JFRKIT_TEST_JDK names. The JDK's own tools judge the files."""

import json
import os
import re
import time
from collections import Counter
from datetime import datetime

import agent_harness
from agent_harness import AGENT, Jvm, agentpath, chosen_jdk, java_command

import harness

EVENTS = "jdk.ThreadPark,jdk.GarbageCollection,jdk.ExecutionSample,jfrkit.Lost"


class Jfrsync(agent_harness.TestCase):
    def begin(self, *flags, way_out="return"):
        (self.dir / "tmp").mkdir()
        flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=tmp", *flags]
        self.began = time.time()
        jvm = Jvm(self, java_command(*flags, "Serials", way_out))
        while (line := jvm.read()) != "ready":
            self.assertRegex(line, r"(?i)^$|recording|jcmd|jfr,startup")
        return jvm

    def command(self, jvm, command, outcome="ok"):
        answer = jvm.ask(f"{AGENT} {command}")
        self.assertTrue(answer.startswith(outcome), answer)
        return answer

    def finish(self, jvm):
        self.assertEqual(jvm.finish(), (0, ""))
        self.assertEqual(list((self.dir / "tmp").glob("jfrkit-*")), [])

    def check(self, name, jdk=None):
        """Every wait and every collection is there once, and at its true time."""
        printed = self.jfr(
            "print", "--json", "--stack-depth", "1", "--events", EVENTS, name, jdk=jdk
        )
        events = {kind: [] for kind in EVENTS.split(",")}
        for event in json.loads(printed)["recording"]["events"]:
            values = event["values"]
            events[event["type"]].append(values)
            at = datetime.fromisoformat(values["startTime"]).timestamp()
            self.assertTrue(self.began < at < time.time(), event)
        self.assertEqual(events["jfrkit.Lost"], [])
        parks = [p for p in events["jdk.ThreadPark"] if p["eventThread"]["javaName"] == "serials"]
        self.assertEqual({p["stackTrace"]["frames"][0]["method"]["name"] for p in parks}, {"park"})
        serials = [round(float(park["timeout"][2:-1]) * 1e9) for park in parks]
        for numbers in (serials, sorted(gc["gcId"] for gc in events["jdk.GarbageCollection"])):
            self.assertTrue(numbers)
            self.assertEqual(numbers, list(range(numbers[0], numbers[0] + len(numbers))))
        states = Counter(sample["state"] for sample in events["jdk.ExecutionSample"])
        self.assertEqual(set(states), {"STATE_DEFAULT"})
        samples = self.collapsed("--cpu", name)
        self.assertEqual(sum(samples.values()), states["STATE_DEFAULT"])
        return events

    def test_a_loop_from_launch_to_exit_beside_the_users_recording(self):
        jvm = self.begin(
            "-XX:StartFlightRecording=settings=profile,filename=users.jfr",
            agentpath("start,event=cpu,interval=1ms,lock=0,jfrsync,loop=1s,file=r-%n.jfr"),
            way_out="exit",
        )
        self.wait_until((self.dir / "r-2.jfr").exists)
        self.command(jvm, "dump,last=1h,file=last.jfr")
        jvm.ask("leak")
        self.finish(jvm)
        dumped = self.check("last.jfr")["jdk.GarbageCollection"]
        files = sorted(self.dir.glob("r-*.jfr"), key=lambda path: int(path.stem[2:]))
        if agent_harness.release_of(chosen_jdk()) >= 21:
            view = ("view", "--width", "200", "jdk.GarbageCollection")
            self.assertTrue(any("System.gc()" in self.jfr(*view, path) for path in files[1:]))
        self.write("all.jfr", b"".join(path.read_bytes() for path in files))
        newest = os.environ.get("JDK25_HOME") and harness.jdk("25")
        ours = self.check("all.jfr", jdk=newest or chosen_jdk())["jdk.GarbageCollection"]
        users = self.jfr("print", "--events", "jdk.GarbageCollection", "users.jfr")
        # The leak collected after the dump. A collection during the exit may reach only one file.
        after_dump = max(gc["gcId"] for gc in dumped) + 1
        self.assertIn(after_dump, [gc["gcId"] for gc in ours])
        self.assertIn(f"gcId = {after_dump}\n", users)
        summary = json.loads(self.jfrkit("summary", "--json", "all.jfr").out)
        self.assertEqual(len(summary["jvms"]), 1)

    def test_start_dump_and_stop_in_a_running_jvm(self):
        jvm = self.begin()
        refusal = self.command(jvm, "start,jfrsync=none.jfc,file=a.jfr", "error")
        self.assertRegex(refusal, "jfrsync: .*none.jfc")
        self.assertFalse((self.dir / "a.jfr").exists())
        self.command(
            jvm, "start,event=cpu,interval=1ms,lock=0,jfrsync=+jdk.GarbageCollection,file=a.jfr"
        )
        for command in ("dump", "dump", "stop"):
            jvm.ask("leak")
            time.sleep(0.1)
            self.command(jvm, command)
        self.finish(jvm)
        self.assertGreaterEqual(len(self.check("a.jfr")["jdk.GarbageCollection"]), 3)

    def test_only_our_old_object_type_has_that_name(self):
        if agent_harness.release_of(chosen_jdk()) >= 11:
            jvm = self.begin(agentpath("start,live=64k,jfrsync=+jdk.OldObjectSample,file=a.jfr"))
            jvm.ask("leak")
            self.finish(jvm)
            (count,) = re.findall(r"jdk.OldObjectSample +(\d+)", self.jfr("summary", "a.jfr"))
            self.assertGreater(int(count), 50)
        else:
            jvm = self.begin(agentpath("start,live,jfrsync,file=a.jfr"))
            self.assertIn("need JDK 11", jvm.finish()[1])

    def test_a_halt_costs_the_jdks_last_chunk_and_says_so(self):
        jvm = self.begin(agentpath("start,jfrsync=+jdk.Shutdown,file=a.jfr"), way_out="halt")
        self.finish(jvm)
        lost = self.jfr("print", "--events", "jfrkit.Lost", "a.jfr")
        self.assertEqual(lost.count("the JDK did not write its last chunk"), 1)


if __name__ == "__main__":
    harness.main()
