"""jfrkit leaks, on heaps whose history is known exactly and on real recordings."""

import json
from collections import Counter

from synthetic import SECOND, STACK, THREAD, Chunk

import harness

TEXT = "java.lang.String"
MB = 1 << 20
ALLOCATED = "allocationTime:long@Timestamp=TICKS"
LIST = ("static app.Store.ALL", "java.util.ArrayList.elementData", "[]")
CACHE = (
    "static app.Cache.ENTRIES",
    "java.util.HashMap.table",
    "[]",
    "java.util.HashMap$Node.value",
)
RECENT = ("static app.Cache.RECENT", *CACHE[1:])


class Snapshot(Chunk):
    """A chunk of the agent, or of the JDK, that runs from second `since` to its snapshot."""

    def __init__(self, second, since=0, agent=True, pid=42, cut_short=False, searched=False):
        super().__init__(since * SECOND, (second - since) * SECOND)
        self.time, self.agent = second * SECOND, agent
        self.declare("jdk.types.OldObjectField", f"name:{TEXT}", "modifiers:short")
        self.declare(
            "jdk.types.Reference",
            *("field:*jdk.types.OldObjectField", "object:*jdk.types.OldObject", "skip:int"),
        )
        self.declare(
            "jdk.types.OldObject",
            *("type:*java.lang.Class", f"description:{TEXT}", "referrer:*jdk.types.Reference"),
        )
        self.declare(
            "jdk.types.OldObjectGcRoot", f"description:{TEXT}", f"system:{TEXT}", f"type:{TEXT}"
        )
        self.declare_event(
            "jdk.OldObjectSample",
            *(THREAD, STACK, ALLOCATED, "objectSize:long", "object:*jdk.types.OldObject"),
            *("root:*jdk.types.OldObjectGcRoot", *["weight:long", "sampleId:long"] * agent),
        )
        self.declare_event("jdk.JVMInformation", "jvmStartTime:long", "pid:long")
        self.event("jdk.JVMInformation", self.start, 1000, pid)
        if agent:
            search = (f"searchEnd:{TEXT}", "searchTime:long@Timestamp=TICKS")
            self.declare_event("jfrkit.Snapshot", "rootsCutShort:boolean", *search)
            self.event("jfrkit.Snapshot", self.time, cut_short, "complete" * searched, self.time)

    def referrer(self, path):
        reference = 0
        for step in path:
            step, _, which = step.partition("#")  # Tells objects of one class apart.
            owner, _, field = step.removeprefix("static ").rpartition(".")
            static = step.startswith("static ")
            name = "java.lang.Class" if static else owner or "[Ljava.lang.Object;"
            about = f"Class Name: {owner}" if static else which or None
            holder = self.constant("jdk.types.OldObject", self.java_class(name), about, reference)
            field_id = self.constant("jdk.types.OldObjectField", field, 8 * static) if owner else 0
            reference = self.constant("jdk.types.Reference", field_id, holder, 0)
        return reference

    def add(self, site, seconds, path=None, weight=MB, referrer=None):
        """One byte[] from app.Main.SITE for each of the seconds at which one was allocated."""
        stack = site and self.stack(
            "java.util.Arrays.copyOf:3", "lib.Codec.read:5", f"app.Main.{site}:7", "app.Main.main:1"
        )
        referrer = referrer or self.referrer(path or ())
        held = self.constant("jdk.types.OldObject", self.java_class("[B"), None, referrer)
        root = ("Thread Name: worker", "Threads", "Stack Variable")
        root_id = referrer and self.constant("jdk.types.OldObjectGcRoot", *root)
        for second in seconds:
            ticks = int(second * SECOND) + len(site or "")
            values = (self.time, self.thread("worker"), stack or 0, ticks, 100, held, root_id)
            self.event("jdk.OldObjectSample", *values, *[weight, ticks] * self.agent)
        return self


def history(fill, seconds=(60, 120, 180, 240), **options):
    """A chunk for each snapshot, which fill(snapshot, second) fills."""
    chunks = []
    for since, second in zip((0, *seconds), seconds, strict=False):
        snapshot = Snapshot(second, since, **options)
        fill(snapshot, second)
        chunks.append(bytes(snapshot))
    return chunks


def service(snapshot, now):
    """A slow leak, a large cache filled at start-up, a cache that turns over, and work in progress.
    Roots are searched only at the end."""
    last = now == 240
    snapshot.add("leak", range(5, now, 10), last and LIST)
    snapshot.add("warmUp", [at / 10 for at in range(100)], last and CACHE)
    snapshot.add("recentlyUsed", range(now - 55, now, 5), last and RECENT)
    snapshot.add("work", [now - 1 + at / 100 for at in range(50 if last else 5)])


def application_frame(group):
    return next(frame["method"] for frame in group["stack"] if frame["application"])


class LeaksTest(harness.TestCase):
    def leaks(self, *chunks, options=()):
        files = [self.write(f"{at}.jfr", bytes(chunk)) for at, chunk in enumerate(chunks)]
        options = ("--json", "--top", 0, "--application", "app.*", *options)
        return json.loads(self.jfrkit("leaks", *options, *files).out)

    def verdicts(self, report):
        return [(application_frame(g).split(".")[-1], g["trend"]) for g in report["groups"]]

    def test_steady_growth_ranks_above_larger_caches_and_work_in_progress(self):
        report = self.leaks(b"".join(history(service)))
        self.assertEqual(
            self.verdicts(report),
            [
                ("leak", "growing"),
                ("warmUp", "stable"),
                ("recentlyUsed", "stable"),
                ("work", "recent"),
            ],
        )
        leak = report["groups"][0]
        self.assertEqual(leak["history"], [6 * MB, 12 * MB, 18 * MB, 24 * MB])
        self.assertEqual((leak["samples"], leak["estimatedBytes"]), (24, 24 * MB))
        self.assertEqual((leak["growthPerMinute"], leak["evidence"]), (6 * MB, "snapshots"))
        self.assertEqual([round(leak["ageSeconds"][end]) for end in ("min", "max")], [5, 235])

    def test_the_text_names_site_holder_and_application_frame(self):
        data = b"".join(history(service))
        text = self.jfrkit("leaks", "--top", 1, "--application", "app.*", "-", stdin=data).out
        self.assertEqual(
            text,
            "Verdict: growing. Fastest is static app.Store.ALL, by 6.0 MiB a minute\n"
            "JVM 42: 4 snapshots of jdk.OldObjectSample; the latest, at 2023-11-14T22:17:20Z, "
            "has 185 samples for an estimated 185.0 MiB\n"
            "4 groups of live objects, 1 growing; the first 1:\n\n"
            "1. static app.Store.ALL\n"
            "   Trend       growing by 6.0 MiB a minute\n"
            "   History     6.0 MiB, 12.0 MiB, 18.0 MiB, 24.0 MiB\n"
            "   Size        24.0 MiB estimated, from 24 samples\n"
            "   Age         5.00 s to 3 m 55 s, median 2 m 5 s\n"
            "   Contents    24.0 MiB of byte[] from lib.Codec.read:5\n"
            "   Held by     static app.Store.ALL -> ArrayList.elementData -> [n]\n"
            '   GC root     Stack Variable of thread "worker"\n'
            "   Allocated   java.util.Arrays.copyOf:3\n"
            "               lib.Codec.read:5\n"
            "               app.Main.leak:7  <-- application\n"
            "               app.Main.main:1\n",
        )

    def test_files_and_overlapping_dumps_of_one_jvm_count_each_object_once(self):
        chunks = history(service)
        whole = self.leaks(b"".join(chunks))
        dumps = [b"".join(chunks[:count]) for count in (2, 3, 4)]
        self.assertEqual(self.leaks(*chunks[::-1])["groups"], whole["groups"])
        self.assertEqual(self.leaks(*dumps), whole)
        self.assertEqual(self.leaks(*dumps, options=["--keep-duplicates"]), whole)

    def test_the_jvms_of_a_fleet_are_added_up(self):
        other = history(service, pid=43)
        other = [
            chunk[:32] + (int.from_bytes(chunk[32:40]) + 7).to_bytes(8) + chunk[40:]
            for chunk in other
        ]
        report = self.leaks(b"".join(history(service)), b"".join(other))
        self.assertEqual([process["pid"] for process in report["processes"]], [42, 43])
        leak = report["groups"][0]
        self.assertEqual((leak["processCount"], leak["samples"]), (2, 48))
        self.assertEqual(leak["growthPerMinute"], 12 * MB)

    def test_a_time_range_chooses_the_snapshots(self):
        data = b"".join(history(service))
        report = self.leaks(data, options=["--to", "3m"])
        self.assertEqual(report["groups"][0]["history"], [6 * MB, 12 * MB, 18 * MB])
        self.assertIn(
            "outside the time range", self.leaks(data, options=["--to", "1s"])["notes"][0]
        )

    def test_one_snapshot_is_judged_by_ages(self):
        snapshot = Snapshot(240, agent=False)
        service(snapshot, 240)
        report = self.leaks(snapshot)
        self.assertEqual(self.verdicts(report)[:2], [("leak", "growing"), ("warmUp", "stable")])
        leak = report["groups"][0]
        self.assertEqual((report["measure"], leak["evidence"]), ("samples", "ages"))
        self.assertEqual((leak["estimatedBytes"], leak["sampledBytes"]), (None, 2400))
        self.assertEqual(leak["growthPerMinute"], 6)

    def test_two_snapshots_need_a_rise_and_the_ages_to_agree(self):
        def fill(snapshot, now):
            snapshot.add("leak", range(5, now, 10))
            snapshot.add("turnsOver", range(now - 115, now, 5))
            snapshot.add("oneStep", [130.1, 130.2, 130.3] if now > 130 else [])

        report = self.leaks(*history(fill, (120, 240)))
        self.assertEqual(
            self.verdicts(report),
            [("leak", "growing"), ("turnsOver", "stable"), ("oneStep", "unknown")],
        )

    def test_garbage_that_piles_up_ranks_below_a_leak_that_is_held(self):
        def fill(snapshot, now):
            snapshot.add("leak", range(5, now, 10), LIST)
            snapshot.add("promoted", range(1, now, 2))

        report = self.leaks(*history(fill))
        self.assertEqual(self.verdicts(report), [("leak", "growing"), ("promoted", "growing")])

    def test_one_site_is_split_by_holder_but_not_by_place_in_a_collection(self):
        snapshot = Snapshot(240)
        for links in range(4):
            chained = (*CACHE[:3], *["java.util.HashMap$Node.next"] * links, CACHE[3])
            snapshot.add("read", [links], chained)
        snapshot.add("read", range(5, 240, 10), LIST)
        growing, filled = self.leaks(snapshot)["groups"]
        self.assertEqual((growing["trend"], growing["holder"]["path"][0]), ("growing", LIST[0]))
        self.assertEqual((filled["trend"], filled["samples"]), ("unknown", 4))
        self.assertEqual(
            filled["holder"]["text"],
            "static app.Cache.ENTRIES -> HashMap.table -> [n] -> HashMap$Node.value",
        )

    def test_the_holder_is_where_the_paths_fan_out_to_objects_of_one_class(self):
        snapshot = Snapshot(240)
        beans = ("static lib.Context.CURRENT", "lib.Context.beans", "[]")
        for bean in range(30):
            snapshot.add("start", [0], (*beans, f"app.Bean{bean}.buffer"))
        for at in range(5, 240, 10):
            session = (*beans, "lib.Manager.sessions", "[]", f"lib.Session.cart#{at}")
            snapshot.add("login", [at], session)
            for item in range(3):
                snapshot.add(
                    "buy", [at + item], (*session, "app.Cart.items", "[]", f"app.Item.image#{item}")
                )
        first = self.leaks(snapshot)["groups"][0]
        self.assertEqual((first["name"], first["kind"]), ("lib.Manager.sessions", "sessions"))
        self.assertEqual([part["samples"] for part in first["contents"]], [72, 24])
        self.assertEqual(first["holder"]["via"], list(beans[:2]) + ["[n]"])

    def test_well_known_holders_are_named(self):
        entry = "java.lang.ThreadLocal$ThreadLocalMap$Entry.value"
        for kind, name, path in (
            ("listeners", "static app.Bus.LISTENERS", ("static app.Bus.LISTENERS", *LIST[1:])),
            ("queue", "app.Pool.work", ("app.Pool.work", "java.util.ArrayDeque.elements", "[]")),
            (
                "ThreadLocal",
                "ThreadLocal with byte[]",
                ("java.lang.Thread.threadLocals", "[]", entry),
            ),
            (None, CACHE[0], (CACHE[0], "com.google.common.cache.LocalCache.segments", "[]")),
        ):
            with self.subTest(name):
                (group,) = self.leaks(Snapshot(10).add("read", [1], path))["groups"]
                self.assertEqual((group["kind"], group["name"]), (kind, name))

    def test_a_cache_that_has_filled_is_stable(self):
        def fill(snapshot, now):
            snapshot.add(
                "read", [*range(1, min(now, 150)), *[400] * (now > 400)], now == 480 and CACHE
            )

        report = self.leaks(*history(fill, range(60, 481, 60)))
        self.assertEqual(
            (report["verdict"], self.verdicts(report)), ("stable", [("read", "stable")])
        )

    def test_the_gate_never_passes_for_want_of_data(self):
        def steady(snapshot, _):
            snapshot.add("read", range(10), CACHE)

        for status, limit, chunks in (
            (4, "5m", history(service)),
            (0, "7m", history(service)),
            (0, "0", history(steady)),
            (1, "1g", history(steady, (60, 120))),
            (1, "1g", history(steady, agent=False)),
            (1, "1g", history(lambda *_: None)),
            (1, "1g", [harness.unpacked(harness.TESTDATA / "jdk25-killed.jfr.gz")]),
        ):
            with self.subTest(status=status, limit=limit):
                self.jfrkit(
                    "leaks", "--fail-above", limit, "-", stdin=b"".join(chunks), status=status
                )

    def test_a_few_samples_do_not_show_that_nothing_grows(self):
        def cache(count):
            return history(lambda snapshot, _: snapshot.add("read", range(count), CACHE))

        for count, verdict, status in ((6, "unknown", 1), (9, "unknown", 1), (10, "stable", 0)):
            with self.subTest(count):
                report = self.leaks(*cache(count))
                self.assertEqual(report["verdict"], verdict)
                self.assertEqual(self.verdicts(report), [("read", verdict)])
                data = b"".join(cache(count))
                text = self.jfrkit("leaks", "--fail-above", "1m", "-", stdin=data, status=status)
                self.assertEqual("unknown: too few samples to tell" in text.out, count < 10)
                self.assertEqual("sample more often" in text.err, count < 10)

    def test_a_small_group_beside_a_large_one_leaves_the_verdict_stable(self):
        def fill(snapshot, _):
            snapshot.add("read", range(20), CACHE).add("start", range(6), LIST)

        report = self.leaks(*history(fill))
        self.assertEqual(report["verdict"], "stable")
        self.assertEqual(self.verdicts(report), [("read", "stable"), ("start", "unknown")])

    def test_analyze_gives_the_same_verdict(self):
        def analyzed(chunks):
            report = json.loads(self.jfrkit("analyze", "--json", "-", stdin=b"".join(chunks)).out)
            found, unjudged = (
                any(each["rule"] == "memory.leak" for each in report[key])
                for key in ("findings", "notEvaluated")
            )
            return "growing" if found else "unknown" if unjudged else "stable"

        def steady(snapshot, _):
            snapshot.add("read", range(20), CACHE)

        def slow(snapshot, now):
            snapshot.add("read", range(20), CACHE).add("leak", range(50, now, 60), LIST)

        def garbage(snapshot, now):
            snapshot.add("read", range(20), CACHE).add("promoted", range(1, now, 2))

        for name, chunks, verdict in (
            ("a leak", history(service), "growing"),
            ("a leak of four samples", history(slow), "growing"),
            ("a cache", history(steady), "stable"),
            ("garbage that piles up", history(garbage, searched=True), "stable"),
            ("two snapshots", history(steady, (60, 120)), "unknown"),
        ):
            with self.subTest(name):
                self.assertEqual(self.leaks(*chunks)["verdict"], verdict)
                self.assertEqual(analyzed(chunks), verdict)

    def test_under_shenandoah_the_advice_is_the_agent(self):
        chunk = Chunk()
        chunk.declare_event("jdk.GCConfiguration", f"oldCollector:{TEXT}")
        chunk.event("jdk.GCConfiguration", 0, "Shenandoah")
        report = self.leaks(chunk)
        self.assertEqual((report["verdict"], report["explainedShare"]), ("unknown", None))
        self.assertIn("jfrkit record --existing", report["notes"][0])

    def test_a_run_of_links_is_one_step(self):
        snapshot = Snapshot(10).add("read", [1], (*["app.Node.next"] * 40, "app.Node.payload"))
        self.assertEqual(
            self.leaks(snapshot)["groups"][0]["holder"]["text"],
            'Stack Variable of thread "worker" -> app.Node.next (x40) -> app.Node.payload',
        )

    def test_holders_from_an_earlier_dump_carry_over(self):
        report = self.leaks(
            *history(lambda s, now: s.add("leak", range(5, now, 10), now == 120 and LIST))
        )
        (leak,) = report["groups"]
        self.assertEqual((leak["samples"], leak["holder"]["path"][0]), (24, LIST[0]))
        self.assertIn("earlier snapshot", " ".join(report["notes"]))

    def test_objects_that_died_are_not_reported(self):
        report = self.leaks(*history(lambda s, now: s.add("gone", [1, 2] if now < 240 else [])))
        self.assertEqual(report["groups"], [])
        self.assertIn("latest snapshot is empty", report["notes"][0])

    def test_hundreds_of_snapshots_are_thinned(self):
        def fill(snapshot, now):
            snapshot.add("leak", range(0, now, 100))

        (leak,) = self.leaks(b"".join(history(fill, range(2, 602, 2))))["groups"]
        self.assertEqual((len(leak["history"]), leak["history"][-1]), (256, 6 * MB))
        self.assertEqual(leak["trend"], "growing")

    def test_a_chain_that_runs_in_a_circle_ends(self):
        snapshot = Snapshot(10)
        holder = snapshot.constant("jdk.types.OldObject", snapshot.java_class("app.Ring"), None, 1)
        snapshot.add("read", [1], referrer=snapshot.constant("jdk.types.Reference", 0, holder, 0))
        self.assertIn("app.Ring", self.leaks(snapshot)["groups"][0]["holder"]["text"])
        self.assertIn("cut off", self.jfrkit("print", "0.jfr", status=3).err)

    def test_a_small_file_cannot_ask_for_endless_paths(self):
        snapshot = Snapshot(10).add("read", [1], ["app.A.b", "app.B.a"] * 125)
        snapshot.events += snapshot.events[-1:] * 20_000
        report = self.leaks(snapshot)
        self.assertEqual(report["samples"], 20_001)
        self.assertIn("past the limit", report["notes"][0])

    def test_what_is_missing_is_named_with_its_setting(self):
        for snapshot, advice in (
            (
                harness.unpacked(harness.TESTDATA / "jdk25-killed.jfr.gz"),
                "settings=profile,path-to-gc-roots=true",
            ),
            (Snapshot(10, agent=False).add(None, [1], LIST), "stackTrace=true"),
            (Snapshot(10, agent=False).add("read", [1]), "JFR.dump path-to-gc-roots=true"),
            (Snapshot(10).add("read", [1]), "option roots"),
            (Snapshot(10, cut_short=True).add("read", [1], LIST), "ran out of its time"),
        ):
            with self.subTest(advice):
                self.assertIn(advice, self.jfrkit("leaks", "-", stdin=bytes(snapshot)).err)

    def test_control_characters_are_escaped(self):
        snapshot = Snapshot(10).add("re\x1bad", [1], ("static a.B.c\nd",))
        text = self.jfrkit("leaks", "-", stdin=bytes(snapshot)).out
        self.assertIn("re\\u001bad", text)
        self.assertIn("static a.B.c\\nd", text)

    def test_datadogs_samples_are_weighted_and_each_chunk_is_a_snapshot(self):
        chunks = []
        for minute in range(3):
            chunk = Chunk(minute * 60 * SECOND, 60 * SECOND)
            fields = ("objectClass:*java.lang.Class", "age:long", "size:long", "weight:float")
            chunk.declare_event("datadog.HeapLiveObject", THREAD, STACK, *fields)
            for second in range(5, 60 * (minute + 1), 20):
                values = (chunk.thread("t"), chunk.stack("app.A.b:1"), chunk.java_class("[I"))
                chunk.event("datadog.HeapLiveObject", second * SECOND, *values, 1, 1000, 2.5)
            chunks.append(bytes(chunk))
        (group,) = self.leaks(b"".join(chunks))["groups"]
        self.assertEqual((group["class"], group["trend"]), ("int[]", "growing"))
        self.assertEqual(group["history"], [7500, 15000, 22500])

    def test_samples_without_weights_are_counted_not_called_no_bytes(self):
        chunk = Chunk()
        chunk.declare_event("datadog.HeapLiveObject", "objectClass:*java.lang.Class", "size:long")
        for ticks in range(2):
            chunk.event("datadog.HeapLiveObject", ticks, chunk.java_class("[I"), 1000)
        report = self.leaks(bytes(chunk))
        (group,) = report["groups"]
        self.assertEqual(report["measure"], "samples")
        self.assertEqual((group["estimatedBytes"], group["sampledBytes"]), (None, 2000))
        self.assertIn("ranked by samples", " ".join(report["notes"]))


class RealRecordingsTest(harness.TestCase):
    def first_group(self, name):
        path = harness.TESTDATA / f"{name}.jfr.gz"
        report = json.loads(self.jfrkit("leaks", "--json", path).out)
        self.assertEqual(report["samples"], sum(self.collapsed("--live", path).values()))
        group = report["groups"][0]
        self.assertEqual((group["class"], application_frame(group)), ("byte[]", "Sampler.leak"))
        return group

    def test_every_jdk_leads_to_the_static_list(self):
        for name in ("jdk11", "jdk17", "jdk25"):
            with self.subTest(name):
                holder = self.first_group(name)["holder"]["text"]
                self.assertEqual(holder, "static Sampler.LEAK -> ArrayList.elementData -> [n]")

    def test_async_profiler_gives_the_site_without_a_holder(self):
        self.assertIsNone(self.first_group("async-profiler")["holder"])


def by_class(stacks):
    totals = Counter()
    for stack, value in stacks.items():
        totals[stack.rpartition(";")[2]] += value
    return totals


class RetainedTest(harness.TestCase):
    def test_the_flame_graph_runs_from_the_root_to_the_class(self):
        recording = self.write("a.jfr", b"".join(history(service)))
        stacks = self.collapsed("--live", "--retained", "--total", "--no-suffix", recording)
        root = '[Stack Variable of thread "worker"]'
        self.assertEqual(
            stacks,
            {
                f"{root};static app.Store.ALL;ArrayList.elementData;[n];byte[]": 24 * MB,
                f"{root};static app.Cache.ENTRIES;HashMap.table;[n];HashMap$Node.value;byte[]": 100
                * MB,
                f"{root};static app.Cache.RECENT;HashMap.table;[n];HashMap$Node.value;byte[]": 11
                * MB,
                "[no path];byte[]": 50 * MB,
            },
        )

    def test_it_holds_as_much_as_the_live_profile(self):
        recording = harness.TESTDATA / "jdk25.jfr.gz"
        live = self.collapsed("--live", "--total", recording)
        retained = self.collapsed("--live", "--retained", "--total", recording)
        self.assertEqual(by_class(retained), by_class(live))


class OneSource(harness.TestCase):
    def test_live_and_leaks_prefer_the_same_source(self):
        jdk = Snapshot(60, agent=False)
        for _ in range(3):
            jdk.event("jdk.OldObjectSample", 59 * SECOND, jdk.thread("main"), 0, 0, 100, 0, 0)
        profiler = Chunk(SECOND, 59 * SECOND)
        fields = ("objectClass:*java.lang.Class", "allocationSize:long", ALLOCATED)
        profiler.declare_event("profiler.LiveObject", THREAD, STACK, *fields)
        profiler.declare_event("jdk.JVMInformation", "jvmStartTime:long", "pid:long")
        profiler.event("jdk.JVMInformation", 0, 1000, 42)
        site = (profiler.thread("main"), profiler.stack("App.leak:1"), profiler.java_class("[B"))
        for _ in range(5):
            profiler.event("profiler.LiveObject", SECOND, *site, 1000, SECOND)
        path = self.write("two.jfr", bytes(jdk) + bytes(profiler))
        self.assertEqual(self.collapsed("--live", "--no-suffix", path), {"App.leak;byte[]": 5})
        report = json.loads(self.jfrkit("leaks", "--json", path).out)
        self.assertEqual([(g["site"], g["samples"]) for g in report["groups"]], [("App.leak:1", 5)])


if __name__ == "__main__":
    harness.main()
