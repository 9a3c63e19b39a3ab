"""The manual's OpenTelemetry hook, and its spans in OTLP.

$OPENTELEMETRY_CLASSPATH names OpenTelemetry's api, context and common, which Debian lacks.
"""

import json
import os

import manual

import harness

TRACE = "0af7651916cd43dd8448eb211c80319c"


class OpenTelemetry(manual.TestCase):
    def test_samples_link_to_the_span_that_was_current(self):
        if not (libraries := os.environ.get("OPENTELEMETRY_CLASSPATH")):
            self.skipTest("OPENTELEMETRY_CLASSPATH is not set")
        self.record("TraceLabels", "Traced", libraries)
        body = json.loads(self.jfr2flame("-o", "otlp-json", "out.jfr", "-").out)
        tables, found = body["dictionary"], set()
        for sample in body["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]["samples"]:
            link = tables["linkTable"][sample["linkIndex"]] if sample.get("linkIndex") else {}
            for place in tables["stackTable"][sample["stackIndex"]]["locationIndices"]:
                function = tables["locationTable"][place]["lines"][0]["functionIndex"]
                name = tables["stringTable"][tables["functionTable"][function]["nameStrindex"]]
                if name in ("Traced.parent", "Traced.child", "Traced.handedOver", "Traced.outside"):
                    found.add((name, link.get("traceId"), link.get("spanId")))
        expected = {
            ("Traced.parent", TRACE, "00000000000000a1"),
            ("Traced.child", TRACE, "00000000000000b2"),
            ("Traced.handedOver", TRACE, "00000000000000b2"),
            ("Traced.outside", None, None),
        }
        self.assertEqual(found, expected)


if __name__ == "__main__":
    harness.main()
