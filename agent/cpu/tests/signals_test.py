"""The agent beside a program that needs the same signals, quotas and stacks."""

import os

import neighbor
from neighbor import CPU
from profiled import having

import harness


class Signals(neighbor.TestCase):
    def test_a_later_handler_gets_only_its_own_signal(self):
        for call in ["sigaction", "signal"]:
            with self.subTest(call):
                recording = self.neighbor(f"{CPU},wall=5ms", "handler", call)
                self.assertEqual(recording.saw, {"calls": 1, "was_default": 1})
                self.assert_sampled_afterwards(recording)
                self.assertTrue(having(recording.wall, "afterwards"))

    def test_a_java_handler_gets_nothing_with_or_without_libjsig(self):
        for preload in ["", str(next(self.jdk.glob("**/libjsig.so")))]:
            with self.subTest(preload):
                result = self.java(CPU, "TakeSignal", env={**os.environ, "LD_PRELOAD": preload})
                self.assertEqual((result.out, result.err), ("calls=0\n", ""))
                self.assertGreater(len(having(self.read().cpu, "TakeSignal.afterwards")), 100)

    def test_a_first_call_through_libjsig_is_seen(self):
        libjsig = next(self.jdk.glob("**/libjsig.so"))
        recording = self.neighbor(CPU, "handler", "sigaction", beside=libjsig)
        self.assertEqual(recording.saw["calls"], 1)
        self.assert_sampled_afterwards(recording)

    def test_a_handler_that_passes_by_the_hooks_is_noticed(self):
        recording = self.neighbor(CPU, "unhooked_handler")
        self.assertEqual(recording.saw, {"calls": 0})
        self.assert_sampled_afterwards(recording)

    def test_with_no_signal_left_sampling_stops_and_says_so(self):
        said = r"\Ajfrkit: the program has taken SIGURG[^\n]*\n\Z"
        recording = self.neighbor(f"{CPU},wall=5ms", "all_handlers", err=said)
        self.assertEqual(recording.saw, {"calls": 0})
        self.assertGreater(self.lost(recording, "has taken the sampling signal"), 100)

    def test_a_program_that_waits_for_signals_gets_its_own_and_no_others(self):
        for way in ["sigwait one", "sigwait all", "signalfd one", "signalfd all"]:
            with self.subTest(way):
                recording = self.neighbor(CPU, "waiter", way)
                self.assertEqual(recording.saw, {"strays": 0, "arrived": 1})
                self.assert_sampled_afterwards(recording)

    def test_children_get_no_timer_and_leave_the_parents_alone(self):
        recording = self.neighbor(CPU, "fork_children")
        self.assertEqual(recording.saw["timers"], 0)
        self.assertGreater(recording.saw["parent_timers"], 0)
        self.assert_sampled_afterwards(recording)

    def test_a_pending_signal_does_not_kill_the_next_program(self):
        self.assertEqual(self.exec_with_pending(f"{CPU},wall=1ms"), "timers=0\n")


class Stacks(neighbor.TestCase):
    def test_a_new_threads_small_stack_gets_room_for_signals(self):
        self.assert_sampled_afterwards(self.neighbor(f"{CPU},wall=5ms", "small_stack", "new"))

    def test_other_small_stacks_are_not_signalled_and_are_counted(self):
        for stack in ["own", "old", "own old"]:
            with self.subTest(stack):
                options = f"{CPU},wall=5ms"
                recording = self.neighbor(options, "small_stack", stack, late="old" in stack)
                self.assertEqual(having(recording.cpu, "afterwards"), [])
                self.assertGreater(self.lost(recording, "could not be sampled"), 5)
                if stack == "own":  # An older thread's clock may be gone before it is read.
                    self.assertGreater(self.lost(recording, "stack is too small"), 100)

    def test_a_small_sigaltstack_is_not_walked_on(self):
        recording = self.neighbor(CPU, "alternate_stack", 1024)
        self.assertGreater(self.lost(recording, "sigaltstack"), 0)
        self.assert_sampled_afterwards(recording)

    def test_no_size_of_sigaltstack_is_overrun(self):
        for spare_bytes in range(2048, 16384, 2048):
            self.assertEqual(self.run_scenario(CPU, "alternate_stack", spare_bytes).err, "")


class Threads(neighbor.TestCase):
    def test_timers_leave_half_of_the_queued_signals_and_go_to_busy_threads(self):
        recording = self.neighbor(CPU, "many_timers", late=True)
        self.assertTrue(0 < recording.saw["timers"] <= recording.saw["limit"] / 2, recording.saw)
        self.assert_sampled_afterwards(recording)

    def test_an_older_thread_keeps_its_name_after_it_ends(self):
        wall = self.neighbor("wall=10ms", "old_thread", late=True).wall
        self.assertEqual({event.thread for event in having(wall, "nap")}, {"napper"})


if __name__ == "__main__":
    harness.main()
