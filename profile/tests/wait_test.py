"""Which waits count, and what they are called, on chunks whose content is known exactly."""

import json

from profiles import CLASS, TEXT, JdkChunk, ProfilerChunk, joined
from synthetic import DURATION, STACK, THREAD

import harness

MS = 10**6
CONCURRENT = "java.util.concurrent"
CONDITION = f"{CONCURRENT}.locks.AbstractQueuedSynchronizer$ConditionObject"
LOCK = f"{CONCURRENT}.locks.ReentrantLock$NonfairSync"
TAKE = f"{CONCURRENT}.LinkedBlockingQueue.take"
WORKER = f"{CONCURRENT}.ThreadPoolExecutor.runWorker"
GET_TASK = f"{CONCURRENT}.ThreadPoolExecutor.getTask"


class WaitChunk(JdkChunk):
    def __init__(self):
        super().__init__()
        lead = (DURATION, THREAD, STACK)
        self.declare_event("jdk.ThreadSleep", *lead)
        self.declare_event("jdk.JavaMonitorEnter", *lead, f"monitorClass:{CLASS}")
        self.declare_event("jdk.SocketRead", *lead, f"host:{TEXT}", f"address:{TEXT}", "port:int")
        self.declare_event("jdk.FileWrite", *lead, f"path:{TEXT}")

    def wait(self, event, ms, frames, *values):
        stack = self.stack(*(f"{frame}:1" for frame in frames))
        self.event(f"jdk.{event}", MS, ms * MS, self.thread("main"), stack, *values)
        return self

    def park(self, ms, *frames, on=CONDITION):
        return self.wait("ThreadPark", ms, frames, self.java_class(on))


class WaitTest(harness.TestCase):
    def convert(self, chunk, *options):
        self.write("in.jfr", bytes(chunk))
        result = self.jfr2flame("-o", "collapsed", *options, "in.jfr", "-")
        self.notes = result.err
        return harness.parse_collapsed(result.out)

    def test_the_cause_is_the_leaf_and_time_the_value(self):
        chunk, frames = WaitChunk(), ["App.work"]
        chunk.park(1, *frames, on=LOCK).wait("ThreadSleep", 2, frames)
        chunk.wait("JavaMonitorEnter", 3, frames, chunk.java_class("a.Cart"))
        chunk.wait("SocketRead", 4, frames, "db", "10.0.0.1", 5432)
        chunk.wait("SocketRead", 2, frames, "", "10.0.0.2", 50001)
        chunk.wait("SocketRead", 3, frames, "", "10.0.0.2", 50002)
        chunk.wait("FileWrite", 6, frames, "/logs/a.log").wait("FileWrite", 7, frames, None)
        causes = (
            *("park ReentrantLock$NonfairSync", "sleep", "monitor Cart", "socket read db:5432"),
            *("socket read 10.0.0.2", "file write /logs/a.log", "file write"),
        )
        self.assertEqual(
            self.convert(chunk, "--wait", "--simple"),
            {f"App.work;[{cause}]": ms * MS for ms, cause in enumerate(causes, 1)},
        )

    def test_recorders_both_count_unless_they_share_an_event_type(self):
        agent = ProfilerChunk(second=0.01)
        agent.declare_event(
            "jdk.JavaMonitorEnter", DURATION, THREAD, STACK, f"monitorClass:{CLASS}"
        )
        agent.add("jdk.JavaMonitorEnter", "work", agent.java_class("a.Cart"), duration=3 * MS)
        jdk = WaitChunk().wait("ThreadSleep", 2, ["App.work"])
        expected = {"App.work;[sleep]": 2 * MS, "App.work;[monitor Cart]": 3 * MS}
        self.assertEqual(self.convert(joined(jdk, agent), "--wait", "--simple"), expected)
        self.assertIn("conditions and futures are missing", self.notes)
        self.assertNotIn("the same work", self.notes)

        jdk.wait("JavaMonitorEnter", 3, ["App.work"], jdk.java_class("a.Cart"))
        self.assertEqual(self.convert(joined(jdk, agent), "--wait", "--simple"), expected)
        self.assertIn("the same work", self.notes)

    def test_the_stack_tells_an_idle_thread_from_one_that_is_held_up(self):
        for is_idle, frames, blocker in (
            (True, (TAKE, GET_TASK, WORKER), CONDITION),
            (True, (TAKE, GET_TASK, WORKER), LOCK),
            (True, (TAKE, "a.Consumer.run", "java.lang.Thread.run"), CONDITION),
            (True, (TAKE, "a.App.lambda$main$0", "a.App$$Lambda$1.run"), CONDITION),
            (True, (TAKE, "jdk.internal.Cleaner.loop"), CONDITION),
            (False, (TAKE, "a.Pool.borrow", "a.Handler.run", WORKER), CONDITION),
            (False, (TAKE, "a.Handler.run", WORKER), CONDITION),
            (False, (TAKE, "a.Pool.borrow", "a.Handler.run", "java.lang.Thread.run"), CONDITION),
            (False, ("a.Consumer.run", "java.lang.Thread.run"), LOCK),
        ):
            stacks = self.convert(WaitChunk().park(250, *frames, on=blocker), "--wait", "--simple")
            self.assertEqual(sum(stacks.values()), 0 if is_idle else 250 * MS, frames)
            self.assertEqual("0.250 s for which threads were idle" in self.notes, is_idle)

    def test_no_thread_is_idle_inside_a_span(self):
        chunk = WaitChunk().wait("ThreadSleep", 5, ["App.run"])
        chunk.declare_event("acme.Request", DURATION, THREAD)
        chunk.event("acme.Request", 0, 9 * MS, chunk.thread("main"))
        self.assertEqual(self.convert(chunk, "--wait"), {})
        self.assertEqual(
            self.convert(chunk, "--wait", "--span", "Request"), {"App.run;[sleep]": 5 * MS}
        )

    def test_the_note_on_locks_does_not_call_a_wait_for_a_connection_idle(self):
        chunk = WaitChunk().park(100, TAKE, GET_TASK).park(700, TAKE, "a.Pool.borrow", WORKER)
        self.convert(chunk, "--lock")
        self.assertRegex(
            self.notes, "0.700 s .* in a/Pool.borrow, and 0.100 s of idle waits; --wait"
        )

    def test_the_thresholds_are_told(self):
        chunk = WaitChunk().park(30, "App.work")
        for event in ("jdk.ThreadPark", "jdk.SocketRead"):
            chunk.setting("threshold", "20 ms", event)
        chunk.setting("threshold", "0 ms", "jdk.ThreadSleep")
        self.convert(chunk.setting("enabled", "false", "jdk.FileWrite"), "--wait")
        self.assertIn(
            ": those under 20 ms of jdk.ThreadPark, jdk.SocketRead; all of jdk.FileWrite\n",
            self.notes,
        )

    def test_one_event_serves_several_kinds_and_otlp_has_waits_on_request(self):
        self.write("in.jfr", bytes(WaitChunk().park(30, "App.work", on=LOCK)))
        for options, types in (
            ("", {"delay"}),
            (
                "--lock --wait --event ThreadPark --weight duration",
                {"delay", "wait_duration", "weight"},
            ),
        ):
            body = json.loads(
                self.jfr2flame(*options.split(), "-o", "otlp-json", "in.jfr", "-").out
            )
            strings = body["dictionary"]["stringTable"]
            totals = {
                strings[profile["sampleType"]["typeStrindex"]]: profile["samples"][0]["values"]
                for profile in body["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][::2]
            }
            self.assertEqual(totals, {name: [str(30 * MS)] for name in types})


if __name__ == "__main__":
    harness.main()
