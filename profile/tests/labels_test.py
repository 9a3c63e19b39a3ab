"""Spans and labels, on chunks whose content is known exactly."""

import json
import random
from collections import Counter

from profiles import CLASS, SAMPLE, TEXT, JdkChunk, ProfilerChunk, joined
from synthetic import DURATION, STACK, THREAD

import harness

MS = 10**6
REQUEST = ("--span", "acme.Request")


def add_span(chunk, event, start_ms, end_ms, *values, thread="main"):
    """Its times are from the start of the recording."""
    who = chunk.thread(thread, sum(thread.encode()))
    chunk.event(event, start_ms * MS, (end_ms - start_ms) * MS, who, *values)


def jdk_chunk(*arguments):
    chunk = JdkChunk(*arguments)
    chunk.declare_event("acme.Request", DURATION, THREAD, f"endpoint:{TEXT}", f"user:{TEXT}")
    chunk.declare_event("acme.Query", DURATION, THREAD, f"table:{TEXT}")
    return chunk


def shop():
    chunk = jdk_chunk()
    add_span(chunk, "acme.Request", 100, 400, "/search", "ann")
    add_span(chunk, "acme.Query", 200, 300, "books")
    add_span(chunk, "acme.Request", 500, 520, "/search", "bob")
    add_span(chunk, "acme.Request", 100, 900, "/order", None, thread="other")
    chunk.sample("idle", ms=50).sample("parse", ms=150).sample("query", ms=250)
    return chunk.sample("quick", ms=510).sample("pay", ms=250, thread="other")


class LabelsTest(harness.TestCase):
    def convert(self, chunks, *options, status=0):
        self.write("in.jfr", joined(*chunks))
        result = self.jfr2flame("-o", "collapsed", *options, "in.jfr", "-", status=status)
        self.notes = result.err
        return harness.parse_collapsed(result.out)

    def otlp(self, chunks, *options, piped=False):
        """{leaf: its link and its attributes but for the thread's}"""
        self.write("in.jfr", joined(*chunks))
        source = "-" if piped else "in.jfr"
        result = self.jfr2flame("-o", "otlp-json", *options, source, "-", stdin=joined(*chunks))
        self.notes = result.err
        body = json.loads(result.out)
        tables, found = body["dictionary"], {}
        strings = tables["stringTable"]
        for sample in body["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]["samples"]:
            place = tables["stackTable"][sample["stackIndex"]]["locationIndices"][0]
            function = tables["locationTable"][place]["lines"][0]["functionIndex"]
            labels = dict(tables["linkTable"][sample.get("linkIndex", 0)])
            for entry in (tables["attributeTable"][at] for at in sample["attributeIndices"]):
                if not strings[entry["keyStrindex"]].startswith("thread."):
                    labels[strings[entry["keyStrindex"]]] = entry["value"]["stringValue"]
            found[strings[tables["functionTable"][function]["nameStrindex"]]] = labels
        return found

    def test_a_spans_fields_label_the_samples_of_its_thread(self):
        self.assertEqual(
            set(self.convert([shop()], *REQUEST, "--by-label", "endpoint", "--by-label", "user")),
            {
                "[no endpoint];[no user];App.idle",
                "[endpoint=/search];[user=ann];App.parse",
                "[endpoint=/search];[user=ann];App.query",
                "[endpoint=/search];[user=bob];App.quick",
                "[endpoint=/order];[no user];App.pay",
            },
        )
        self.assertEqual(len(self.convert([shop()], *REQUEST)), 5)

    def test_filters_combine(self):
        for options, methods in (
            ("--label endpoint=/search", "parse query quick"),
            ("--label endpoint=/search --latency 300", "parse query"),
            ("--latency 301", "pay"),
            ("--label user=bob --label user=ann --label endpoint=/search", "parse query quick"),
            ("--label user=bob --label endpoint=/order", ""),
            ("--label endpoint=", "idle"),
            ("--span Query --label table=books --label user=ann", "query"),
            ("--label user=ann --from 200", "query"),
        ):
            expected = {f"App.{method}": 1 for method in methods.split()}
            self.assertEqual(self.convert([shop()], *REQUEST, *options.split()), expected, options)

    def test_the_latest_open_span_gives_the_value_however_they_overlap(self):
        dice, chunks, spans, expected = (
            random.Random(1),
            [jdk_chunk(0), jdk_chunk(1)],
            [],
            Counter(),
        )
        for number, start in enumerate(dice.sample(range(0, 1900, 2), 150)):
            end = min(start + 2 * dice.choice((1, 3, 10, 40)), 1998)
            spans.append((start, end, f"e{number}"))
            add_span(chunks[end // 1000], "acme.Request", start, end, f"e{number}", None)
        for ms in range(1, 2000, 2):
            chunks[ms // 1000].sample("a", ms=ms % 1000)
            around = [span for span in spans if span[0] <= ms <= span[1]]
            if any(end - start >= 20 for start, end, _ in around):
                expected[f"[endpoint={max(around)[2]}];App.a"] += 1
        options = (*REQUEST, "--by-label", "endpoint", "--latency", "20")
        for jobs in ("1", "3"):
            self.assertEqual(self.convert(chunks, *options, "--jobs", jobs), expected)

    def test_spans_apply_to_another_stream_of_their_process_alone(self):
        for pid, root in ((7, "[endpoint=/a]"), (8, "[no endpoint]")):
            jdk, profiler = jdk_chunk().jvm(7), ProfilerChunk(0.01).jvm(pid)
            add_span(jdk, "acme.Request", 100, 400, "/a", None)
            profiler.thread("takes the first id")
            profiler.sample("a", "DEFAULT", ms=200)
            stacks = self.convert([jdk, profiler], *REQUEST, "--by-label", "endpoint")
            self.assertEqual(stacks, {f"{root};App.a": 1})

    def test_every_type_of_field_has_a_text(self):
        chunk = JdkChunk().sample("a", ms=5)
        fields = (
            "n:int",
            "ok:boolean",
            "c:char",
            "f:float",
            f"type:{CLASS}",
            f"s:{TEXT}",
            "v:int[]",
        )
        chunk.declare_event("acme.Request", DURATION, THREAD, *fields)
        values = (-3, True, ord("é"), 0.1, chunk.java_class("a.B"), "x;\0\ny=", [1])
        add_span(chunk, "acme.Request", 0, 9, *values)
        self.assertEqual(
            self.otlp([chunk], *REQUEST)["App.a"],
            {"n": "-3", "ok": "true", "c": "é", "f": "0.1", "type": "a.B", "s": "x; \ny="},
        )
        self.assertEqual(
            self.convert([chunk], *REQUEST, "--by-label", "s"), {"[s=x|  y=];App.a": 1}
        )

    def test_ids_in_a_span_become_a_link(self):
        chunk = JdkChunk().sample("a", ms=5)
        chunk.declare_event("acme.Request", DURATION, THREAD, f"traceId:{TEXT}", f"spanId:{TEXT}")
        add_span(chunk, "acme.Request", 0, 9, "ab" * 16, "0c" * 8)
        labels = self.otlp([chunk], *REQUEST)["App.a"]
        self.assertEqual(labels, {"traceId": "ab" * 16, "spanId": "0c" * 8})

    def test_a_profilers_tags_need_no_option_even_from_a_later_chunk(self):
        first, second = ProfilerChunk(0).sample("early", ms=900), ProfilerChunk(1).sample("late")
        add_span(second, "profiler.Span", 800, 1100, "GET")
        tag = {"tag": "GET"}
        self.assertEqual(self.otlp([first, second]), {"App.early": tag, "App.late": tag})
        self.assertEqual(self.notes, "")
        self.assertEqual(self.otlp([first, second], piped=True), {"App.early": {}, "App.late": tag})
        self.assertIn("a pipe cannot be read twice", self.notes)

    def test_the_agents_labels_apply_to_samples_and_to_live_objects_by_their_allocation(self):
        chunk = ProfilerChunk().sample("a", ms=5).sample("b", ms=6)
        chunk.declare_event("jfrkit.Label", DURATION, THREAD, f"key:{TEXT}", f"value:{TEXT}")
        allocated = "allocationTime:long@Timestamp=TICKS"
        chunk.declare_event("jdk.OldObjectSample", THREAD, STACK, allocated, "objectSize:long")
        chunk.add("jdk.OldObjectSample", "old", 5 * MS, 16, ms=900)
        add_span(chunk, "jfrkit.Label", 5, 5, "job", "import")
        add_span(chunk, "jfrkit.Label", 5, 5, "user", "ann")
        labels = {"job": "import", "user": "ann"}
        self.assertEqual(self.otlp([chunk], "--cpu"), {"App.a": labels, "App.b": {}})
        self.assertEqual(self.otlp([chunk], "--live"), {"App.old": labels})

    def test_pyroscopes_ids_become_a_link(self):
        chunk = ProfilerChunk()
        ids = [f"{name}:long" for name in "spanId spanName contextId traceIdHi traceIdLo".split()]
        chunk.declare_event("jdk.ExecutionSample", *SAMPLE, *ids)
        chunk.add("jdk.ExecutionSample", "a", 0, -2, 0, 3, 1, 2)
        chunk.add("jdk.ExecutionSample", "b", 0, 0, 0, 0, 0, 0)
        trace, span = f"{1:016x}{2:016x}", "fffffffffffffffe"
        self.assertEqual(
            self.otlp([chunk]),
            {"App.a": {"traceId": trace, "spanId": span, "context_id": "3"}, "App.b": {}},
        )
        self.assertEqual(self.convert([chunk], "--label", f"trace_id={trace}"), {"App.a": 1})

    def test_datadogs_samples_get_their_tags_and_the_endpoint_of_their_root_span(self):
        jdk, datadog = JdkChunk(), ProfilerChunk(0.01)
        jdk.declare_event("datadog.Endpoint", f"endpoint:{TEXT}", "localRootSpanId:long")
        jdk.event("datadog.Endpoint", 0, "GET /a", 9)
        datadog.declare("Value", f"value:{TEXT}", simpleType="true")
        context = ("spanId:long", "localRootSpanId:long", "team:*Value")
        datadog.declare_event("datadog.ExecutionSample", THREAD, STACK, "weight:long", *context)
        datadog.add("datadog.ExecutionSample", "a", 1, 5, 9, datadog.constant("Value", "web"))
        link = {"traceId": f"{9:032x}", "spanId": f"{5:016x}"}
        self.assertEqual(
            self.otlp([datadog, jdk]), {"App.a": {**link, "team": "web", "endpoint": "GET /a"}}
        )

    def test_unknown_names_get_the_nearest(self):
        for options, status, message in (
            ("--span acme.Reqest", 2, "no event type acme.Reqest; did you mean acme.Request?"),
            ("--span ThreadStart", 2, "jdk.ThreadStart cannot be a span"),
            ("--span Request --by-label endpiont", 2, "did you mean endpoint?"),
            ("--label endpoint=/a", 2, "acme.Request has such a field; --span EVENT"),
            ("--label endpoint", 2, "expected KEY=VALUE"),
            ("--span Request --label endpoint=/serch", 0, "did you mean /search?"),
            ("--event jdk.ThreadPrak", 0, "did you mean jdk.ThreadPark?"),
            ("--event ObjectAllocationSample --weight wieght", 2, "did you mean weight?"),
            ("--latency 5", 0, "no spans or method traces; --span EVENT"),
            ("--span ThreadPark --latency 5", 0, "declares ThreadPark, but has no such event"),
        ):
            self.assertEqual(self.convert([shop()], *options.split(), status=status), {})
            self.assertIn(message, self.notes)


if __name__ == "__main__":
    harness.main()
