"""Attaching prints no thread dump, and reaches new, young and confined JVMs."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

sys.path.insert(0, str(harness.ROOT / "agent/tests"))
import agent_harness
from agent_harness import AGENT, ALLOCATION, BUILT, Jvm, events_of, java_command

DISABLE, ENABLE = "-XX:+DisableAttachMechanism", "-XX:-DisableAttachMechanism"
NO_COUNTERS = "-XX:-UsePerfData"
LATER_JDK = str(BUILT / "liblater_jdk.so")


class TestCase(agent_harness.TestCase):
    def assert_undisturbed(self, jvm):
        """A thread dump would come on standard output, before the answer."""
        self.assertEqual(jvm.ask("are-you-there"), "done")
        output = jvm.process.communicate()[0]
        self.assertEqual((jvm.process.returncode, output), (0, ""))
        self.assertNotIn("jfrkit:", jvm.errors.read_text())

    def assert_records(self, jvm, *options):
        self.jfrkit("record", "start", *options, "--alloc", "64k", "-f", "a.jfr", jvm.pid)
        jvm.ask("leak")
        self.jfrkit("record", "stop", "-f", "copy,.jfr", jvm.pid)  # The comma has it staged.
        leaves = {event.leaf for event in events_of(self.read("copy,.jfr"), ALLOCATION)}
        self.assertIn("Obey.leak", leaves)
        self.assert_undisturbed(jvm)

    def assert_answers(self, jvm):
        self.assertEqual(self.jfrkit("record", "status", jvm.pid).out, "not recording\n")
        self.assert_undisturbed(jvm)


class Signals(TestCase):
    def test_a_jvm_that_forbids_attaching_is_not_signalled(self):
        self.write("my args", f'# {ENABLE}\n-p "a b"\n"{DISABLE}" # {ENABLE}\n'.encode())
        self.write("options", f"-Xss1m {DISABLE}\n".encode())
        self.write("flags", b"+DisableAttachMechanism\n")
        for flags, environment in (
            ([NO_COUNTERS, ENABLE, DISABLE], {}),
            ([NO_COUNTERS, "-Xrs", DISABLE], {}),
            ([NO_COUNTERS, "@my args"], {}),
            ([NO_COUNTERS, "-XX:VMOptionsFile=options"], {}),
            ([NO_COUNTERS, "-XX:Flags=flags"], {}),
            (["-XX:+PerfDisableSharedMem"], {"JAVA_TOOL_OPTIONS": f"-Da='b c' {DISABLE}"}),
            ([NO_COUNTERS], {"JDK_JAVA_OPTIONS": "'@my args'"}),
            ([NO_COUNTERS, ENABLE], {"_JAVA_OPTIONS": DISABLE}),
        ):
            with self.subTest(flags=flags, environment=environment):
                self.assert_refused(self.obey(*flags, env=os.environ | environment))

    def test_the_counters_tell_when_the_flags_cannot(self):
        for release in (8, 25):
            flags = self.write("flags", b"+DisableAttachMechanism\n")
            jvm = self.obey(f"-XX:Flags={flags}", jdk=harness.jdk(release))
            flags.unlink()
            self.assert_refused(jvm)

    def assert_refused(self, jvm):
        result = self.jfrkit("record", "-d", "1", "-f", "a.jfr", jvm.pid, status=1)
        self.assertIn(f"runs with {DISABLE}", result.err)
        self.assert_undisturbed(jvm)

    def test_a_flag_that_is_overridden_or_the_programs_own_does_not_count(self):
        environment = os.environ | {"JAVA_TOOL_OPTIONS": DISABLE}
        self.assert_answers(self.obey(NO_COUNTERS, ENABLE, env=environment))
        jvm = Jvm(self, java_command(NO_COUNTERS, "Obey", DISABLE))
        self.assertEqual(jvm.read(), "ready")
        self.assert_answers(jvm)

    def test_first_attaches_at_once_print_no_threads(self):
        environment = os.environ | {"LD_PRELOAD": str(BUILT / "libslow_listener.so")}
        for release in (8, 17, 25):
            jvm = self.obey(jdk=harness.jdk(release), env=environment)
            command = [harness.BIN / "jfrkit", "record", "status", str(jvm.pid)]
            clients = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
            self.assertEqual([each.communicate()[0] for each in clients], [b"not recording\n"] * 4)
            self.assert_undisturbed(jvm)
            self.assertEqual(jvm.errors.read_text().count("SIGQUIT"), 1)

    def test_a_listener_that_cannot_be_reached_is_not_signalled(self):
        jvm = self.obey()
        self.jfrkit("record", "status", jvm.pid)
        socket = Path(f"/tmp/.java_pid{jvm.pid}")
        socket.unlink()
        socket.touch()
        self.addCleanup(socket.unlink, missing_ok=True)
        self.assertIn("cannot connect", self.jfrkit("record", "status", jvm.pid, status=1).err)
        socket.unlink()  # As a cleaner of /tmp does. Then the JVM makes another.
        self.assert_answers(jvm)


class Starting(TestCase):
    def test_it_waits_for_the_live_phase(self):
        for release in (21, 25):
            for flags in ([], [NO_COUNTERS], [NO_COUNTERS, agent_harness.agentpath("")]):
                with self.subTest(release=release, flags=flags):
                    words = ["-Xshare:off", *flags, "Obey"]
                    jvm = Jvm(self, java_command(*words, jdk=harness.jdk(release)))
                    self.jfrkit("record", "start", "--alloc", "64k", "-f", "a.jfr", jvm.pid)
                    self.assertEqual(jvm.read(), "ready")
                    self.assert_undisturbed(jvm)
                    self.read("a.jfr")


class LaterJdks(TestCase):
    def test_threads_named_as_in_jdk_26(self):
        jvm = self.obey(NO_COUNTERS, env=os.environ | {"LD_PRELOAD": LATER_JDK})
        names = [path.read_text() for path in Path(f"/proc/{jvm.pid}/task").glob("*/comm")]
        self.assertIn("VM Peri..Thread\n", names)
        self.assert_records(jvm)

    def test_a_preloaded_agent_finds_a_jvm_with_such_names(self):
        environment = os.environ | {
            "LD_PRELOAD": f"{LATER_JDK} {AGENT}",
            "JFRKIT_AGENT": "start,wall=5ms,file=a.jfr",
        }
        jvm = self.obey(drips=True, env=environment)
        self.wait_until(lambda: b"parkNanos" in (self.dir / "a.jfr").read_bytes())
        self.assert_undisturbed(jvm)
        # Without the names, the agent would let 5 s go by.
        early = self.collapsed("--wall", "--to", "4900", "a.jfr")
        self.assertTrue(any("Obey.drip" in stack for stack in early))

    def test_another_temporary_directory(self):
        folder = tempfile.TemporaryDirectory(dir="/tmp")  # Short enough for a socket's name.
        self.addCleanup(folder.cleanup)
        flags = [NO_COUNTERS, "-XX:+IgnoreUnrecognizedVMOptions", f"-XX:AltTempDir={folder.name}"]
        environment = os.environ | {"LD_PRELOAD": LATER_JDK, "ALT_TEMP_DIR": folder.name}
        jvm = self.obey(*flags, env=environment)
        self.assert_records(jvm)
        self.assertEqual(os.listdir(folder.name), [f".java_pid{jvm.pid}"])
        self.assert_answers(self.obey(*flags))  # A JVM that ignores the flag.


class Containers(TestCase):
    def confined(self, script):
        """A JVM with mounts of its own. Its /tmp is noexec, and it does not see our library."""
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        unshare = [harness.tool("unshare"), *user, "--mount"]
        if self.run_program(*unshare, "true", status=None).returncode != 0:
            self.skipTest("this system allows no mount namespaces")
        shutil.copytree(BUILT / "agent-programs", self.dir / "classes")
        shutil.copy(AGENT, self.dir)
        mounts = (
            f"{script}; mount -t tmpfs none '{AGENT.parent}'; mount -t tmpfs -o noexec none /tmp"
        )
        java = [agent_harness.chosen_jdk() / "bin/java", "-cp", "/proc/self/cwd/classes", "Obey"]
        jvm = Jvm(self, [*unshare, "sh", "-ec", f'{mounts}; exec "$@"', "sh", *java])
        self.assertEqual(jvm.read(), "ready")
        return jvm

    def assert_records_inside(self, jvm, *options):
        self.jfrkit("record", *options, "-d", "0.1", "--alloc", "64k", "-f", "a.jfr", jvm.pid)
        self.read("a.jfr")
        self.assertEqual(self.jfrkit("record", "status", jvm.pid).out, "not recording\n")

    def test_a_noexec_tmp(self):
        jvm = self.confined("mount -t tmpfs none /var/tmp")
        self.assert_records_inside(jvm)
        self.assertEqual(os.listdir(f"/proc/{jvm.pid}/root/var/tmp"), [])
        self.assert_undisturbed(jvm)

    def test_the_agent_by_its_path_inside(self):
        jvm = self.confined("mount -t tmpfs none /var/tmp; cp libjfrkit-agent.so /var/tmp")
        self.assert_records_inside(jvm, "--agent", "/var/tmp/libjfrkit-agent.so")
        self.assert_undisturbed(jvm)


if __name__ == "__main__":
    harness.main()
