"""As signals_test.py, for what needs perf events or namespaces, which a kernel may refuse."""

import unittest

import neighbor
from neighbor import CPU, PERF
from profiled import BUILT, having

import harness


class PerfEvents(neighbor.TestCase):
    def setUp(self):
        super().setUp()
        result = self.preloaded(PERF, BUILT / "profiled_neighbor", "unblock")
        if "needs perf events" in result.err:
            raise unittest.SkipTest(result.err)

    def test_they_leave_half_of_the_free_descriptors_and_timers_take_over(self):
        for held in [4, 150]:
            with self.subTest(held):
                recording = self.neighbor(PERF, "many_descriptors", held, late=True)
                self.assertTrue(0 < recording.saw["perf_events"] <= (200 - held) / 2, recording.saw)
                self.assertGreater(self.lost(recording, "to spare file descriptors"), 50)
                self.assert_sampled_afterwards(recording)

    def test_those_that_the_program_closes_are_opened_again(self):
        recording = self.neighbor(PERF, "close_all")
        self.assertGreater(self.lost(recording, "that the program closed"), 0)
        self.assert_sampled_afterwards(recording)

    def test_they_move_to_another_signal(self):
        recording = self.neighbor(PERF, "handler", "sigaction")
        self.assertEqual(recording.saw["calls"], 1)
        self.assert_sampled_afterwards(recording)

    def test_a_child_keeps_none(self):
        recording = self.neighbor(PERF, "fork_children")
        self.assertEqual(recording.saw["timers"], 0)
        self.assert_sampled_afterwards(recording)

    def test_a_pending_signal_does_not_kill_the_next_program(self):
        self.assertEqual(self.exec_with_pending(PERF), "timers=0\n")


class PidNamespace(neighbor.TestCase):
    def test_threads_are_found_and_named_through_an_outer_proc(self):
        unshare = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
        if self.run_program(*unshare, "true", status=None).returncode != 0:
            raise unittest.SkipTest("no pid namespace can be made")
        recording = self.neighbor(f"{CPU},wall=10ms", "old_thread", late=True, prefix=unshare)
        self.assertGreater(len(having(recording.cpu, "old_thread")), 100)
        asleep = having(recording.wall, "nap")
        self.assertEqual({event.thread for event in asleep}, {"napper"})


if __name__ == "__main__":
    harness.main()
