"""Spans, labels and waits in what a real JVM records."""

from pathlib import Path

import harness


class RequestsTest(harness.TestCase):
    def test_each_wait_is_under_its_request_on_platform_and_virtual_threads(self):
        program = Path(__file__).with_name("Requests.java")
        self.run_program(harness.jdk(21) / "bin/java", program, "app.jfr")
        options = "--wait --span Request --span Step --by-label endpoint --by-label step"
        stacks = self.collapsed(*options.split(), "--simple", "--no-suffix", "app.jfr")
        self.assertFalse([stack for stack in stacks if "getTask" in stack])
        found = {
            (*frames[:2], [name for name in frames if "Requests." in name][-1], frames[-1])
            for frames in (stack.split(";") for stack in stacks if "Requests.serve" in stack)
            if frames[-1] == "[sleep]" or "Condition" in frames[-1]
        }
        park = "[park AbstractQueuedSynchronizer$ConditionObject]"
        self.assertEqual(
            found,
            {
                ("[endpoint=/search]", "[step=borrow]", "Requests.search", park),
                ("[endpoint=/search]", "[no step]", "Requests.search", "[sleep]"),
                ("[endpoint=/audit]", "[no step]", "Requests.audit", "[sleep]"),
                ("[endpoint=/order]", "[no step]", "Requests.order", "[sleep]"),
            },
        )


if __name__ == "__main__":
    harness.main()
