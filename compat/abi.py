"""Usage: abi.py symbols LIBRARY | abi.py headers -IFOLDER...

Prints as JSON what a compiled program depends on: exported symbols with their versions, or the
layouts, enum values and macros of the release's public headers. Anything that may be added is a
key of an object.
"""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

OLD_HEADERS = sorted(Path(os.environ["OLD"], "installed/include/jfrkit").glob("*.h"))


@dataclass
class Entry:
    """One of DWARF's debugging information entries."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)


def output(*command: str, source: str = "") -> str:
    return subprocess.check_output(command, input=source, text=True)


def symbols(library: str) -> dict[str, Any]:
    is_shared = library.endswith(".so")
    listing = output("nm", "--defined-only", "--dynamic" if is_shared else "--extern-only", library)
    # A symbol's default version has @@, and one that is kept for old programs has @.
    names = re.findall(r"^\w+ [A-Z] (\S+)", listing.replace("@@", "@"), re.M)
    soname = re.findall(r"SONAME +(\S+)", output("objdump", "-p", library)) if is_shared else []
    return {"soname": soname, "symbols": dict.fromkeys(names, True)}


def read_dwarf(path: str) -> dict[int, Entry]:
    entries = {}
    parents: list[Entry] = []
    for line in output("readelf", "--debug-dump=info", path).splitlines():
        if start := re.match(r" *<(\d+)><(\w+)>: .*\(DW_TAG_(\w+)\)", line):
            entry = entries[int(start[2], 16)] = Entry(start[3])
            del parents[int(start[1]) :]
            if parents:
                parents[-1].children.append(entry)
            parents.append(entry)
        elif attribute := re.match(r" *<\w+> +DW_AT_(\w+) *: (?:\(.*\): )?(.*)", line):
            parents[-1].attributes[attribute[1]] = attribute[2].strip()
    return entries


def layouts(entries: dict[int, Entry]) -> dict[str, Any]:
    def target(entry: Entry) -> Entry:
        reference = entry.attributes.get("type")
        return entries[int(reference.strip("<>"), 16)] if reference else Entry("void")

    def spell(entry: Entry) -> str:
        facts = entry.attributes
        if entry.tag == "member":
            return f"{facts['name']} at {facts.get('data_member_location')}: {spell(target(entry))}"
        if "name" in facts or entry.tag == "void":
            return facts.get("name", "void")
        parts = [*map(spell, entry.children), *([spell(target(entry))] if "type" in facts else [])]
        bound = facts.get("upper_bound", facts.get("count", ""))
        return f"{entry.tag.removesuffix('_type')}{bound}({', '.join(parts)})"

    def describe(entry: Entry) -> Any:
        if entry.tag == "enumeration_type":
            return f"enum of {entry.attributes['byte_size']} bytes"
        if entry.tag != "structure_type":
            return spell(entry)
        members = {member.attributes["name"]: spell(member) for member in entry.children}
        if next(iter(members), "") == "struct_size":
            return members
        return {"size": entry.attributes.get("byte_size"), "members": list(members.values())}

    found = {}
    for entry in entries.values():
        name = entry.attributes.get("name", "")
        if entry.tag == "typedef" and name.startswith("jfr_"):
            found[name] = describe(target(entry))
        elif entry.tag == "enumerator" and name.startswith("JFR_"):
            found[name] = entry.attributes["const_value"]
    return found


def headers(includes: list[str]) -> dict[str, Any]:
    source = "".join(f"#include <jfrkit/{header.name}>\n" for header in OLD_HEADERS)
    # C refuses a second declaration of a function with another type.
    for header in OLD_HEADERS:
        source += "\n".join(re.findall(r"^JFR_API [^;]*;", header.read_text(), re.M))
    cc = ("cc", *includes, "-xc", "-")
    output(*cc, "-g", "-fno-eliminate-unused-debug-types", "-c", "-o", "probe.o", source=source)
    found = layouts(read_dwarf("probe.o"))
    os.remove("probe.o")
    definitions = output(*cc, "-dM", "-E", source=source)
    for name, value in re.findall(r"^#define (JFR_\w*[A-Z0-9])\b(.*)", definitions, re.M):
        found[name] = value.strip() if re.fullmatch(r" \w+", value) else "defined"
    return found


if __name__ == "__main__":
    facts = symbols(sys.argv[2]) if sys.argv[1] == "symbols" else headers(sys.argv[2:])
    print(json.dumps(facts, indent=1, sort_keys=True))
