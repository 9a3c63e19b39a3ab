"""jfrkit metadata."""

import json

from synthetic import SECOND, Chunk

import harness

JDK17 = harness.TESTDATA / "jdk17.jfr.gz"


def declaring(*fields, start=0):
    chunk = Chunk(start)
    chunk.declare_event("a.Sleep", *fields)
    return bytes(chunk)


class MetadataTest(harness.TestCase):
    def types(self, *arguments, **options):
        return json.loads(self.jfrkit("metadata", "--json", *arguments, **options).out)["types"]

    def test_text_reads_as_java(self):
        data = declaring("time:long@Timespan=MILLISECONDS", "o\nthers:*java.lang.Thread[]")
        self.assertEqual(
            self.jfrkit("metadata", "--events", "Sleep", "-", stdin=data).out,
            '@Name("a.Sleep")\nclass Sleep extends jdk.jfr.Event {\n'
            '  @Timestamp("TICKS")\n  long startTime;\n\n'
            '  @Timespan("MILLISECONDS")\n  long time;\n\n'
            "  Thread[] o\\nthers;\n}\n\n",
        )
        text = self.jfrkit("metadata", "--categories", "Shop", JDK17).out
        self.assertIn('@Category({"Example", "Shop"})', text)

    def test_json_gives_fields_units_and_settings(self):
        (order,) = self.types("--events", "Order", JDK17)
        self.assertEqual((order["label"], order["categories"]), ("Order", ["Example", "Shop"]))
        self.assertEqual(order["settings"]["enabled"], "true")
        fields = {f["name"]: (f["type"], f["meaning"], f["unit"]) for f in order["fields"]}
        self.assertEqual(fields["startTime"], ("long", "timestamp", "ticks"))
        self.assertEqual(fields["size"], ("long", "amount", "bytes"))
        self.assertEqual(fields["delay"], ("long", "timespan", "ms"))
        self.assertEqual(fields["clerk"], ("java.lang.Thread", None, None))

    def test_without_a_filter_value_types_come_first(self):
        listed = [(each["event"], each["name"]) for each in self.types(JDK17)]
        self.assertEqual(listed, sorted(set(listed)))
        self.assertIn((False, "jdk.types.StackTrace"), listed)

    def test_a_type_is_listed_once_for_each_form_that_it_has(self):
        units = ("MILLISECONDS", "NANOSECONDS", "MILLISECONDS")
        data = b"".join(
            declaring(f"time:long@Timespan={unit}", start=at * SECOND)
            for at, unit in enumerate(units)
        )
        listed = self.types("--events", "Sleep", "-", stdin=data)
        self.assertEqual([each["fields"][1]["unit"] for each in listed], ["ms", "ns"])

    def test_an_empty_selection_is_valid(self):
        self.assertEqual(self.types("--events", "Nothing", JDK17), [])

    def test_a_long_name_used_over_and_over_is_refused(self):
        chunk = Chunk()
        chunk.declare("x" * 4000)
        for name in ("a.Wide", "a.Wider"):
            chunk.declare_event(name, *[f"f{at}:{'x' * 4000}" for at in range(3000)])
        self.assertIn("limit", self.jfrkit("metadata", "-", stdin=bytes(chunk), status=3).err)


if __name__ == "__main__":
    harness.main()
