"""Drives programs/Parks.java."""

from itertools import pairwise

import agent_harness
from agent_harness import AGENT, BUILT, events_of, java_command


class TestCase(agent_harness.TestCase):
    def launch(self, *flags, jdk=None):
        rival = f"-agentpath:{BUILT / 'libagent_rival.so'}"
        # The JVM warns when the rival rebinds a method of the JDK's.
        is_old = agent_harness.release_of(jdk or agent_harness.chosen_jdk()) == 8
        words = [*([] if is_old else ["-Xlog:disable"]), rival, *flags, "Parks"]
        self.jvm = agent_harness.Jvm(self, java_command(*words, jdk=jdk))
        self.assertEqual(self.jvm.read(), "ready")

    def do(self, verb, rest):
        status, _, text = self.jvm.ask(f"{verb} {rest}").partition(": ")
        self.assertEqual(status, "ok", text)
        return text

    def start(self, name="a.jfr", library=AGENT):
        self.do(library, f"start,lock=0,file={name}")

    def rival_sees(self, thread):
        return int(self.do("wait", thread)) > 0

    def finish(self):
        status, errors = self.jvm.finish()
        self.assertEqual(status, 0, errors)

    def waiters(self, name="a.jfr", lossless=True):
        """The threads with a recorded wait, having checked that none was recorded twice."""
        events = events_of(self.read(name, lossless), "jdk.ThreadPark")
        parks = [event for event in events if "Semaphore" in str(event.parkedClass.name)]
        for one, after in pairwise(sorted(parks, key=lambda park: park.startTime)):
            self.assertLessEqual(one.startTime + one.duration, after.startTime)
        return {park.eventThread.javaName for park in parks}
