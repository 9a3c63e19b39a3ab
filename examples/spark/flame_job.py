"""Merges a fleet's recordings into one flame graph on an Apache Spark cluster.

    spark-submit flame_job.py 'hdfs:///recordings/*' fleet.html --alloc --total

Each executor turns its recordings into stacks with the jfrkit package, Spark adds the stacks up,
and the driver draws the sums. Other flags, such as --threads and --norm, go to the conversion. The
exit status is 3 if a file was damaged or no recording.
"""

import argparse
import operator
import sys
import warnings
from collections.abc import Iterable, Iterator
from functools import partial

from pyspark import SparkConf, SparkContext  # type: ignore[import-not-found, unused-ignore]

import jfrkit

KINDS = ("cpu", "cpu-time", "wall", "wait", "alloc", "live", "lock", "nativelock", "nativemem")
STACK, PROBLEM = 0, 1
DAMAGED = 3
Record = tuple[tuple[int, str], int]


def stacks_of(kind: str, flags: dict[str, bool], file: tuple[str, bytes]) -> Iterator[Record]:
    """A problem travels with the stacks, so that a task that is run twice reports it once."""
    name, content = file
    with warnings.catch_warnings(record=True) as problems:
        warnings.simplefilter("always", jfrkit.DamageWarning)
        warnings.simplefilter("ignore", jfrkit.Note)
        try:
            stacks = jfrkit.open(content).profile(kind, **flags)
        except jfrkit.Error as error:
            stacks = {}
            warnings.warn(jfrkit.DamageWarning(error), stacklevel=1)
    yield from (((PROBLEM, f"{name}: {problem.message}"), 1) for problem in problems)
    yield from (((STACK, stack), value) for stack, value in stacks.items())


def draw(output: str, kind: str, total: bool, records: Iterable[Record]) -> int:
    """Gives the job's exit status."""
    lines = []
    status = 0
    for (sort, text), value in records:
        if sort == STACK:
            lines.append(f"{text} {value}\n")
        else:
            print(text, file=sys.stderr)
            status = DAMAGED
    if not lines:
        sys.exit("no recording has samples of this kind")
    jfrkit.open("".join(lines).encode()).convert(output, kinds=kind, total=total, title="Fleet")
    return status


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("recordings", help="a directory or glob that Spark can read")
    parser.add_argument("output", help="a file on the driver; its extension gives the format")
    for kind in KINDS:
        parser.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind)
    parser.add_argument("--total", action="store_true", help="add up time or bytes, not samples")
    parser.add_argument("--partitions", type=int, help="about this many tasks")
    parser.add_argument("--jfr2flame", help=argparse.SUPPRESS)  # Scripts may still give it.
    args, others = parser.parse_known_args()
    kind = args.kind or "cpu"
    flags = {name.lstrip("-").replace("-", "_"): True for name in others} | {"total": args.total}

    # By default Spark gives several megabytes of small files to one task.
    settings = SparkConf().setIfMissing("spark.files.openCostInBytes", "1")
    with SparkContext(appName="jfrkit flame graph", conf=settings) as spark:
        files = spark.binaryFiles(args.recordings, args.partitions or spark.defaultParallelism)
        records = files.flatMap(partial(stacks_of, kind, flags)).reduceByKey(operator.add)
        return draw(args.output, kind, args.total, records.toLocalIterator())


if __name__ == "__main__":
    sys.exit(main())
