"""roots: who holds each survivor."""

import agent_harness
from agent_harness import snapshots_of

import harness

STATIC = 8


def path_of(sample):
    """From the sample up: "Holder.field", "Holder::static", "[index/size]" or a number left out."""
    steps, link = [], sample.object.referrer
    while link:
        holder = link.object
        if link.skip:
            steps.append(link.skip)
        elif link.array:
            steps.append(f"[{link.array.index}/{link.array.size}]")
        elif link.field.modifiers & STATIC:
            steps.append(f"{holder.description.removeprefix('Class Name: ')}::{link.field.name}")
        else:
            steps.append(f"{holder.type.name}.{link.field.name}")
        link = holder.referrer
    return steps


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
            105: ["Holders$Link.payload", *[link] * 98, 302, *[link] * 98, "Holders::chain"],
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
        only_soft, per_thread, local = arrays[106], arrays[110], arrays[111]
        self.assertEqual((path_of(only_soft), only_soft.root), ([], None))
        self.assertEqual(path_of(per_thread)[-1], "java/lang/Thread.threadLocals")
        self.assertEqual(per_thread.root.description, "Thread Name: holder")
        self.assertEqual(
            (path_of(local), local.root.type, local.root.description),
            ([], "Stack Variable", "Thread Name: holder"),
        )

    def test_paths_are_exact_and_never_weak_under_each_collector(self):
        for name, flags in agent_harness.COLLECTORS.items():
            with self.subTest(name):
                snapshot, arrays = self.search(*flags)
                self.assertFalse(snapshot.rootsCutShort)
                self.check_paths(arrays)
        printed = self.jfr("print", "--events", "OldObjectSample", "a.jfr")
        self.assertIn("slots : java.lang.Class Class Name: Holders", printed)

    def test_a_spent_budget_is_told_and_loses_no_sample(self):
        for budget in (",rootsmemory=1m", ",rootspause=1ms"):
            with self.subTest(budget):
                snapshot, arrays = self.search(options=budget, ballast=[300_000])
                self.assertTrue(snapshot.rootsCutShort)
                self.assertLessEqual(set(range(101, 113)), set(arrays))
                self.assertIsNone(arrays[112].root)

    def test_a_table_larger_than_the_budget_is_still_named(self):
        self.java_quietly("Hoard", "live=8k,roots,rootsmemory=4m,file=a.jfr")
        ((snapshot, samples),) = snapshots_of(self.read("a.jfr"))
        paths = [path_of(sample) for sample in samples if sample.object.type.name == "[C"]
        self.assertTrue(snapshot.rootsCutShort)
        self.assertEqual({path[-1] if path else None for path in paths}, {"Hoard::MAP", None})

    def test_the_end_of_a_long_list_is_found_within_the_budget(self):
        snapshot, arrays = self.search(options=",rootspause=60s", ballast=[100_000])
        self.assertFalse(snapshot.rootsCutShort)
        path = path_of(arrays[112])
        self.assertEqual((len(path), path[99], path[-1]), (199, 99_802, "Holders::ballast"))


if __name__ == "__main__":
    harness.main()
