"""DuckDB loads the tables with no options, gets the types right, and agrees on the sums."""

import json

import harness

RECORDING = harness.TESTDATA / "jdk25.jfr.gz"
ORDER_TYPES = {
    "duration_ns": "BIGINT",
    "eventThread": "VARCHAR",
    "paid": "BOOLEAN",
    "priority": "BIGINT",
    "size_bytes": "BIGINT",
    "price": "DOUBLE",
    "customer": "VARCHAR",
    "delay_ns": "BIGINT",
    "stackId": "BIGINT",
}


class DuckDbTest(harness.TestCase):
    def query(self, sql):
        return json.loads(self.run_program(harness.tool("duckdb"), "-json", "-c", sql).out)

    def check_tables(self, extension, *options):
        self.jfrkit("table", "--all", ".", *options, RECORDING)
        orders = f"'example.Order.{extension}'"
        types = {
            c["column_name"]: c["column_type"] for c in self.query(f"FROM (DESCRIBE FROM {orders})")
        }
        self.assertEqual({name: types[name] for name in ORDER_TYPES}, ORDER_TYPES)
        # DuckDB 1.5.1 takes no ISO time with decimals in JSON for one; there it needs a cast.
        self.assertRegex(
            types["startTime"], "^TIMESTAMP" if extension == "csv" else "TIMESTAMP|VARCHAR"
        )
        sums = "sum(size_bytes)::BIGINT size, sum(price) price, sum(delay_ns)::BIGINT delay"
        self.assertEqual(
            self.query(f"SELECT {sums}, epoch_ms(max(due::TIMESTAMPTZ)) due FROM {orders}"),
            [{"size": 55_000, "price": -82.5, "delay": 55_000_000, "due": 1_700_000_000_010}],
        )

        events = json.loads(self.jfrkit("summary", "--json", RECORDING).out)["events"]
        counts = " UNION ALL ".join(
            f"SELECT '{e['name']}' AS name, count(*) n FROM '{e['name']}.{extension}'"
            for e in events
        )
        self.assertEqual(
            {row["name"]: row["n"] for row in self.query(counts)},
            {event["name"]: event["count"] for event in events},
        )

        name = "jdk.ObjectAllocationInNewTLAB"
        (joined,) = self.query(
            f"SELECT sum(tlabSize_bytes)::BIGINT total FROM '{name}.{extension}' "
            f"JOIN 'stacks.{extension}' USING (stackId) WHERE stackTrace LIKE '%Sampler.allocate:%'"
        )
        stacks = self.collapsed("--event", name, "--weight", "tlabSize", RECORDING)
        total = sum(value for stack, value in stacks.items() if "Sampler.allocate" in stack)
        self.assertGreater(total, 0)
        self.assertEqual(joined["total"], total)

    def test_csv(self):
        self.check_tables("csv")

    def test_json_lines(self):
        self.check_tables("jsonl", "--jsonl")


if __name__ == "__main__":
    harness.main()
