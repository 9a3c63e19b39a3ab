"""--otlp-for, against stand-ins on loopback that enforce each server's default limits."""

import base64
import gzip
import http.client
import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from otlp_rules import collapse, compare_with_collapsed, read_profiles
from synthetic import DURATION, SECOND, STACK, THREAD, Chunk

import harness
from harness import TESTDATA

PROFILER = TESTDATA / "async-profiler.jfr.gz"


def collector_objection(server, data, body):
    return "too large" if len(data) > 20 << 20 else None


def pyroscope_objection(server, data, body):
    if len(data) > 2_000_000:
        return "burst"
    for link in body["dictionary"]["linkTable"][1:]:
        if len(base64.b64decode(link["spanId"])) != 8:
            return "span id"
    for profile in read_profiles(body):
        if len(profile.samples) > 16_000:
            return "samples"
        if profile.start < time.time_ns() - 3600 * SECOND:
            return "too old"
        if any(len(sample.values) > 1 for sample in profile.samples):
            return "values"
        server.series |= {
            repr((profile.type, profile.resource, s.attributes)) for s in profile.samples
        }
    return "series" if len(server.series) > 5000 else None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":
            data = gzip.decompress(data)
        body = json.loads(data) if data.startswith(b"{") else None
        objection = self.server.objection(self.server, data, body)
        if not objection:
            self.server.bodies.append(body)
        self.send_response(400 if objection else 200, objection or "OK")
        self.end_headers()

    def log_message(self, *arguments):
        pass


def requests(count, threads=1):
    """Each request has a path and a span id of its own, and holds one sample."""
    chunk = Chunk(duration=10 * SECOND)
    chunk.declare_event("jdk.ExecutionSample", "sampledThread:*java.lang.Thread", STACK)
    fields = ("path:java.lang.String", "spanId:java.lang.String")
    chunk.declare_event("acme.Request", DURATION, THREAD, *fields)
    stack = chunk.stack("app.Shop.serve:1")
    for number in range(count):
        thread = chunk.thread(f"worker-{number % threads}")
        chunk.event("acme.Request", 100 * number, 50, thread, f"/{number}", f"{number + 1:016x}")
        chunk.event("jdk.ExecutionSample", 100 * number + 10, thread, stack)
    return bytes(chunk)


class Servers(harness.TestCase):
    def send(self, objection, *arguments, name="app.json.gz"):
        """Gives the distinct answers to the bodies that these arguments make."""
        for old in self.dir.glob("app.*"):
            old.unlink()
        self.said = self.jfr2flame(*arguments, "--out", name).err
        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            server.objection, server.series = objection, set()
            server.bodies = self.bodies = []
            answers = set()
            for path in self.dir.glob("app.*"):
                serving = threading.Thread(target=server.handle_request)
                serving.start()
                client = http.client.HTTPConnection(*server.server_address)
                headers = {"Content-Encoding": "gzip"} if name.endswith(".gz") else {}
                client.request("POST", "/v1development/profiles", path.read_bytes(), headers)
                answers.add(client.getresponse().reason)
                client.close()
                serving.join()
        return answers

    def to_pyroscope(self, *arguments):
        self.assertEqual(
            self.send(pyroscope_objection, "--otlp-for", "pyroscope", *arguments), {"OK"}
        )
        return [profile for body in self.bodies for profile in read_profiles(body)]

    def test_a_collector_takes_a_large_profile_in_parts(self):
        names = (random.Random(n).randbytes(1000).hex() for n in range(11_000))
        self.write("in.collapsed", "".join(f"main;{name} 1\n" for name in names).encode())
        self.assertEqual(
            self.send(collector_objection, "in.collapsed", name="app.otlp"), {"too large"}
        )
        self.assertIn("--otlp-for", self.said)
        for option in (["--otlp-for", "collector"], ["--split"]):
            answers = self.send(collector_objection, *option, "in.collapsed", name="app.otlp")
            self.assertEqual((answers, len(self.bodies)), ({"OK"}, 2))

    def test_pyroscope_takes_an_old_recording_whole(self):
        old = self.write("old.jfr", requests(3))
        self.assertEqual(self.send(pyroscope_objection, old), {"too old"})
        profiles = self.to_pyroscope(old)
        self.assertIn("not when they were recorded", self.said)
        self.assertEqual(collapse(profiles, "cpu_samples"), {"app/Shop.serve:1": 3})
        compare_with_collapsed(self, self.to_pyroscope(PROFILER), PROFILER)

    def test_pyroscope_takes_many_samples_in_parts(self):
        stacks = {f"a{n // 130};b{n % 130}": 1 for n in range(16_900)}
        self.write("in.collapsed", "".join(f"{stack} 1\n" for stack in stacks).encode())
        profiles = self.to_pyroscope("--body-limit", "1.9m", "in.collapsed")
        self.assertEqual((len(self.bodies), collapse(profiles, "samples")), (2, stacks))

    def test_threads_and_labels_stay_within_pyroscopes_series(self):
        self.write("few.jfr", requests(10, threads=5))
        (_, counts) = self.to_pyroscope("--cpu", "--span", "acme.Request", "few.jfr")
        self.assertEqual(
            {s.attributes["path"] for s in counts.samples}, {f"/{n}" for n in range(10)}
        )
        self.assertEqual([s for s in counts.samples if "thread.name" in s.attributes], [])
        self.write("many.jfr", requests(2600))
        profiles = self.to_pyroscope("--cpu", "--span", "acme.Request", "many.jfr")
        self.assertIn("the labels would make 5200 series", self.said)
        self.assertEqual(collapse(profiles, "cpu_samples"), {"app/Shop.serve:1": 2600})
        ids = {base64.b64decode(s.link["spanId"]) for p in profiles for s in p.samples}
        self.assertEqual(ids, {(n + 1).to_bytes(8, "big") for n in range(2600)})

    def test_what_a_server_cannot_take_is_refused(self):
        for options, said in (
            (["--otlp-for", "pyroscope", "--timestamps"], "leave out --timestamps"),
            (["--otlp-for", "jaeger"], "collector or pyroscope"),
            (["--otlp-for", "collector", "-o", "html"], "need -o otlp"),
            (["--otlp-for", "collector", "--body-limit", "1k", "--out", "-"], "needs a name"),
        ):
            result = self.jfr2flame(*options, PROFILER, status=2)
            self.assertIn(said, result.err)
            self.assertEqual((result.out, list(self.dir.iterdir())), ("", []))

    def test_the_server_implies_the_format(self):
        self.jfr2flame("--otlp-for", "collector", PROFILER)
        piped = self.jfr2flame("--otlp-for", "collector", PROFILER, "-").stdout
        self.assertEqual((self.dir / "async-profiler.otlp").read_bytes(), piped)


if __name__ == "__main__":
    harness.main()
