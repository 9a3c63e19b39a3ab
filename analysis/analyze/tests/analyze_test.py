"""The command: gates, ranges, many JVMs, and cases that take exact or impossible recordings."""

import json
import shlex

from profiles import CLASS, TEXT, JdkChunk, joined
from synthetic import DURATION, SECOND, STACK, THREAD

import harness

PROBLEMS = harness.TESTDATA / "problems"
MS = 10**6
MIB = 1 << 20
SPAN, BYTES = "long@Timespan=TICKS", "long@DataAmount=BYTES"
PAIR = (f"key:{TEXT}", f"value:{TEXT}")
EVENTS = {
    "GarbageCollection": (
        *(DURATION, "gcId:int", f"name:{TEXT}", f"cause:{TEXT}"),
        *(f"sumOfPauses:{SPAN}", f"longestPause:{SPAN}"),
    ),
    "GCHeapSummary": ("gcId:int", f"when:{TEXT}", f"heapUsed:{BYTES}"),
    "GCHeapConfiguration": (f"maxSize:{BYTES}",),
    "JavaMonitorEnter": (DURATION, THREAD, STACK, f"monitorClass:{CLASS}"),
    "ThreadSleep": (DURATION, THREAD, STACK),
    "FileWrite": (DURATION, THREAD, STACK, f"path:{TEXT}"),
    "ContainerConfiguration": (f"memoryLimit:{BYTES}",),
    "ResidentSetSize": (f"size:{BYTES}",),
    "CPULoad": tuple(
        f"{name}:float@Percentage" for name in ("jvmUser", "jvmSystem", "machineTotal")
    ),
    "CPUInformation": ("hwThreads:int",),
    "DataLoss": (f"amount:{BYTES}",),
    "InitialEnvironmentVariable": PAIR,
    "InitialSystemProperty": PAIR,
}


class Jvm(JdkChunk):
    def __init__(self, seconds=10, second=0, pid=7, options="", arguments=""):
        super().__init__(second + pid - 7, seconds)  # Chunks that begin together are copies.
        for name, fields in EVENTS.items():
            self.declare_event(f"jdk.{name}", *fields)
        self.declare_event(
            "jdk.Information",
            *("jvmStartTime:long", "pid:long", f"jvmArguments:{TEXT}", f"javaArguments:{TEXT}"),
        )
        self.types["jdk.Unused"] = self.types.pop("jdk.JVMInformation")
        self.types["jdk.JVMInformation"] = self.types.pop("jdk.Information")
        self.put("JVMInformation", 1_700_000_000_000 + pid, pid, options, arguments)

    def put(self, event, *values, ms=0):
        self.event(f"jdk.{event}", self.at(ms), *values)
        return self

    def collections(self, times_ms, pause_ms, name="G1New", cause="G1 Evacuation Pause", left=MIB):
        for ms in times_ms:
            pause = pause_ms * MS
            self.put("GarbageCollection", pause, ms, name, cause, pause, pause, ms=ms)
            self.put("GCHeapSummary", ms, "After GC", left, ms=ms + pause_ms)
        return self

    def blocked(self, method="audit", monitor="a.Ledger", count=100):
        for ms in range(count):
            lock = self.java_class(monitor)
            self.add("jdk.JavaMonitorEnter", method, lock, ms=ms * 90, duration=200 * MS)
        return self

    def parked(self, *frames, blocker="java.util.concurrent.locks.AbstractQueuedSynchronizer$Node"):
        stack = self.stack(*(f"{frame}:1" for frame in ("jdk.internal.misc.Unsafe.park", *frames)))
        for ms in range(100):
            thread = self.thread(f"worker-{ms % 4}", ms % 4 + 1)
            self.put("ThreadPark", 300 * MS, thread, stack, self.java_class(blocker), ms=ms * 90)
        return self


class Analyze(harness.TestCase):
    def report(self, *chunks, options=()):
        names = [self.write(f"{at}.jfr", bytes(chunk)).name for at, chunk in enumerate(chunks)]
        report = json.loads(self.jfrkit("analyze", "--json", *options, *names).out)
        self.assertNotIn("failed", json.dumps(report["notEvaluated"]))
        return report

    def alarms(self, *chunks, **options):
        findings = self.report(*chunks, **options)["findings"]
        return [each for each in findings if each["severity"] != "info"]

    def rules(self, *chunks, **options):
        return [each["rule"] for each in self.alarms(*chunks, **options)]

    def test_a_finding_has_its_figures_and_its_place(self):
        report = self.report(Jvm().blocked())
        found = report["findings"][0]
        self.assertEqual(report["version"], 1)
        self.assertEqual(
            [found[key] for key in ("rule", "severity", "frame", "kind", "pid", "from", "command")],
            [
                *("lock.contention", "warning", "App.audit", "lock", 7, None),
                "jfr2flame --lock --total 0.jfr locks.html",
            ],
        )
        self.assertRegex(found["evidence"], r"^100 waits took 20\.0 s in 10\.0 s, which is 2\.0 ")

    def test_the_gate(self):
        self.write("warning.jfr", bytes(Jvm().blocked()))
        self.write("cut.jfr", joined(Jvm().blocked(), Jvm(second=10))[:-9])
        for severity, status in (("info", 4), ("warning", 4), ("critical", 0), ("grave", 2)):
            self.jfrkit("analyze", "--fail-on", severity, "warning.jfr", status=status)
        self.assertIn("lock.contention", self.jfrkit("analyze", "warning.jfr").out)
        self.jfrkit("analyze", "--fail-on", "warning", "cut.jfr", status=4)
        self.jfrkit("analyze", "--fail-on", "critical", "cut.jfr", status=3)

    def test_a_gate_with_no_data_does_not_pass(self):
        self.write("samples.jfr", bytes(JdkChunk().sample("work")))
        self.write("warning.jfr", bytes(Jvm().blocked()))
        for words in (["samples.jfr"], ["--from", "2031-01-01T00:00:00Z", "warning.jfr"]):
            result = self.jfrkit("analyze", "--fail-on", "warning", *words, status=1)
            self.assertIn("no rule", result.err)

    def test_no_event_is_data_only_if_the_event_was_on(self):
        def reasons(chunk):
            return {each["rule"]: each["reason"] for each in self.report(chunk)["notEvaluated"]}

        event = "jdk.JavaMonitorEnter"
        for chunk in (Jvm(), Jvm().setting("enabled", "false", event)):
            self.assertIn(f"{event}#enabled=true", reasons(chunk)["lock.contention"])
        self.assertNotIn("lock.contention", reasons(Jvm().setting("enabled", "true", event)))

    def test_a_bad_half_minute_shows_in_an_hour(self):
        hour = Jvm(3600).collections(range(0, 3_600_000, 10_000), 10)
        hour.collections(range(600_001, 625_000, 500), 200)
        (found,) = self.alarms(hour)
        self.assertEqual((found["rule"], found["severity"]), ("gc.pauses", "critical"))
        self.assertEqual((found["from"][11:19], found["to"][11:19]), ("22:23:20", "22:23:50"))
        self.assertIn("--from 2023-11-14T22:23:20", found["command"])
        self.assertEqual(self.rules(hour, options=["--from", "11m"]), [])

    def test_time_that_was_not_recorded_does_not_dilute_a_rate(self):
        def dump(second):
            chunk = Jvm(second=second).blocked().collections(range(0, 10_000, 500), 100)
            for ms in range(0, 10_000, 1000):
                chunk.add("jdk.FileWrite", "save", "/log", ms=ms, duration=500 * MS)
            return chunk

        def figures(*chunks, **options):
            return {each["rule"]: each["evidence"] for each in self.alarms(*chunks, **options)}

        alone = figures(dump(3600))
        self.assertEqual(sorted(alone), ["gc.pauses", "io.file", "lock.contention"])
        self.assertIn("20.0 s in 10.0 s, which is 2.0 ", alone["lock.contention"])
        for name, chunks in {
            "between": (Jvm(), dump(3600), Jvm(second=7200)),
            "in any order": (dump(3600), Jvm(), dump(0)),
            "in one file": (joined(Jvm(), dump(25)),),
            "in less than a window": (dump(0), dump(20)),
            "beside another JVM": (dump(0), Jvm(3600, pid=8)),
        }.items():
            with self.subTest(name):
                self.assertEqual(figures(*chunks), alone)
        self.assertEqual(figures(Jvm(), dump(3600), options=["--from", "30m"]), alone)
        (found,) = self.alarms(Jvm().blocked(), Jvm(second=10))
        self.assertIn("20.0 s in 20.0 s, which is 1.0 ", found["evidence"])

    def test_busy_callers_are_not_taken_for_an_executors_threads(self):
        def sleep(chunk, thread, *frames):
            stack = chunk.stack(*(f"{frame}:1" for frame in frames))
            chunk.put("ThreadSleep", 100 * MS, chunk.thread(*thread), stack)

        future = "java.util.concurrent.FutureTask"
        pool = "java.util.concurrent.ThreadPoolExecutor.runWorker"
        chunk = Jvm().parked(f"{future}.get", "App.report", pool, blocker=future)
        sleep(chunk, ("reports", 9), "App.render", f"{future}.run", pool)
        for number in range(10, 20):
            sleep(chunk, (f"worker-{number}", number), "App.reserve", pool)
        (found,) = self.alarms(chunk)
        self.assertEqual((found["rule"], found["frame"]), ("wait.executor", "App.report"))
        self.assertRegex(found["evidence"], "At most 1 other .* longest in App.render.$")
        for number in range(20, 23):
            sleep(chunk, (f"reports-{number}", number), "App.render", f"{future}.run", pool)
        self.assertEqual(self.rules(chunk), [])

    def test_a_cause_takes_its_effects_and_their_severity(self):
        full = Jvm().put("GCHeapConfiguration", 100 * MIB)
        full.collections(range(0, 9000, 1000), 600, "G1Full", "G1 Compaction Pause", 91 * MIB)
        (found,) = self.alarms(full)
        self.assertEqual((found["rule"], found["severity"]), ("memory.heap", "critical"))
        effects = sorted(each["rule"] for each in found["explains"])
        self.assertEqual(effects, ["gc.full", "gc.long-pause", "gc.pauses"])

    def test_separate_causes_are_ranked(self):
        both = Jvm().blocked().blocked("log", "a.Appender", 40).collections([0], 4000)
        found = [(each["rule"], each["frame"]) for each in self.alarms(both)]
        locks = [("lock.contention", "App.audit"), ("lock.contention", "App.log")]
        self.assertEqual(found, [("gc.long-pause", None), *locks])

    def test_jvms_are_judged_apart_and_reported_together(self):
        fleet = [Jvm(pid=pid).blocked(count=count) for pid, count in ((1, 50), (2, 90), (3, 1))]
        report = self.report(*fleet, Jvm(pid=4))
        found = report["findings"][0]
        self.assertEqual((found["pid"], found["jvmCount"]), (2, 2))
        self.assertIn(" 1.jfr ", found["command"])
        unevaluated = {each["rule"]: each["jvmCount"] for each in report["notEvaluated"]}
        self.assertEqual((unevaluated["lock.contention"], unevaluated["io.socket"]), (1, 4))
        self.assertEqual(self.rules(*(Jvm(pid=pid).blocked(count=10) for pid in range(1, 9))), [])

    def test_pools_are_told_from_idle_workers(self):
        concurrent = "java.util.concurrent"
        for lender in (
            "com.zaxxer.hikari.util.ConcurrentBag.borrow",
            "org.apache.commons.pool2.impl.GenericObjectPool.borrowObject",
            "com.alibaba.druid.pool.DruidDataSource.getConnectionInternal",
        ):
            (found,) = self.alarms(Jvm().parked(lender, "App.serve"))
            self.assertEqual((found["rule"], found["frame"]), ("wait.pool", lender))
        (found,) = self.alarms(Jvm().parked(f"{concurrent}.Semaphore.acquire", "App.serve"))
        self.assertEqual((found["rule"], found["frame"]), ("wait.pool", "App.serve"))
        for idle in (
            f"{concurrent}.ThreadPoolExecutor.getTask",
            f"{concurrent}.ScheduledThreadPoolExecutor$DelayedWorkQueue.take",
            f"{concurrent}.ForkJoinPool.awaitWork",
            "org.eclipse.jetty.util.thread.QueuedThreadPool.take",
        ):
            self.assertEqual(self.rules(Jvm().parked(idle)), [], idle)

    def test_a_full_machine_is_a_warning_only_if_threads_queue(self):
        def machine(threads):
            chunk = Jvm().put("CPUInformation", 2)
            for ms in range(0, 9000, 1000):
                chunk.put("CPULoad", 0.95, 0.02, 0.98, ms=ms)
                for number in range(threads):
                    chunk.sample("work", thread=f"worker-{number}", ms=ms)
            return chunk

        self.assertEqual(self.rules(machine(threads=2)), [])
        (found,) = self.alarms(machine(threads=8))
        self.assertIn("8 busy threads on 2 processors", found["evidence"])

    def test_a_container_too_small(self):
        def container(heap, resident):
            chunk = Jvm().put("ContainerConfiguration", 1000 * MIB)
            return chunk.put("GCHeapConfiguration", heap * MIB).put(
                "ResidentSetSize", resident * MIB
            )

        self.assertEqual(self.rules(container(1000, 100)), ["container.memory"])
        self.assertEqual(self.rules(container(700, 980)), ["container.memory"])
        self.assertEqual(self.rules(container(700, 800)), [])

    def test_a_poor_recording_says_so(self):
        self.assertEqual(self.rules(Jvm().put("DataLoss", 8192)), ["recording.data-loss"])
        profile = harness.unpacked(harness.TESTDATA / "async-profiler.jfr.gz")
        found = {each["rule"]: each for each in self.report(profile)["findings"]}
        self.assertIn("garbage collection", found["recording.poor"]["evidence"])

    def test_secrets(self):
        def variable(key, value):
            return Jvm().put("InitialEnvironmentVariable", key, value)

        secret = "hunter2x"
        for chunk in (
            variable("AWS_SECRET_ACCESS_KEY", secret),
            variable("PGPASSWORD", secret),
            variable("DATABASE_URL", f"postgres://app:{secret}@db/x"),
            variable(f"{secret}_TOKEN", secret),
            Jvm().put("InitialSystemProperty", "url", f"jdbc:h2:mem:x;password={secret}"),
            Jvm(options=f"-Xmx1g -Djavax.net.ssl.keyStorePassword={secret}"),
            Jvm(options=f'-javaagent:a.jar=port=1,apikey={secret} -Dquote="\\'),
            Jvm(arguments=f"App --password {secret}"),
            Jvm(arguments=f"App --db.password={secret}"),
            Jvm(arguments=f"App redis://:{secret}@cache"),
        ):
            report = self.report(chunk)
            self.assertEqual(report["findings"][0]["rule"], "secret.exposed")
            self.assertNotIn(secret, json.dumps(report))
        for chunk in (
            variable("PWD", "/srv"),
            variable("OLDPWD", "/srv"),
            variable("DB_PASSWORD", ""),
            variable("DB_PASSWORD", "[REDACTED]"),
            variable("DB_PASSWORD_FILE", "/run/secrets/db"),
            variable("GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json"),
            variable("MAX_TOKENS", "4096"),
            variable("PROXY", "http://proxy:3128/a@b"),
            Jvm(options="-Dcom.sun.management.jmxremote.password.file=x -Duse.token=true"),
        ):
            self.assertEqual(self.rules(chunk), [])

    def test_a_secret_in_a_path_is_withheld(self):
        chunk = Jvm().put("InitialEnvironmentVariable", "API_TOKEN", "hunter2x")
        chunk.add("jdk.FileWrite", "save", "/cache/hunter2x.bin", duration=5 * SECOND)
        report = self.report(chunk)
        self.assertEqual(report["findings"][0]["rule"], "io.file")
        self.assertNotIn("hunter2x", json.dumps(report))

    def test_names_stay_text(self):
        name = "-it's $(a) b.jfr"
        self.write(name, bytes(Jvm().blocked("\x1b[2J{input}\n", "a.'Lock")))
        text = self.jfrkit("analyze", "--", name).out
        self.assertIn("App.\\u001b[2J{input}\\n", text)
        command = next(line for line in text.splitlines() if line.startswith("   More"))
        self.assertIn(f"./{name}", shlex.split(command))

    def test_impossible_values_stop_no_other_rule(self):
        chunk = Jvm().blocked()
        for number in range(3):
            chunk.put("GarbageCollection", 1, number, "G1New", None, 2**63 - 2, -5)
        self.write("odd.jfr", bytes(chunk))
        self.assertIn("(lock.contention)", self.jfrkit("analyze", "odd.jfr").out)

    def test_collapsed_text_has_hot_methods_and_no_more(self):
        self.write("cpu.txt", b"a/Main.run;a/Hash.mix 90\na/Main.run 10\n")
        report = json.loads(self.jfrkit("analyze", "--json", "cpu.txt").out)
        self.assertEqual([each["frame"] for each in report["findings"]], ["a.Hash.mix"])
        self.assertEqual(len(report["notEvaluated"]), report["ruleCount"] - 1)
        self.jfrkit("analyze", "--fail-on", "warning", "cpu.txt", status=1)
        self.write("a.jfr", bytes(Jvm().blocked()))
        self.assertIn("left out", self.jfrkit("analyze", "cpu.txt", "a.jfr").err)

    def test_pipes_and_jobs_change_nothing(self):
        data = (harness.TESTDATA / "jdk17.jfr.gz").read_bytes()
        one, two = (self.jfrkit("analyze", "-j", jobs, "-", stdin=data) for jobs in (1, 3))
        self.assertEqual((one.out, one.err), (two.out, ""))
        self.assertIn("Not evaluated", one.out)


if __name__ == "__main__":
    harness.main()
