"""The walker and the engines in a real JVM. CI runs this file on every supported JDK."""

import re
import shutil

import profiled
from profiled import AGENT, BUILT, having, signals_of, total

import harness

JAVA_TYPES = {"Interpreted", "JIT compiled", "Inlined", "C1 compiled"}
# The JVM leaves these out of a Throwable's stack.
HIDDEN = re.compile(r"\$\$Lambda|^java\.lang\.invoke\.")
QUIET = "-XX:CompileCommand=quiet"


def doctor(options):
    return f"-agentpath:{BUILT / 'libprofiled_doctor.so'}={options}"


def incomplete(events):
    return [event for event in events if event.names[0].startswith("[incomplete")]


def end_of(batch):
    return int(batch.startTime) + int(batch.timeSpan)


class JavaStacks(profiled.TestCase):
    def types_in_exact_stacks(self, *flags):
        flags = [*flags, "-Xbatch", QUIET, "-XX:CompileCommand=exclude,Exact::emit"]
        recording = self.profile_java("nativemem=1m", "Exact", flags=flags)
        by_size = {event.size: event for event in recording.mallocs}
        lines = recording.out.splitlines()
        self.assertEqual(len(lines), 37)
        types = set()
        for size, expected in map(str.split, lines):
            frames = [frame for frame in by_size[size].frames if frame.type in JAVA_TYPES]
            self.assertEqual([frame.name for frame in frames[-2:]], ["Exact.emit", "Native.churn"])
            shown = [f"{f.name}:{f.line}" for f in frames[:-2] if not HIDDEN.search(f.name)]
            self.assertEqual(";".join(shown), expected)
            types |= {frame.type for frame in frames if frame.name.startswith("Exact.")}
        return types

    def test_interpreted_frames_and_lines_are_the_jvms_own(self):
        self.assertEqual(self.types_in_exact_stacks("-Xint"), {"Interpreted"})

    def test_c1_frames_and_lines_are_the_jvms_own(self):
        types = self.types_in_exact_stacks("-XX:TieredStopAtLevel=1")
        self.assertEqual(types, {"Interpreted", "C1 compiled", "Inlined"})

    def test_c2_frames_and_lines_are_the_jvms_own(self):
        types = self.types_in_exact_stacks("-XX:-TieredCompilation")
        self.assertEqual(types, {"Interpreted", "JIT compiled", "Inlined"})

    def test_a_fourth_code_heap_and_a_later_release_change_no_stack(self):
        changes = ["release,27", "heaps,4"] if self.release > 8 else ["release,27"]
        flags = ["-XX:+SegmentedCodeCache"] if self.release > 8 else []
        types = self.types_in_exact_stacks(*flags, *map(doctor, changes))
        self.assertIn("JIT compiled", types)

    def test_a_return_from_the_interpreter_neither_adds_nor_loses_frames(self):
        flags = ["-Xbatch", QUIET, "-XX:CompileCommand=exclude,Ret::leaf"]
        for caller_flags in [[], ["-XX:CompileCommand=exclude,Ret::mid"]]:
            options = "event=cpu,interval=1ms"
            cpu = self.profile_java(options, "Ret", "1000", flags=flags + caller_flags).cpu
            main = signals_of(event for event in cpu if event.thread == "main")
            self.assertTrue(having(main, "Ret.main", "Ret.mid", "Ret.leaf"))
            self.assertEqual([e.names for e in having(main, "Ret.mid", "Ret.mid")], [])
            self.assertLessEqual(len(incomplete(main)), 3)  # The JVM's start has other causes.

    def test_the_launchers_stack_is_complete(self):
        wall = self.profile_java("wall=10ms", "Mixed").wall
        launcher = [event for event in wall if event.has("JLI_Launch")]
        self.assertTrue(launcher)
        self.assertEqual([event.names for event in incomplete(launcher)], [])

    def test_two_copies_both_get_whole_stacks(self):
        second = shutil.copy(AGENT, self.dir / "second.so")
        flags = [f"-agentpath:{second}=start,event=cpu,interval=1ms,file=second.jfr"]
        first = self.profile_java("event=cpu,interval=1ms", "Ret", "500", flags=flags)
        for recording in [first, self.read("second.jfr")]:
            self.assertEqual(having(recording.cpu, "[incomplete: fault handler replaced]"), [])
            self.assertGreater(len(having(recording.cpu, "Ret.main", "Native.runFor")), 250)

    def test_cpu_is_split_as_it_was_spent(self):
        flags = ["-Xbatch", QUIET, "-XX:CompileCommand=dontinline,Split::plain"]
        flags.append("-XX:CompileCommand=inline,Split::inlined")
        cpu = self.profile_java("event=cpu,interval=1ms", "Split", "800", flags=flags).cpu
        measured = [event for event in cpu if event.thread == "measured"]
        for caller, leaf, millis in [
            ("Split.callPlain", "Split.plain", 560),
            ("Split.callInlined", "Split.inlined", 160),
            ("Native.spinFor", "burn", 80),
        ]:
            phase = having(measured, caller)
            self.assert_cpu_ms(phase, millis)
            leaves = [event.names[-1] for event in signals_of(phase)]
            self.assertGreater(leaves.count(leaf), 0.85 * len(leaves) - 3, leaves)
            self.assertIn(leaf, leaves)
        inlined = {e.frames[-1].type for e in measured if e.names[-1] == "Split.inlined"}
        self.assertLessEqual(inlined, {"Inlined"})
        compiling = having(cpu, "CompileBroker::compiler_thread_loop")
        self.assertIn("C++", {frame.type for event in compiling for frame in event.frames})

    def test_vmx_interleaves_frames_and_a_c_leak_is_found(self):
        options = "event=cpu,interval=1ms,cstack=vmx,nativemem=16k,wall=10ms"
        recording = self.profile_java(options, "Mixed", "nap")
        path = ["JavaMain", "Mixed.main", "Native.callBack", "Java_Native_callBack", "Mixed.inner"]
        if not having(recording.cpu, "JavaMain"):  # A launcher without symbols.
            path.pop(0)
        self.assert_cpu_ms(having(recording.cpu, *path, "Java_Native_spinFor", "burn_for"), 150)

        leaks = having(recording.leaks(), "Mixed.leakInC")
        self.assertEqual(
            having(leaks, "Java_Native_leak", "forget_to_free"),
            having(leaks, "Native.leak", "Java_Native_leak"),
        )
        self.assert_near(total(having(leaks, "forget_to_free"), "size"), 800 * 20_000, 0.15)
        self.assertEqual(having(leaks, "Java_Native_churn"), [])
        self.assertTrue(having(recording.mallocs, "Java_Native_churn"))

        # The launcher renames the thread as the JVM ends, maybe before its last batch is written.
        main = [event for event in recording.wall if event.thread in ("main", "DestroyJavaVM")]
        for nap in ["Mixed.firstNap", "Mixed.secondNap"]:
            batches = having(main, "Mixed.main", nap)
            self.assertTrue(batches, nap)
            # A late tick stands for those that it missed, so they count from the sample before.
            began = min(int(event.startTime) for event in batches)
            since = max(end_of(event) for event in main if int(event.startTime) < began)
            ticks = (max(map(end_of, batches)) - since) / 10e6
            self.assertAlmostEqual(total(batches, "samples"), ticks, delta=4, msg=nap)
        running = having(recording.wall, "Mixed.inner", "burn")
        self.assertEqual({(e.state, e.thread) for e in running}, {("STATE_RUNNABLE", "main")})

    def test_vm_shows_native_frames_only_on_top_and_depth_is_kept(self):
        cpu = having(self.profile_java("event=cpu,interval=1ms", "Mixed").cpu, "burn")
        for event in cpu:
            native = [frame.name for frame in event.frames if frame.type not in JAVA_TYPES]
            self.assertEqual(event.names[0], "Mixed.main")
            self.assertEqual(native, ["Java_Native_spinFor", "burn_for", "burn"])
        self.assertTrue(having(cpu, "Native.callBack", "Mixed.inner"))

        cpu = self.profile_java("event=cpu,interval=1ms,cstack=no,jstackdepth=3", "Mixed").cpu
        self.assertEqual(having(cpu, "burn"), [])
        spinning = {(e.names[0], len(e.names)) for e in cpu if e.names[-1] == "Native.spinFor"}
        self.assertEqual(spinning, {("[truncated]", 4)})

    def test_stubs_are_named_and_a_virtual_thread_keeps_its_frames_over_a_yield(self):
        cpu = self.profile_java("event=cpu,interval=1ms", "Special", flags=["-Xbatch"]).cpu
        copying = [event for event in cpu if event.names[-1].startswith("jbyte_disjoint_array")]
        self.assertGreater(len(copying), 50)
        self.assertEqual(having(copying, "Special.main", "Special.copy"), copying)
        if self.release >= 21:
            before, after = (having(cpu, f"Special.{n}Yield", "burn") for n in ["before", "after"])
            whole = [event for event in after if event not in incomplete(after)]
            roots = {event.names[0] for event in before + whole}
            self.assertEqual(roots, {"jdk.internal.vm.Continuation.enter"})
            self.assertEqual({event.names.count("Special.afterYield") for event in whole}, {101})

    def test_contention_is_recorded_and_idle_waits_are_not(self):
        kind = "virtual" if self.release >= 21 else "platform"
        recording = self.profile_java("lock=50ms", "Contend", kind, flags=["-Xcheck:jni"])
        # JDK 8's launcher earns a warning of its own.
        self.assertEqual(re.sub(".*from CallStaticObjectMethod\n", "", recording.out), "")
        [enter] = [e for e in recording.of("jdk.JavaMonitorEnter") if "Gate" in e.monitorClass]
        self.assertEqual((enter.thread, enter.names[-1]), ("waiter", "Contend.enter"))
        parks = [event for event in recording.of("jdk.ThreadPark") if event.thread == "waiter"]
        self.assertEqual(
            [event.parkedClass.rsplit(".", 1)[1] for event in parks],
            ["ReentrantLock$NonfairSync", "Semaphore$NonfairSync"],
        )
        self.assert_near(int(parks[1].timeout), 3600e9, 0.01)
        for event in [enter, *parks]:
            self.assertGreater(int(event.duration), 90e6)

    def test_an_unknown_jvm_is_refused_and_runs_on(self):
        cases = [
            ([doctor("hide,_frame_size")], "lack CodeBlob::_frame_size"),
            ([doctor("shift,_name_index")], "disagree"),
        ]
        if self.release > 8:
            cases.append((["-XX:+SegmentedCodeCache", doctor("heaps,9")], "too many code heaps"))
        for flags, complaint in cases:
            result = self.java("event=cpu", "-version", flags=flags)
            self.assertRegex(result.err, rf"\Ajfrkit: cannot walk the stacks[^\n]*{complaint}")
            self.assertEqual(list(self.dir.iterdir()), [])


if __name__ == "__main__":
    harness.main()
