"""jfrkit record, against real JVMs and against processes that are none."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import harness

sys.path.insert(0, str(harness.ROOT / "agent/tests"))
import agent_harness
from agent_harness import ALLOCATION, agentpath, events_of, snapshots_of


class TestCase(agent_harness.TestCase):
    def record(self, *arguments, **options):
        return self.jfrkit("record", *arguments, **options)

    def begin(self, *arguments):
        """The command, once it has said that it is recording."""
        words = [str(word) for word in (harness.BIN / "jfrkit", "record", *arguments)]
        client = subprocess.Popen(words, cwd=self.dir, stderr=subprocess.PIPE, text=True)
        self.addCleanup(client.communicate)
        self.addCleanup(client.kill)
        self.assertIn("recording process", client.stderr.readline())
        return client

    def leaves(self, name):
        return {event.leaf for event in events_of(self.read(name), ALLOCATION)}


class Recording(TestCase):
    def test_it_records_for_a_time(self):
        jvm = self.obey(drips=True)
        result = self.record("-d", "0.3", "--alloc", "16k", "-f", "a-%p.jfr.gz", jvm.pid)
        self.assertIn(f"wrote {self.dir}/a-{jvm.pid}.jfr.gz", result.err)
        self.assertIn("Obey.drip", self.leaves(f"a-{jvm.pid}.jfr.gz"))

    def test_ctrl_c_stops_it_cleanly(self):
        jvm = self.obey()  # A dripping thread could be caught holding the leak, as a second root.
        client = self.begin("--roots", "--live-interval", "32k", "-f", "b.jfr", jvm.pid)
        jvm.ask("leak")
        client.send_signal(signal.SIGINT)
        self.assertEqual(client.wait(), 0)
        ((snapshot, samples),) = snapshots_of(self.read("b.jfr"))
        self.assertEqual(snapshot.reason, "stop")
        leaked = [sample for sample in samples if sample.eventThread.javaName == "leaker"]
        self.assertEqual({sample.root.system for sample in leaked}, {"Class Loader Data"})
        self.assertEqual(self.record("status", jvm.pid).out, "not recording\n")
        self.assertEqual(jvm.ask("are-you-there"), "done", "no thread dump")
        self.assertEqual(jvm.finish()[0], 0)

    def test_start_status_dump_and_stop_with_flame_graphs(self):
        jvm = self.obey("-Xrs")
        self.assertIn("not recording", self.record("stop", jvm.pid, status=1).err)
        self.record("start", "--alloc", "64k", "--live", "-f", "a.jfr", jvm.pid)
        self.assertIn(
            "already recording", self.record("start", "-e", "alloc", jvm.pid, status=1).err
        )
        status = self.record("status", jvm.pid).out
        self.assertIn(f"recording alloc=64k,live=64k to {self.dir}/a.jfr", status)
        jvm.ask("leak")
        self.record("dump", "-f", "so,far.jfr", jvm.pid)
        self.assertIn("Obey.leak", self.leaves("so,far.jfr"))
        self.record("stop", "-f", "a.html", jvm.pid)
        self.assertEqual(len(self.read("a.jfr")), 2)
        self.assertTrue(any("Obey.leak" in stack for stack in self.collapsed("--live", "a.html")))

    def test_the_jvms_exit_ends_the_recording(self):
        jvm = self.obey()
        client = self.begin("--alloc", "64k", "-f", "a.html", jvm.pid)
        jvm.ask("leak")
        jvm.finish()
        self.assertEqual(client.wait(), 0)
        self.assertIn("has ended", client.stderr.read())
        self.assertTrue(any("Obey.leak" in stack for stack in self.collapsed("--alloc", "a.html")))

    def test_it_talks_to_the_copy_that_the_jvm_was_launched_with(self):
        copy = self.write("libjfrkit-agent.so", agent_harness.AGENT.read_bytes())
        jvm = self.obey(f"-agentpath:{copy}=start,alloc,file=a.jfr")
        self.assertIn("recording alloc=512k", self.record("status", jvm.pid).out)
        other = self.record(
            "start", "--agent", agent_harness.AGENT, "--live", "-f", "b.jfr", jvm.pid, status=1
        )
        self.assertIn("another agent is using", other.err)
        self.assertIn(f"wrote {self.dir}/a.jfr", self.record("stop", jvm.pid).err)


class AsprofHabits(TestCase):
    def named_jvm(self, jar, *flags):
        """Other tests run JVMs too, so the name is this test's own."""
        with zipfile.ZipFile(self.dir / jar, "w") as archive:
            classes = agent_harness.BUILT / "agent-programs"
            archive.writestr("META-INF/MANIFEST.MF", f"Main-Class: Obey\nClass-Path: {classes}/\n")
        jvm = agent_harness.Jvm(
            self, agent_harness.java_command(*flags, "-jar", f"./{jar}", "drip")
        )
        self.assertEqual(jvm.read(), "ready")
        return jvm

    def test_a_name_finds_the_jvm_and_the_profile_is_printed(self):
        jar = f"{self.dir.name}.jar"
        first = self.named_jvm(jar)
        self.assertRegex(
            self.record("-d", "0.3", "-e", "alloc", "-i", "4k", jar).out, r"%.*long\[\]"
        )
        self.record("start", "--alloc", "4k", "--loop", "1h", "--maxage", "1d", "-f", "%n.jfr", jar)
        first.ask("leak")
        lines = self.record(
            "dump", "-o", "collapsed", "-t", "-I", "Obey.le*", "-X", "*drip", jar
        ).out
        self.assertRegex(lines, r"\A(\[leaker .*;Obey.leak;.* \d+\n)+\Z")
        self.assertIn("with the last", self.record("dump", "--last", "1h", "-f", "a.jfr", jar).err)
        self.assertIn("Obey.leak", self.leaves("a.jfr"))
        self.record("dump", "--last", "1h", "-f", "a.collapsed", jar)
        self.assertIn("Obey.leak", (self.dir / "a.collapsed").read_text())
        self.assertIn("Obey.drip", self.record("stop", "-o", "traces=3", jar).out)
        second = self.named_jvm(jar, "-XX:-UsePerfData")
        refusal = self.record("status", jar, status=2).err
        self.assertIn(f"{first.pid} {jar}", refusal)
        self.assertIn(f"{second.pid} {jar}", refusal)

    def test_what_we_lack_is_refused_by_name(self):
        for words, nearest in (
            (["--ttsp"], "--ttsp is not supported; --jfrsync"),
            (["-L", "debug"], "-L is not supported; --quiet"),
            (["--nativelock=1ms"], "--nativelock is not supported; --wall"),
            (["resume"], "resume is not supported; start"),
            (["-o", "tree"], "tree is not supported; -o html"),
        ):
            self.assertIn(nearest, self.record(*words, os.getpid(), status=2).err)


class Refusals(TestCase):
    def test_the_agents_errors_are_shown_and_the_jvm_runs_on(self):
        jvm = self.obey(agentpath(""))
        (self.dir / "folder.jfr").mkdir()
        before = set(Path("/tmp").glob("jfrkit-" + "[0-9a-f]" * 16))
        for arguments, status, message in (
            (["--alloc", "lots", "-f", "a.jfr"], 2, "alloc= takes a size"),
            (["--alloc", "1k", "-f", "folder.jfr"], 1, "Is a directory"),
            (["--alloc", "1k", "-f", "none/a.html"], 1, "No such file or directory"),
            (["--agent", __file__, "-f", "a.jfr"], 1, "did not run"),
        ):
            self.assertIn(message, self.record(*arguments, jvm.pid, status=status).err)
        # Those of other tests' commands go away by themselves.
        folders = set(Path("/tmp").glob("jfrkit-" + "[0-9a-f]" * 16)) - before
        self.wait_until(lambda: not any(folder.exists() for folder in folders))
        self.assertFalse(Path(f"/tmp/.attach_pid{jvm.pid}").exists())
        self.assertEqual(jvm.ask("are-you-there"), "done")
        self.assertNotIn("jfrkit:", jvm.finish()[1])

    def test_a_copy_does_not_replace_the_file_that_is_being_recorded(self):
        jvm = self.obey(agentpath("start,alloc,file=a.jfr"))
        self.record("status", jvm.pid)
        (self.dir / "so,far.jfr").symlink_to("a.jfr")  # The comma has the copy staged.
        before = (self.dir / "a.jfr").stat().st_ino
        result = self.record("dump", "-f", "so,far.jfr", jvm.pid, status=1)
        self.assertIn("still writing", result.err)
        self.assertEqual((self.dir / "a.jfr").stat().st_ino, before)
        self.record("stop", "-f", "so,far.jfr", jvm.pid)
        self.read("a.jfr")

    def test_a_process_that_is_no_jvm_gets_no_signal(self):
        script = (
            "import signal, sys; signal.signal(signal.SIGQUIT, lambda *_: print('signalled'));"
            "print('ready', flush=True); sys.stdin.read(); print('untouched')"
        )
        other = agent_harness.Jvm(self, [sys.executable, "-c", script])
        self.assertEqual(other.read(), "ready")
        self.assertIn("is not a JVM", self.record("-f", "a.jfr", other.pid, status=1).err)
        self.assertEqual(other.process.communicate()[0], "untouched\n")
        self.assertIn("no process", self.record("status", other.pid, status=1).err)

    def test_wrong_usage(self):
        pid = os.getpid()
        for arguments in (
            [],
            ["-o", "jfr", pid],
            ["stop", "--last", "1m", pid],
            ["start", "-o", "flat", pid],
            ["-f", "a.jfr", "NoSuchMainClass"],
            ["-f", "a.jfr", "0"],
            ["begin", pid],
            ["start,event=cpu", pid],
            ["stop", "--live", pid],
            ["status", "-f", "a.jfr", pid],
            ["start", "-f", "a.html", pid],
            ["-d", "0", "-f", "a.jfr", pid],
            ["--alloc", "1k,stop", "-f", "a.jfr", pid],
        ):
            with self.subTest(arguments):
                self.record(*arguments, status=2)


if __name__ == "__main__":
    harness.main()
