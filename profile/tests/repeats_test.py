"""Stacks and events that repeat earlier ones take short cuts, which must change no number."""

import json
import random
from collections import Counter

from profiles import JdkChunk
from synthetic import EPOCH_NS, SECOND, parse_field

import harness

MS = 10**6
TLAB = "jdk.ObjectAllocationInNewTLAB"


def kindred_stacks(choose, count, lines):
    """Root first. Each leaves an earlier one at some depth, or stops short on it."""
    stacks = [[("main", 1)]]
    for _ in range(count):
        base = choose.choice(stacks)
        kept = base[: choose.randint(len(base) // 2, len(base) + 5)]
        added = choose.choice([0, 1, 13, 40]) if kept else 30
        more = [(f"m{choose.randrange(200)}", choose.choice(lines)) for _ in range(added)]
        stacks.append(kept + more)
    return stacks


class RepeatsTest(harness.TestCase):
    def collapsed(self, *options):
        usual = ("--alloc", "-o", "collapsed", "--no-suffix", "--mark-truncated")
        result = self.jfr2flame(*usual, *options, "in.jfr", "-")
        return dict(harness.parse_collapsed(result.out))

    def check_stacks(self, chunk, lines, *after_frames):
        choose = random.Random(1)
        plain, with_lines = Counter(), Counter()
        owner, thread = chunk.java_class("A"), chunk.thread("main")
        for stack in kindred_stacks(choose, 3000, lines):
            is_cut = choose.random() < 0.3
            frames = [
                (chunk.constant("jdk.types.Method", owner, name, "()V"), line)
                for name, line in reversed(stack)
            ]
            trace = chunk.constant("jdk.types.StackTrace", is_cut, frames, *after_frames)
            chunk.event(TLAB, 0, thread, trace, owner, 8)
            root = "[truncated];" if is_cut else ""
            plain[root + "".join(f"A.{name};" for name, _ in stack) + "A"] += 1
            placed = (f"A.{name}:{line};" if line > 0 else f"A.{name};" for name, line in stack)
            with_lines[root + "".join(placed) + "A"] += 1
        self.write("in.jfr", bytes(chunk))
        for jobs in ("1", "3"):
            self.assertEqual(self.collapsed("--jobs", jobs), plain)
            self.assertEqual(self.collapsed("--jobs", jobs, "--lines"), with_lines)

    def test_stacks_with_common_roots(self):
        self.check_stacks(JdkChunk(), [3, 200, 70_000])

    def test_the_same_where_a_varint_has_nine_bytes(self):
        chunk = JdkChunk()
        chunk.types["jdk.types.StackFrame"][1][1] = parse_field("lineNumber:long")
        self.check_stacks(chunk, [3, 200, -1])

    def test_the_same_where_a_trace_goes_on_after_its_frames(self):
        chunk = JdkChunk()
        chunk.types["jdk.types.StackTrace"][1].append(parse_field("note:java.lang.String"))
        self.check_stacks(chunk, [3, 200], "x" * 300)

    def write_events(self):
        """Three kinds in turn, 1 ms apart; every other one is a nanosecond early."""
        chunk = JdkChunk(0, 10)
        events = [(at * MS - at % 2, f"m{at % 3}", 100 + at) for at in range(9000)]
        owner, thread = chunk.java_class("A"), chunk.thread("main")
        for time, name, size in events[4000:] + events[:4000]:
            chunk.event(TLAB, time, thread, chunk.stack(f"A.{name}:1"), owner, size)
        self.write("in.jfr", bytes(chunk))
        return events

    def test_a_range_cuts_a_run_of_like_events_to_the_nanosecond(self):
        events = self.write_events()
        for start, end in ((1000, 5000), (1001, 5001), (3999, 4001), (8000, 9500)):
            expected = Counter()
            for time, name, size in events:
                if start * MS <= time <= end * MS:
                    expected[f"A.{name};A"] += size
            bounds = ("--from", f"{start}ms", "--to", f"{end}ms")
            self.assertEqual(self.collapsed("--total", *bounds), expected)

    def test_like_events_keep_their_own_times_and_values(self):
        events = self.write_events()
        options = ("--alloc", "--timestamps", "--from", "1001ms", "-o", "otlp-json")
        body = json.loads(self.jfr2flame(*options, "in.jfr", "-").out)
        samples = body["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]["samples"]
        found = [
            sorted(zip(map(int, s["timestampsUnixNano"]), map(int, s["values"]), strict=True))
            for s in samples
        ]
        late = [event for event in events if event[0] >= SECOND + MS]
        expected = [
            [(EPOCH_NS + time, size) for time, name, size in late if name == f"m{kind}"]
            for kind in range(3)
        ]
        self.assertEqual(sorted(found), sorted(expected))


if __name__ == "__main__":
    harness.main()
