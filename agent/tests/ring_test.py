"""A looping recording that bounds its files, dumps its recent past, and outlasts a full disk."""

import os
import resource
import time

import agent_harness
from agent_harness import AGENT, Jvm, agentpath, events_of, java_command, snapshots_of

import harness


def serials_of(recording):
    parks = events_of(recording, "jdk.ThreadPark")
    return [park.timeout - 6_000_000 for park in parks if park.eventThread.javaName == "serials"]


class TestCase(agent_harness.TestCase):
    def begin(self, options):
        jvm = Jvm(self, java_command("-XX:+UseSerialGC", agentpath(options), "Serials"))
        self.assertEqual(jvm.read(), "ready")
        return jvm

    def command(self, jvm, command, outcome="ok"):
        answer = jvm.ask(f"{AGENT} {command}")
        self.assertTrue(answer.startswith(outcome), answer)
        return answer

    def numbers(self):
        return sorted(int(path.name.split(".")[0][2:]) for path in self.dir.glob("r-*"))

    def await_file(self, number):
        self.wait_until(lambda: max(self.numbers()) >= number)

    def assert_unbroken(self, serials):
        self.assertGreater(len(serials), 3)
        self.assertEqual(serials, list(range(serials[0], serials[0] + len(serials))))


class Ring(TestCase):
    def test_maxage_deletes_only_what_this_recording_made_and_leaks_stay_visible(self):
        self.write("r-0.jfr", b"of the run before")
        self.write("r-3.jfr", b"of the run before")
        jvm = self.begin("start,lock=0,live=64k,loop=1s,maxage=3s,file=r-%n.jfr")
        jvm.ask("leak")
        self.await_file(4)
        self.write("other", b"put in its place").rename(self.dir / "r-2.jfr")
        self.wait_until(lambda: max(self.numbers()) > 4 and 4 not in self.numbers())
        self.command(jvm, "dump,last=1h,file=all.jfr")
        self.command(jvm, "stop")
        self.assertNotIn(1, self.numbers())
        kept = [(self.dir / f"r-{number}.jfr").read_bytes() for number in (0, 2, 3)]
        self.assertEqual(kept, [b"of the run before", b"put in its place", b"of the run before"])
        recording = self.read("all.jfr")
        self.assert_unbroken(serials_of(recording))
        self.assertGreater(serials_of(recording)[0], 0)
        for _, samples in snapshots_of(recording):
            leaked = sum(sample.weight for sample in samples if sample.leaf == "Obey.leak")
            self.assert_near(leaked, 8 << 20, 0.5)

    def test_maxsize_holds_although_one_period_would_exceed_it(self):
        jvm = self.begin("start,alloc=1k,loop=1h,maxsize=256k,file=r-%n.jfr")
        self.wait_until(lambda: jvm.ask("flood") and min(self.numbers()) > 0)
        self.command(jvm, "stop")
        sizes = [(self.dir / f"r-{number}.jfr").stat().st_size for number in self.numbers()]
        self.assertTrue(sum(sizes) <= 256 << 10 or len(sizes) == 1, sizes)

    def test_a_dump_takes_the_recent_chunks_across_compressed_files(self):
        jvm = self.begin("start,lock=0,loop=1s,chunktime=200ms,file=r-%n.jfr.gz")
        self.await_file(3)
        before = time.time_ns()
        self.assertIn("with the last", self.command(jvm, "dump,last=1500ms,file=last.jfr.gz"))
        after = time.time_ns()
        self.command(jvm, "stop")
        last = self.read("last.jfr.gz")
        self.assertLess(last[0].start_ns, after - 1.49e9)
        self.assertGreater(last[0].start_ns + last[0].duration_ns, before - 1.51e9)
        self.assert_unbroken(serials_of(last))
        whole = [chunk for number in self.numbers() for chunk in self.read(f"r-{number}.jfr.gz")]
        self.assert_unbroken([-1, *serials_of(whole)])

    def test_a_full_disk_pauses_it_and_each_missing_sample_is_counted(self):
        jvm = self.begin("start,lock=0,loop=1h,maxage=1h,file=r-%n.jfr")
        self.wait_until(lambda: (self.dir / "r-0.jfr").stat().st_size > 6000)
        usual = resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, (1000, usual[1]))
        self.wait_until(lambda: "paused" in self.command(jvm, "status"))
        self.assertIn("as the disk is full", self.command(jvm, "dump"))
        resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, usual)
        self.wait_until(lambda: "paused" not in self.command(jvm, "status"))
        size = (self.dir / "r-1.jfr").stat().st_size
        self.wait_until(lambda: (self.dir / "r-1.jfr").stat().st_size > size + 100)
        self.command(jvm, "stop")
        self.assertEqual(self.numbers(), [0, 1])
        before, after = self.read("r-0.jfr"), self.read("r-1.jfr", lossless=False)
        (lost,) = events_of(after, "jfrkit.Lost")
        self.assertEqual(lost.reason, "disk full")
        missing = serials_of(after)[0] - len(serials_of(before))
        self.assertGreater(missing, 0)
        self.assertIn(lost.count - missing, range(5))  # Other threads may wait for a lock too.
        self.assertRegex(jvm.finish()[1], "(?s)pauses until there is room.*goes on in")


class OthersFiles(TestCase):
    def test_a_dump_does_not_replace_another_jvms_recording(self):
        theirs, ours = self.begin("start,lock=0,file=a.jfr"), self.begin("start,lock,file=b.jfr")
        for command in ("dump,file=a.jfr", "dump,last=1m,file=b.jfr", "stop,file=a.jfr"):
            self.assertIn("still writing", self.command(ours, command, "error"))
        self.wait_until(lambda: (self.dir / "a.jfr").stat().st_size > 6000)
        self.assertEqual(self.command(theirs, "stop"), f"ok: wrote {self.dir}/a.jfr")
        self.assert_unbroken([-1, *serials_of(self.read("a.jfr"))])

    def test_what_was_recorded_before_exec_stays_and_a_new_run_replaces_it(self):
        variables = {"LD_PRELOAD": str(AGENT), "JFRKIT_AGENT": "start,interval=1ms,file=x.jfr"}
        has_samples = "(($(LD_PRELOAD= stat -c %s x.jfr) > 6000))"
        spin = f"until {has_samples}; do for i in {{1..9999}}; do :; done; done"
        awk = "exec awk 'BEGIN { for (i = 0; i < 5e6; i++); }'"

        def threads_after(script):
            self.run_program("bash", "-c", script, env={**os.environ, **variables})
            samples = events_of(self.read("x.jfr", lossless=False), "jdk.ExecutionSample")
            return {sample.sampledThread.osName for sample in samples}

        self.assertEqual(threads_after(f"{spin}; {awk}"), {"bash", "awk"})
        printed = self.jfr("print", "--events", "jdk.ExecutionSample", "x.jfr")
        self.assertIn('sampledThread = "bash"', printed)
        self.assertIn('sampledThread = "awk"', printed)
        self.assertNotIn("awk", threads_after("true"))


if __name__ == "__main__":
    harness.main()
