"""roots: who holds each survivor."""

import agent_harness
from agent_harness import snapshots_of
from holders import path_of

import harness


class Roots(agent_harness.TestCase):
    def search(self, *flags, options="", ballast=()):
        """The dump's snapshot, and the program's arrays by their length."""
        command = f"live=0,oldobjects=20000,roots,file=a.jfr{options}"
        self.java_quietly(*flags, "Holders", command, *ballast)
        (snapshot, samples), _ = snapshots_of(self.read("a.jfr"))
        return snapshot, {s.arrayElements: s for s in samples if s.object.type.name == "[C"}

    def check_paths(self, arrays):
        link = "Holders$Link.next"
        expected = {
            101: ["Holders$Child.inherited", "Holders::child"],
            102: ["Holders$Child.own", "Holders::child"],
            103: ["Holders$Child::shared"],
            104: ["[7/9]", "Holders::slots"],
            105: ["Holders$Link.payload", *[link] * 3, 492, *[link] * 3, "Holders::chain"],
            107: ["Holders$Link.payload", *[link] * 4, "Holders::behindWeak"],
            108: ["Holders$Tagged.extra", "Holders::weak"],
            109: [
                "java/util/LinkedHashMap$Entry.value",
                "[150/512]",
                "java/util/LinkedHashMap.table",
                "Holders::cache",
            ],
        }
        for length, path in expected.items():
            self.assertEqual(path_of(arrays[length]), path)
            self.assertEqual(arrays[length].root.system, "Class Loader Data")
        only_soft, per_thread, local = arrays.get(106), arrays[110], arrays[111]
        if only_soft:  # Shenandoah's System.gc() clears soft references.
            self.assertEqual((path_of(only_soft), only_soft.root), ([], None))
        self.assertEqual(path_of(per_thread)[-1], "java/lang/Thread.threadLocals")
        entry = per_thread.object.referrer.object
        self.assertEqual(entry.description, "ThreadLocal: Holders.PER_THREAD")
        self.assertEqual(per_thread.root.description, "Thread Name: holder")
        self.assertEqual(
            (path_of(local), local.root.type, local.root.description),
            ([], "Stack Variable", "Thread Name: holder"),
        )

    def test_paths_are_exact_and_never_weak_under_each_collector(self):
        for name, flags in agent_harness.collectors().items():
            with self.subTest(name):
                snapshot, arrays = self.search(*flags)
                self.assertFalse(snapshot.rootsCutShort)
                self.check_paths(arrays)
        printed = self.jfr("print", "--events", "OldObjectSample", "a.jfr")
        self.assertIn("slots : java.lang.Class Class Name: Holders", printed)

    def test_a_spent_budget_is_told_and_loses_no_sample(self):
        snapshot, arrays = self.search(options=",rootspause=1ms", ballast=[300_000])
        self.assertEqual((snapshot.rootsCutShort, snapshot.searchEnd), (True, "pause budget"))
        self.assertLessEqual(set(range(101, 113)), set(arrays))
        self.assertIsNone(arrays[112].root)

    def test_a_table_larger_than_the_budget_is_still_named(self):
        self.java_quietly("Hoard", "live=8k,roots,rootsmemory=4m,file=a.jfr")
        ((snapshot, samples),) = snapshots_of(self.read("a.jfr"))
        paths = [path_of(sample) for sample in samples if sample.object.type.name == "[C"]
        self.assertEqual((snapshot.rootsCutShort, snapshot.searchEnd), (True, "memory budget"))
        self.assertEqual({path[-1] if path else None for path in paths}, {"Hoard::MAP", None})

    def test_the_end_of_a_long_list_is_found_within_the_budget(self):
        snapshot, arrays = self.search(options=",rootspause=60s", ballast=[100_000])
        self.assertFalse(snapshot.rootsCutShort)
        path = path_of(arrays[112])
        self.assertEqual((path[0], path[-1]), ("Holders$Link.payload", "Holders::ballast"))
        links = sum(step + 1 if isinstance(step, int) else 1 for step in path[1:-1])
        self.assertEqual(links, 99_999)


if __name__ == "__main__":
    harness.main()
