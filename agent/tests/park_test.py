"""The agent shares Unsafe.park with other agents, here the one in rival.c."""

import shutil

import parks
from agent_harness import AGENT, agentpath, events_of

import harness


class Sharing(parks.TestCase):
    def test_a_rival_that_comes_and_goes_on_each_jdk(self):
        for release in (8, 11, 17, 21, 25):
            with self.subTest(release):
                self.launch(agentpath("start,lock=0,file=a.jfr"), jdk=harness.jdk(release))
                self.assertFalse(self.rival_sees("alone"))
                for way in ("replace", "chain"):
                    self.do("rival", way)
                    self.assertTrue(self.rival_sees(way))
                    self.do("rival", "restore")
                    self.assertFalse(self.rival_sees(f"after-{way}"))
                self.finish()
                expected = {"alone", "replace", "after-replace", "chain", "after-chain"}
                self.assertEqual(self.waiters(), expected)

    def test_a_rival_that_was_there_first_on_each_jdk(self):
        for release in (8, 11, 17, 21, 25):
            with self.subTest(release):
                self.launch(jdk=harness.jdk(release))
                self.do("rival", "replace")
                self.start()
                self.assertTrue(self.rival_sees("both"))
                self.do(AGENT, "stop")
                self.assertTrue(self.rival_sees("rival"))
                self.start("b.jfr")
                self.do("rival", "restore")
                self.assertFalse(self.rival_sees("ours"))
                self.finish()
                self.assertEqual((self.waiters(), self.waiters("b.jfr")), ({"both"}, {"ours"}))

    def test_a_rival_that_takes_our_hook_of_it_for_the_original_makes_no_loop(self):
        for way in ("chain", "listen"):
            with self.subTest(way):
                self.launch()
                self.do("rival", way)
                self.start()
                self.do("rival", way)
                self.assertTrue(self.rival_sees("both"))
                self.finish()
                self.assertEqual(self.waiters(), {"both"})

    def test_a_rival_can_come_and_go_any_number_of_times(self):
        self.launch()
        self.start()
        for _ in range(50):
            self.do("rival", "chain")
            self.do("rival", "restore")
        self.assertFalse(self.rival_sees("last"))
        self.finish()
        self.assertEqual(self.waiters(), {"last"})

    def test_two_copies_of_the_library_and_a_rival(self):
        copy = shutil.copy(AGENT, self.dir / "copy.so")
        self.launch()
        self.start()
        self.start("b.jfr", copy)
        self.assertFalse(self.rival_sees("two"))
        self.do("rival", "chain")
        self.assertTrue(self.rival_sees("three"))
        self.do(AGENT, "stop")
        self.do("rival", "restore")
        self.assertFalse(self.rival_sees("one"))
        self.finish()
        self.assertEqual(self.waiters(), {"two", "three"})
        self.assertEqual(self.waiters("b.jfr"), {"two", "three", "one"})

    def test_with_no_hook_left_the_rival_goes_on_and_the_loss_is_recorded(self):
        self.launch()
        self.start()
        self.do("rival", "crowd")
        self.assertTrue(self.rival_sees("lost"))
        self.do("rival", "restore")
        self.assertFalse(self.rival_sees("back"))
        self.finish()
        self.assertEqual(self.waiters(lossless=False), {"back"})
        (lost,) = events_of(self.read("a.jfr", lossless=False), "jfrkit.Lost")
        self.assertEqual(lost.reason, "another agent took Unsafe.park")

    def test_the_jvm_has_no_warning_for_the_hook(self):
        self.java_quietly(agentpath("start,lock,file=a.jfr"), "Parks")


if __name__ == "__main__":
    harness.main()
