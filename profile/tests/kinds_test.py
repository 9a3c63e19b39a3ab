"""The rules for each kind of profile, on chunks whose content is known exactly."""

from profiles import JdkChunk, ProfilerChunk, joined

import harness

MS = 10**6
TLAB, SAMPLED = "jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationSample"


class KindsTest(harness.TestCase):
    def convert(self, chunks, *options, status=0):
        self.write("in.jfr", joined(*chunks))
        result = self.jfr2flame("-o", "collapsed", *options, "in.jfr", "-", status=status)
        self.notes = result.err
        return harness.parse_collapsed(result.out)

    def test_the_jdks_period_follows_its_settings_from_chunk_to_chunk(self):
        chunks = [JdkChunk(0).sample("a"), JdkChunk(1).sample("b").setting("period", "9 ms")]
        self.assertEqual(
            self.convert(chunks, "--cpu", "--total"), {"App.a": 20 * MS, "App.b": 9 * MS}
        )
        self.assertEqual(len(self.convert(chunks, "--wall")), 2)
        self.assertIn("not wall time", self.notes)

    def test_a_profilers_settings_carry_on_from_its_first_chunk(self):
        first = ProfilerChunk(0).setting("event", "wall").setting("interval", "0").sample("a")
        chunks = [first, ProfilerChunk(1).sample("b", "SLEEPING")]
        self.assertEqual(
            self.convert(chunks, "--wall", "--total"), {"App.a": 50 * MS, "App.b": 50 * MS}
        )
        self.assertEqual(self.convert(chunks, "--state", "sleep"), {"App.b": 1})
        self.assertEqual(self.convert(chunks, "--cpu"), {})
        self.assertIn("--cpu: no samples; the input holds samples for --wall", self.notes)

    def test_an_empty_time_says_nothing_of_the_rest_of_the_input(self):
        self.assertEqual(self.convert([ProfilerChunk().sample("a")], "--from", "5h"), {})
        self.assertIn("in that time (the recording lasts 1.000 s); `jfrkit summary`", self.notes)

    def test_the_state_tells_cpu_from_wall_samples_and_batches_count_in_full(self):
        chunk = ProfilerChunk().setting("wall", "7000").sample("busy", "DEFAULT").sample("seen")
        chunk.add("profiler.WallClockSample", "idle", 0, 40)
        self.assertEqual(self.convert([chunk], "--cpu", "--total"), {"App.busy": 10 * MS})
        self.assertEqual(
            self.convert([chunk], "--wall", "--total"), {"App.idle": 280_000, "App.seen": 7000}
        )

    def test_the_same_allocations_are_not_counted_twice(self):
        chunk = JdkChunk()
        chunk.add(TLAB, "a", chunk.java_class("[I"), 4096).add(SAMPLED, "b", 0, 1)
        self.assertEqual(self.convert([chunk], "--alloc", "--total"), {"App.a;int[]_[i]": 4096})
        self.assertIn("leaves out 1 of jdk.ObjectAllocationSample", self.notes)
        self.assertEqual(self.convert([chunk], "--source", "ObjectAllocationSample"), {"App.b": 1})
        self.convert([chunk], "--cpu", "--source", "ObjectAllocationSample", status=2)

    def test_the_better_source_must_cover_nine_tenths_of_the_time(self):
        jdk = JdkChunk(0, 10).sample("jdk")
        for seconds, winner in ((9.5, "App.profiler"), (8.5, "App.jdk")):
            profiler = ProfilerChunk(0.25, seconds).sample("profiler", "DEFAULT")
            self.assertEqual(self.convert([jdk, profiler], "--cpu"), {winner: 1})

    def test_files_are_one_process_only_if_their_jvm_is(self):
        self.write("jdk.jfr", bytes(JdkChunk(0).jvm(7).sample("jdk")))
        for pid, expected in ((7, {"App.other"}), (8, {"App.other", "App.jdk"})):
            self.write("other.jfr", bytes(ProfilerChunk(0.01).jvm(pid).sample("other")))
            self.assertEqual(set(self.collapsed("--cpu", "jdk.jfr", "other.jfr")), expected)

    def test_an_old_threads_first_allocation_sample_has_no_bytes(self):
        first, second = JdkChunk(0), JdkChunk(1)
        first.add(SAMPLED, "later", 0, 5, ms=9).add(SAMPLED, "past", 0, 16 << 30, ms=1)
        first.event("jdk.ThreadStart", 0, first.thread("new", sum(b"new")))
        first.add(SAMPLED, "young", 0, 70, thread="new")
        second.add(SAMPLED, "later", 0, 6)
        totals = self.convert([first, second], "--alloc", "--total")
        self.assertEqual({s: n for s, n in totals.items() if n}, {"App.later": 11, "App.young": 70})
        self.assertIn(f"1 such, of {16 << 30} bytes", self.notes)
        self.assertEqual(self.convert([first, second], "--alloc")["App.past"], 1)
        self.assertEqual(
            self.convert([first], "--alloc", "--total", "--from", "5"), {"App.later": 5}
        )
        raw = self.convert([first], "--event", SAMPLED, "--weight", "weight")
        self.assertEqual(raw["App.past"], 16 << 30)

    def test_only_the_latest_snapshot_is_live(self):
        old = "jdk.OldObjectSample"
        first, second = JdkChunk(0).add(old, "gone", 1), JdkChunk(1).add(old, "also_gone", 2)
        second.add(old, "kept", 24, ms=5).add(old, "kept", 40, ms=5)
        self.assertEqual(self.convert([first, second], "--live", "--total"), {"App.kept": 64})
        self.assertIn("sampled bytes", self.notes)
        self.assertEqual(self.convert([first, second], "--live", "--to", "900"), {"App.gone": 1})

    def test_parking_on_a_condition_is_no_contention(self):
        chunk, locks = JdkChunk(), "java.util.concurrent.locks"
        for blocker in ("ReentrantLock$NonfairSync", "AbstractQueuedSynchronizer$ConditionObject"):
            chunk.add(
                "jdk.ThreadPark", "a", chunk.java_class(f"{locks}.{blocker}"), duration=250 * MS
            )
        stacks = self.convert([chunk], "--lock", "--total", "--simple")
        self.assertEqual(stacks, {"App.a;ReentrantLock$NonfairSync_[i]": 250 * MS})
        self.assertIn("leaves out 0.250 s", self.notes)

    def test_a_leak_is_what_no_later_free_matches(self):
        first, second = ProfilerChunk(0), ProfilerChunk(1)
        first.add("profiler.Free", "x", 16, ms=3).add("profiler.Malloc", "freed", 16, 1, ms=2)
        first.add("profiler.Malloc", "leaked", 16, 10, ms=4).add("profiler.Malloc", "slow", 32, 100)
        second.add("profiler.Free", "x", 32).add("profiler.Malloc", "recent", 48, 1000, ms=900)
        leak = ("--nativemem", "--leak", "--total")
        self.assertEqual(self.convert([first, second], *leak), {"App.leaked": 10})
        self.assertEqual(sum(self.convert([first, second], *leak, "--tail", "0").values()), 1010)
        self.assertEqual(
            sum(self.convert([first, second], "--nativemem", "--total").values()), 1111
        )

    def test_a_span_selects_its_threads_samples_in_earlier_chunks_too(self):
        first, second = ProfilerChunk(0), ProfilerChunk(1)
        first.sample("before", ms=100).sample("inside", ms=600).sample("other", ms=600, thread="b")
        second.event(
            "profiler.Span", 500 * MS, 700 * MS, second.thread("main", sum(b"main")), "GET"
        )
        for options in (("--latency", "700"), ("--tag", "GET")):
            self.assertEqual(self.convert([first, second], "--cpu", *options), {"App.inside": 1})
        for options in (("--latency", "701"), ("--tag", "PUT")):
            self.assertEqual(self.convert([first, second], "--cpu", *options), {})

    def test_the_jdks_method_trace_ends_in_the_traced_method(self):
        chunk = JdkChunk()
        method = chunk.constant("jdk.types.Method", chunk.java_class("App"), "traced", "()V")
        chunk.add("jdk.MethodTrace", "caller", method, duration=5)
        stacks = self.convert([chunk], "--trace", "--total", "--no-suffix")
        self.assertEqual(stacks, {"App.caller;App.traced": 5})

    def test_missing_and_truncated_stacks_keep_the_total_whole(self):
        chunk = JdkChunk().sample("a")
        for stack in (0, 999, chunk.constant("jdk.types.StackTrace", True, [(1, 1)])):
            chunk.event("jdk.ExecutionSample", 0, 1, stack, 1)
        stacks = self.convert([chunk], "--mark-truncated")
        self.assertEqual(stacks, {"App.a": 1, "[no stack]": 2, "[truncated];App.a": 1})
        self.assertIn("--cpu: 25% of the stacks are truncated", self.notes)
        self.assertIn("-XX:FlightRecorderOptions=stackdepth", self.notes)

    def test_a_thread_without_a_name_shows_its_id_once(self):
        chunk = ProfilerChunk().sample("a", thread="[tid=7]").sample("b", thread="main")
        stacks = self.convert([chunk], "--threads")
        self.assertEqual(set(stacks), {"[tid=7];App.a", "[main tid=2];App.b"})

    def test_what_the_agent_dropped_is_told(self):
        chunk = ProfilerChunk().sample("a", "DEFAULT")
        chunk.declare_event("jfrkit.Lost", "kind:java.lang.String", "count:long")
        for kind, count in (("cpu", 3), ("alloc", 4), ("cstack", 100)):
            chunk.event("jfrkit.Lost", 0, kind, count)
        self.convert([chunk], "--cpu")
        self.assertIn("had to drop 7 samples", self.notes)

    def test_events_of_a_type_without_stacks_count_too(self):
        chunk = JdkChunk()
        chunk.event("jdk.ThreadStart", 0, chunk.thread("new"))
        self.assertEqual(self.convert([chunk], "--event", "ThreadStart"), {"[no stack]": 1})

    def test_every_type_of_an_events_name_counts(self):
        chunk = JdkChunk()
        for loader in ("first", "second"):
            chunk.declare_event(loader)
            chunk.types[loader][2]["name"] = "acme.Twice"
            chunk.event(loader, 0)
        self.assertEqual(self.convert([chunk], "--event", "acme.Twice"), {"[no stack]": 2})

    def test_each_side_of_a_diff_has_its_own_share_of_truncated_stacks(self):
        for name, whole in (("base.jfr", 0), ("new.jfr", 3)):
            chunk = JdkChunk().sample("a")
            chunk.events *= whole
            cut = chunk.constant("jdk.types.StackTrace", True, [(1, 1)])
            chunk.event("jdk.ExecutionSample", 0, 1, cut, 1)
            self.write(name, bytes(chunk))
        notes = self.jfr2flame("--diff", "base.jfr", "new.jfr", "out.collapsed").err
        self.assertIn("100% of the stacks of BASE", notes)
        self.assertIn("25% of the stacks of NEW", notes)

    def test_an_unfit_weight_is_a_usage_error(self):
        chunks = [JdkChunk().sample("a")]
        self.convert(chunks, "--event", SAMPLED, "--weight", "wieght", status=2)
        self.assertIn("it has weight", self.notes)
        self.assertEqual(self.convert(chunks, "--event", "no.Such"), {})


if __name__ == "__main__":
    harness.main()
