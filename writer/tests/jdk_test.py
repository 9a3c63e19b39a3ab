"""The JDK's own parser reads what the writer leaves: after a close, and after SIGKILL."""

import json
import signal
from collections import Counter

import harness


class JdkTest(harness.TestCase):
    version = None

    def events_after(self, ending, status=0):
        program = harness.BIN.parent / "tests/sample_recording"
        self.run_program(program, "out.jfr", ending, status=status)
        jfr = harness.jdk(self.version) / "bin/jfr"
        return json.loads(self.run_program(jfr, "print", "--json", "out.jfr").out)["recording"][
            "events"
        ]

    def test_a_killed_process_leaves_all_that_it_flushed(self):
        events = self.events_after("kill", status=-signal.SIGKILL)
        samples = Counter(
            (
                event["values"]["sampledThread"]["javaName"],
                event["values"]["stackTrace"]["frames"][0]["method"]["name"],
                event["values"]["stackTrace"]["frames"][0]["type"],
            )
            for event in events
            if event["type"] == "jdk.ExecutionSample"
        )
        self.assertEqual(samples, {(f"worker-{n}", f"work{n}", "Native"): 10 for n in range(3)})
        orders = [event["values"] for event in events if event["type"] == "shop.Order"]
        self.assertEqual([order["startTime"][17:21] for order in orders], ["20.6", "22.6"])
        self.assertEqual(orders[0]["duration"], "PT0.25S")
        self.assertEqual(orders[0]["place"], {"x": -3, "y": -4})
        self.assertEqual(orders[0]["share"], 0.25)

    def test_a_recording_without_events_is_valid(self):
        self.assertEqual(self.events_after("empty"), [])


if __name__ == "__main__":
    harness.main()
