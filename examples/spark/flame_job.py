"""Merges a fleet's recordings into one flame graph on an Apache Spark cluster.

    spark-submit flame_job.py 'hdfs:///recordings/*' fleet.html --alloc --total

Each executor turns its recordings into collapsed stacks with jfr2flame, Spark adds the stacks up,
and jfr2flame on the driver draws the sums. Options that this job does not know go to the executors'
jfr2flame; with none, it takes --cpu. The exit status is 3 if a file was damaged or no recording.
"""

import argparse
import operator
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import partial

from pyspark import SparkContext  # type: ignore[import-not-found, unused-ignore]

STACK, PROBLEM = 0, 1
DAMAGED = 3
Record = tuple[tuple[int, bytes], int]


def convert(program: str, options: list[str], file: tuple[str, bytes]) -> Iterator[Record]:
    """A problem travels with the stacks, so that a task that is run twice reports it once."""
    name, content = file
    command = [program, *options, "--quiet", "-o", "collapsed", "--out", "-", "-"]
    done = subprocess.run(command, input=content, capture_output=True, check=False)
    if done.returncode not in (0, 1, DAMAGED):
        raise RuntimeError(f"{name}: {done.stderr.decode(errors='replace')}")
    if done.returncode != 0:
        yield (PROBLEM, name.encode() + b": " + done.stderr.strip()), 1
    for line in done.stdout.splitlines():
        stack, _, value = line.rpartition(b" ")
        yield (STACK, stack), int(value)


def draw(program: str, output: str, records: Iterable[Record]) -> int:
    """Hands the sums to jfr2flame, and gives the job's exit status."""
    stacks = bytearray()
    status = 0
    for (sort, text), value in records:
        if sort == STACK:
            stacks += b"%s %d\n" % (text, value)
        else:
            print(text.decode(errors="replace"), file=sys.stderr)
            status = DAMAGED
    if not stacks:
        sys.exit("no recording has samples of this kind")
    drawn = subprocess.run([program, "--out", output, "-"], input=stacks, check=False)
    return drawn.returncode or status


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("recordings", help="a directory or glob that Spark can read")
    parser.add_argument("output", help="a file on the driver; its extension gives the format")
    parser.add_argument("--jfr2flame", default="jfr2flame", help="its path on every machine")
    parser.add_argument("--partitions", type=int, help="at least this many tasks")
    args, options = parser.parse_known_args()

    with SparkContext(appName="jfrkit flame graph") as spark:
        files = spark.binaryFiles(args.recordings, args.partitions or spark.defaultParallelism)
        records = files.flatMap(partial(convert, args.jfr2flame, options or ["--cpu"]))
        return draw(
            args.jfr2flame, args.output, records.reduceByKey(operator.add).toLocalIterator()
        )


if __name__ == "__main__":
    sys.exit(main())
