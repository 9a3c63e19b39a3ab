"""The stacks of our own recordings equal the JDK's."""

import oracle

import harness


class TestdataTest(oracle.OracleTest):
    def test_stacks_equal_those_of_the_jdks_parser(self):
        self.assertGreater(self.compare(sorted(harness.TESTDATA.glob("*.jfr.gz"))), 100)


if __name__ == "__main__":
    harness.main()
