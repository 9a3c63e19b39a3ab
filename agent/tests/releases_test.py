"""What only some releases of the JDK have or lack."""

import json

import agent_harness
from agent_harness import ALLOCATION, agentpath, events_of, snapshots_of

import harness


class Releases(agent_harness.TestCase):
    def test_jdk_8_refuses_alloc_and_live_and_runs_on(self):
        for event in ("alloc", "live"):
            result = self.java(agentpath(f"start,{event},file=a.jfr"), "Obey", jdk=harness.jdk(8))
            self.assertEqual(
                (result.out, result.err, list(self.dir.iterdir())),
                (
                    "ready\n",
                    "jfrkit: alloc and live need JDK 11 or later: JDK 8 has no heap sampler\n",
                    [],
                ),
            )

    def test_virtual_threads_appear_as_themselves(self):
        for release in (21, 25):
            with self.subTest(release):
                options = "alloc=0,live=0,oldobjects=20000,roots,file=a.jfr"
                self.java_quietly("Virtual", options, jdk=harness.jdk(release))
                recording = self.read("a.jfr")
                for events in (events_of(recording, ALLOCATION), snapshots_of(recording)[0][1]):
                    threads = [e.eventThread for e in events if e.leaf == "Virtual.work"]
                    self.assertEqual(
                        {(t.javaName, t.virtual, t.osThreadId) for t in threads},
                        {(f"virtual-{n}", True, 0) for n in range(20)},
                    )

    def test_the_jdk_shows_leaks_by_site_in_a_killed_jvms_file(self):
        jvm = self.obey(agentpath("start,alloc,live=16k,snapshot=200ms,file=a.jfr"))
        jvm.ask("leak")
        self.wait_until(
            lambda: b"periodic" in (self.dir / "a.jfr").read_bytes().partition(b"leaker")[2]
        )
        jvm.kill()
        for release in (21, 25):
            view = self.jfr("view", "memory-leaks-by-site", "a.jfr", jdk=harness.jdk(release))
            self.assertIn("Obey.leak(int)", view)

    def test_the_start_time_is_the_one_in_the_jdks_own_recording(self):
        jdk = harness.jdk(25)
        own = "-XX:StartFlightRecording=filename=own.jfr"
        self.java(own, agentpath("start,alloc,file=a.jfr"), "Obey", jdk=jdk)
        ours, theirs = (
            json.loads(self.jfr("print", "--json", "--events", "JVMInformation", name, jdk=jdk))
            for name in ("a.jfr", "own.jfr")
        )
        for field in ("jvmStartTime", "pid", "jvmName"):
            self.assertEqual(
                ours["recording"]["events"][0]["values"][field],
                theirs["recording"]["events"][0]["values"][field],
            )


if __name__ == "__main__":
    harness.main()
