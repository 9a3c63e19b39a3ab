"""Real programs that take the agent's descriptors, disturb its file, or rename their threads."""

import os
import re
from collections import Counter

import agent_harness
from agent_harness import AGENT, ALLOCATION, agentpath, events_of

import harness


class Shell(agent_harness.TestCase):
    def bash(self, script):
        variables = {"LD_PRELOAD": str(AGENT), "JFRKIT_AGENT": "start,event=cpu,wall,file=x.jfr"}
        prologue = "unset LD_PRELOAD; spin() { for ((i = 0; i < 50000; i++)); do :; done; }\n"
        result = self.run_program("bash", "-c", prologue + script, env={**os.environ, **variables})
        self.assertEqual(result.err, "")
        self.assertTrue(events_of(self.read("x.jfr", lossless=False), "jdk.ExecutionSample"))
        return result.out

    def test_a_scripts_redirections_keep_what_it_writes(self):
        numbers = range(3, 10)
        self.bash("".join(f"exec {n}>{n}.txt; echo mine >&{n}\n" for n in numbers) + "spin")
        for number in numbers:
            self.assertEqual((self.dir / f"{number}.txt").read_text(), "mine\n")

    def test_a_subshell_has_no_descriptor_for_the_file(self):
        listing = self.bash("ls -l /proc/$$/fd; echo @; (ls -l /proc/$BASHPID/fd; :); spin")
        parent, child = listing.split("@")
        self.assertIn("x.jfr", parent)
        self.assertNotIn("x.jfr", child)


class DisturbedFile(agent_harness.TestCase):
    def test_the_recording_goes_on_in_a_valid_file_and_stop_says_what_it_lacks(self):
        jvm = self.obey(drips=True)
        for name, cause in [("a.jfr", "emptied"), ("b.jfr.gz", "removed or replaced")]:
            jfrkit = harness.BIN / "jfrkit"
            self.run_program(
                jfrkit, "record", "start", "--alloc", "4k", "--live", "-f", name, jvm.pid
            )
            jvm.ask("leak")
            self.run_program(jfrkit, "record", "dump", jvm.pid)
            if cause == "emptied":
                os.truncate(self.dir / name, 0)
            else:
                (self.dir / name).unlink()
            self.wait_until(lambda c=cause: f"was {c}; the rec" in jvm.errors.read_text())
            jvm.ask("leak")
            said = self.run_program(jfrkit, "record", "stop", jvm.pid, status=3).err
            self.assertRegex(said, rf"warning: the first [\d.]+ s are not in it, .* was {cause}")
            recording = self.read(name)
            self.assertTrue(events_of(recording, ALLOCATION))
            self.assertTrue(events_of(recording, "jdk.OldObjectSample"))
        self.assertIn("Obey.leak", self.jfr("print", "--events", ALLOCATION, "a.jfr"))


class RenamedThread(agent_harness.TestCase):
    def test_each_name_has_its_time_under_the_real_id(self):
        agent = agentpath("start,event=cpu,alloc=16k,file=a.jfr")
        self.assertNotIn("WARNING", self.java("-Xcheck:jni", agent, "Rename").out)
        printed = self.jfr("print", "--json", "--stack-depth", "0", "--events", "*Sample", "a.jfr")
        pattern = r'"osThreadId": (\d+),\s*"javaName": "(job-\d)"'
        threads = set(re.findall(pattern, printed))
        self.assertEqual(sorted(name for _, name in threads), ["job-1", "job-2"])
        (tid,) = {tid for tid, _ in threads}
        for kind in ("--cpu", "--alloc"):
            text = self.run_program(
                harness.BIN / "jfr2flame", kind, "--threads", "-o", "collapsed", "a.jfr", "-"
            ).out
            counts = Counter()
            for thread, method, count in re.findall(r"(?m)^(.*?);.*(first|second).* (\d+)$", text):
                counts[thread, method] += int(count)
            for name, method in [("job-1", "first"), ("job-2", "second")]:
                whole = sum(count for key, count in counts.items() if key[1] == method)
                self.assertGreater(counts[f"[{name} tid={tid}]", method], 0.7 * whole, counts)


if __name__ == "__main__":
    harness.main()
