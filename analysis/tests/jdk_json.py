"""Compares print --json with what JDK 25's jfr tool prints."""

import json
import re
import struct
import sys

import harness

sys.setrecursionlimit(10_000)


def chunks_of(data):
    while data:
        (size,) = struct.unpack_from(">q", data, 8)
        yield data[:size]
        data = data[size:]


def differences(ours, theirs, path=""):
    """The JDK shows two U+FFFD for a character beyond U+FFFF that native code wrote."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and list(ours) == list(theirs):
        for key in ours:
            yield from differences(ours[key], theirs[key], f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            if pair[0] != pair[1]:
                yield from differences(*pair, f"{path}[{index}]")
    elif isinstance(ours, str) and theirs == re.sub("[\U00010000-\U0010ffff]", "\ufffd" * 2, ours):
        return
    elif ours != theirs:
        yield f"{path}: {str(ours)[:200]} but the JDK has {str(theirs)[:200]}"


class JdkComparison(harness.TestCase):
    def jfr(self, *arguments, **options):
        tool = harness.jdk(25) / "bin/jfr"
        return self.run_program(tool, "-J-XX:TieredStopAtLevel=1", *arguments, **options)

    def compare(self, data, *options):
        """Gives the number of events. Chunk by chunk, as the JDK keeps the first chunk's clock."""
        theirs = []
        for chunk in chunks_of(data):
            text = self.jfr("print", "--json", *options, self.write("chunk.jfr", chunk)).out
            theirs += json.loads(text)["recording"]["events"]
        ours = json.loads(self.jfrkit("print", "--json", *options, "-", stdin=data).out)
        found = list(differences(ours, {"recording": {"events": theirs}}))
        self.assertEqual(found[:5], [])
        return len(theirs)
