"""The agent in a program that has no JVM: under LD_PRELOAD or, when it is sanitized, linked."""

import os
import shutil
import signal

import profiled
from profiled import BUILT, having, total

import harness

CPU = "event=cpu,interval=1ms,cstack=vmx"
SANITIZERS = os.environ.get("JFRKIT_SANITIZE", "")


class PlainC(profiled.TestCase):
    def preloaded(self, options, *command, **run_options):
        if not harness.SANITIZED:
            return super().preloaded(options, *command, **run_options)
        variables = {"JFRKIT_AGENT": f"start,file=out.jfr,{options}"}
        if command[1] == "crash":
            variables["ASAN_OPTIONS"] = variables["TSAN_OPTIONS"] = "handle_segv=0"
        # One leaks on purpose. A child of the other lacks the threads that hold the agent's memory.
        if command[1] in ["keep", "children"]:
            variables["ASAN_OPTIONS"] = "detect_leaks=0"
        return self.run_program(*command, env={**os.environ, **variables}, **run_options)

    def assert_cpu_ms(self, samples, expected):
        """A sanitizer slows the handler until it backs off, or delays signals and merges them."""
        if harness.SANITIZED:
            self.assertTrue(samples)
            self.assertLess(sum(profiled.weights_of(samples)[1:-2]), 3 * expected)
        else:
            super().assert_cpu_ms(samples, expected)

    def test_stacks_reach_the_start_without_frame_pointers(self):
        cpu = self.profile_c(CPU, "spin").cpu
        in_main = having(cpu, "_start", "main", "spin")
        self.assert_cpu_ms(having(in_main, "with_aligned_stack", "burn_for"), 100)
        if "thread" not in SANITIZERS:  # That blocks all signals while a handler runs.
            self.assert_cpu_ms(having(in_main, "raise", "on_user_signal", "burn_for"), 100)
        in_worker = having(cpu, "worker", "burn_for")
        self.assert_cpu_ms(in_worker, 200)
        self.assertEqual({event.thread for event in in_worker}, {"worker"})
        self.assertEqual({event.state for event in cpu}, {"STATE_DEFAULT"})
        self.assertEqual([event.names for event in in_worker if "[" in event.stackTrace], [])

    def test_cstack_fp_follows_frame_pointers(self):
        cpu = self.profile_c(
            "event=cpu,interval=1ms,cstack=fp", "spin", program="profiled_plain_fixed"
        ).cpu
        self.assert_cpu_ms(having(cpu, "main", "spin", "with_aligned_stack"), 100)

    def test_threads_that_end_at_once_are_sampled_and_named(self):
        recording = self.profile_c(CPU, "threads")
        cpu = having(recording.cpu, "worker")
        used_ms = sum(map(int, recording.out.split()))
        unsampled = having(recording.cpu, "[no stack: thread ended]")
        self.assert_near(len(cpu + unsampled), used_ms, 0.25)
        self.assertGreater(len(cpu), used_ms * (0.1 if harness.SANITIZED else 0.75))
        self.assertEqual({event.thread for event in cpu}, {"worker"})

    def test_wall_samples_do_not_interrupt_sleep_and_are_batched(self):
        for program in ["profiled_plain", "profiled_plain_fixed"]:
            with self.subTest(program):
                wall = self.profile_c("wall=10ms", "doze", program=program).wall
                asleep = [event for event in wall if event.state == "STATE_SLEEPING"]
                for call in ["poll", "epoll_wait", "nanosleep"]:
                    batches = having(asleep, "_start", "main", "doze", call)
                    # A sleep has several batches if the thread stirs, and a late tick fills none.
                    self.assertGreater(total(batches, "timeSpan"), 0, call)
                dozing = having(asleep, "doze")
                self.assertGreater(total(dozing, "samples"), 3 * len(dozing))

    def test_wall_samples_of_a_thread_that_blocks_the_signal_are_counted_as_lost(self):
        lost = self.profile_c("wall=10ms", "block").of("jfrkit.Lost")
        self.assertGreater(total([event for event in lost if event.kind == "wall"], "count"), 15)

    def test_each_allocation_function_is_seen_with_its_size(self):
        leaks = having(self.profile_c("nativemem=0", "keep").leaks(), "main", "keep_blocks")
        sizes = sorted(int(event.size) for event in leaks)
        in_strdup = [] if "address" in SANITIZERS else [25]  # That one's strdup calls no malloc.
        self.assertEqual(sizes, [*in_strdup, 1001, 1002, 1003, 1004, 1006, 1024])

    def test_sampled_bytes_are_unbiased_and_all_freed(self):
        recording = self.profile_c("nativemem=16k", "allocate", program="profiled_plain_fixed")
        for function in ["small_blocks", "large_blocks"]:
            self.assert_near(total(having(recording.mallocs, function), "size"), 64 << 20, 0.08)
        self.assertEqual(having(recording.leaks(), "allocate"), [])

    def test_children_leave_the_file_alone(self):
        result = self.preloaded(f"{CPU},wall,nativemem", BUILT / "profiled_plain", "children")
        self.assertEqual(result.err, "")
        own_file = f"out-{result.out.strip()}.jfr"
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), [own_file, "out.jfr"])
        parent = self.read()
        for function in ["before_children", "after_children"]:
            self.assert_cpu_ms(having(parent.cpu, "have_children", function, "burn_for"), 100)
        self.assertEqual(having(parent.events, "in_child"), [])
        self.assertTrue(having(self.read(own_file).cpu, "main", "in_child"))

    def test_a_library_loaded_late_and_deleted_is_unwound_and_named(self):
        plugin = shutil.copy(BUILT / "libprofiled_plugin.so", self.dir)
        recording = self.profile_c(f"{CPU},nativemem=0", "plugin", plugin)
        self.assert_cpu_ms(having(recording.cpu, "main", "plugin_work"), 200)
        self.assertEqual(total(having(recording.mallocs, "main", "plugin_work"), "size"), 1 << 16)

    def test_a_fault_in_the_walk_ends_the_stack_and_is_counted(self):
        recording = self.profile_c(CPU, "mislead")
        misled = having(recording.cpu, "with_false_unwind_rule")
        self.assertEqual({event.names[0] for event in misled}, {"[incomplete: unreadable memory]"})
        counts = [e for e in recording.of("jfrkit.Lost") if "unreadable memory" in e.reason]
        self.assertEqual(total(counts, "count"), len(misled))

    def test_the_programs_own_faults_reach_its_handler(self):
        self.assertTrue(having(self.profile_c(CPU, "faults").cpu, "handle_own_faults", "crash"))

    def test_a_crash_is_still_a_crash(self):
        self.preloaded(CPU, BUILT / "profiled_plain", "crash", status=-signal.SIGSEGV)

    def test_a_program_that_resets_all_signals_lives_and_is_sampled(self):
        cpu = self.profile_c(CPU, "reset").cpu
        self.assertGreater(len(having(cpu, "reset_signals", "burn_for")), 100)

    def test_a_wrong_option_gives_one_line_and_the_program_runs(self):
        result = self.preloaded("cstack=lbr", BUILT / "profiled_plain", "keep")
        self.assertRegex(result.err, r"\Ajfrkit: [^\n]*cstack[^\n]*\n\Z")


if __name__ == "__main__":
    harness.main()
