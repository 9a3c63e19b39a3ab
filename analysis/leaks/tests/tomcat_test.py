"""Real leaks in Debian's Tomcat, on loopback: the first group must name the holder and its bytes.

With $JFRKIT_KEEP_RECORDINGS, the recordings are copied to that folder.
"""

import http.client
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import harness

JARS = "/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/tomcat-juli.jar"
SOURCES = Path(__file__).resolve().parent / "tomcat"
AGENT = harness.LIB / "libjfrkit-agent.so"
REQUEST_BYTES, REQUESTS, ROUNDS = 32 << 10, 150, 5
SESSIONS = "org.apache.catalina.session.StandardManager.sessions"


class TomcatTest(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        if not Path("/usr/share/tomcat10/lib/catalina.jar").exists():
            raise unittest.SkipTest("needs the package tomcat10-common")
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, folder in (("Server", "."), ("Shop", "shop/WEB-INF/classes")):
            javac = [harness.jdk() / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-cp", JARS]
            subprocess.run([*javac, "-d", cls.built / folder, SOURCES / f"{name}.java"], check=True)

    def start(self, *flags, from_start=True):
        """On JDK 25: earlier samplers favour some sizes of object by a quarter (JDK-8356372)."""
        options = f"start,live=16k,roots,snapshot=300ms,file={self.dir}/a.jfr"
        command = [
            harness.jdk(25) / "bin/java",
            "-Xmx256m",
            "-XX:+UseG1GC",
            "-XX:TieredStopAtLevel=1",
        ]
        command += [*flags, *[f"-agentpath:{AGENT}={options}"] * from_start]
        command += ["-cp", f"{self.built}:{JARS}", "Server", self.built / "shop"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.jvm = self.enterContext(subprocess.Popen(command, cwd=self.dir, text=True, **pipes))
        self.addCleanup(self.jvm.kill)
        self.client = http.client.HTTPConnection("127.0.0.1", int(self.jvm.stdout.readline()))
        self.addCleanup(self.client.close)

    def tell(self, line):
        print(line, file=self.jvm.stdin, flush=True)
        self.assertEqual(self.jvm.stdout.readline(), "done\n")

    def request(self, *paths):
        for path in paths * REQUESTS:
            self.client.request("GET", f"/{path}")
            response = self.client.getresponse()
            response.read()
            if response.status != 200:
                raise ConnectionError(response.status)

    def await_snapshot(self):
        def count():
            return (self.dir / "a.jfr").read_bytes().count(b"periodic")

        before, deadline = count(), time.monotonic() + 60
        while count() == before:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def load(self, *paths, then="gc", recorded=True):
        for _ in range(ROUNDS):
            self.request(*paths)
            self.tell(then)
            if recorded:
                self.await_snapshot()

    def attach_late(self, *paths, then="gc"):
        self.start(from_start=False)
        self.load(*paths, then=then, recorded=False)
        options = ["--existing", "--live-interval", "32k", "--snapshot", "300ms"]
        self.jfrkit("record", "start", *options, "--agent", AGENT, "-f", "a.jfr", self.jvm.pid)
        self.load(*paths, then=then)

    def report(self, stop=True):
        if stop:
            self.jfrkit("record", "stop", "--agent", AGENT, self.jvm.pid)
        if folder := os.environ.get("JFRKIT_KEEP_RECORDINGS"):
            shutil.copy(self.dir / "a.jfr", f"{folder}/{self.id().split('.test_')[-1]}.jfr")
        return json.loads(self.jfrkit("leaks", "--json", "a.jfr").out)

    def check(self, group, kind, name, rounds):
        self.assertEqual((group["trend"], group["kind"]), ("growing", kind))
        self.assertIn(name, group["name"])
        truth = rounds * REQUESTS * REQUEST_BYTES
        self.assertAlmostEqual(group["estimatedBytes"] / truth, 1, delta=0.15)

    def check_two_leaks(self, report, rounds):
        first, second = report["groups"][:2]
        self.check(first, "sessions", SESSIONS, 2 * rounds)
        self.check(second, "ThreadLocal", "com.acme.Shop.TRAIL", rounds)
        self.assertLessEqual({"byte[]", "long[]"}, {part["class"] for part in first["contents"]})
        self.assertEqual(report["verdict"], "growing")
        self.assertGreater(report["explainedShare"], 0.75)

    def test_two_leaks_until_sigterm(self):
        self.start()
        self.load("session", "session", "trail")
        self.jvm.terminate()
        self.jvm.wait(120)
        self.check_two_leaks(self.report(stop=False), ROUNDS)
        self.jfrkit("leaks", "--fail-above", "1m", "a.jfr", status=4)

    def test_two_leaks_after_a_late_attach(self):
        self.attach_late("session", "session", "trail")
        self.check_two_leaks(self.report(), 2 * ROUNDS)

    def test_direct_buffers_after_a_late_attach(self):
        self.attach_late("direct")
        first = self.report()["groups"][0]
        self.check(first, "direct buffers", "com.acme.Shop.PENDING", 2 * ROUNDS)

    def test_redeployments(self):
        self.start()
        self.load("catalog", then="redeploy")
        self.check(self.report()["groups"][0], "class loaders", "com.acme.Shop$LogHook", ROUNDS)

    def test_redeployments_after_a_late_attach(self):
        self.attach_late("catalog", then="redeploy")
        self.check(self.report()["groups"][0], "class loaders", "com.acme.Shop$LogHook", 2 * ROUNDS)

    def die_of(self, path, *flags):
        self.start("-Xmx64m", "-XX:+ExitOnOutOfMemoryError", *flags)
        with self.assertRaises((ConnectionError, http.client.HTTPException)):
            while True:
                self.request(path)
        self.assertEqual(self.jvm.wait(120), 3)
        report = self.report(stop=False)
        self.assertEqual(report["verdict"], "growing")
        self.assertGreater(report["groups"][0]["estimatedBytes"], 32 << 20)
        return report["groups"][0]

    def test_sessions_until_the_heap_is_exhausted(self):
        self.assertEqual(self.die_of("session")["name"], SESSIONS)

    def test_a_thread_local_until_the_heap_is_exhausted(self):
        self.assertEqual(self.die_of("trail")["kind"], "ThreadLocal")

    def test_a_cache_that_has_filled_is_stable(self):
        self.attach_late("recent")
        self.load("recent")
        report = self.report()
        first = report["groups"][0]
        self.assertEqual((report["verdict"], first["trend"]), ("stable", "stable"))
        self.assertEqual(first["name"], "static com.acme.Shop.RECENT")
        self.jfrkit("leaks", "--fail-above", "100m", "a.jfr")


if __name__ == "__main__":
    harness.main()
