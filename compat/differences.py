"""How two decoded outcomes differ, and which differences are intended."""

import configparser
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


def glob(patterns: list[str]) -> re.Pattern[str]:
    """Only * is special, since frames and paths are full of brackets."""
    choices = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return re.compile(f"(?:{'|'.join(choices)})\\Z", re.S)


def text_differences(old: str, new: str, place: str) -> Iterator[str]:
    before, after = Counter(old.split("\n")), Counter(new.split("\n"))
    if before == after:
        yield f"{place}: the order of lines"
    # Alternate, so that the first few show both sides.
    lost = [f"{place}: - {line}" for line in before - after]
    gained = [f"{place}: + {line}" for line in after - before]
    for at in range(max(len(lost), len(gained))):
        yield from lost[at : at + 1] + gained[at : at + 1]


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    """Lines of the form "PLACE: CHANGE". An object may gain keys, and nothing else may change."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            inner = f"{place}/{key}" if place else key
            if key in new:
                yield from differences(value, new[key], inner)
            else:
                yield f"{inner}: is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place}: {len(old)} items -> {len(new)}"
        for index, (before, after) in enumerate(zip(old, new, strict=False)):
            yield from differences(before, after, f"{place}/{index}")
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        if isinstance(old, str) and isinstance(new, str) and "\n" in old and "\n" in new:
            yield from text_differences(old, new, place)
        else:
            yield f"{place}: {old!r:.200} -> {new!r:.200}"


@dataclass
class Intended:
    title: str
    command: re.Pattern[str]
    input: re.Pattern[str]
    differs: re.Pattern[str]
    names_its_inputs: bool
    is_used: bool = False

    def covers(self, command: str, input_name: str) -> bool:
        return bool(self.command.match(command) and self.input.match(input_name))


def read_intended(path: Path) -> list[Intended]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(path.read_text(), str(path))
    keys = ("command", "input", "differs", "reason")
    entries = []
    for title in parser.sections():
        entry = parser[title]
        if set(entry) != set(keys) or not all(entry.values()):
            sys.exit(f"{path}: [{title}] must have exactly these keys: {', '.join(keys)}")
        command, inputs, differs = (glob(entry[key].strip().split("\n")) for key in keys[:3])
        entries.append(Intended(title, command, inputs, differs, "*" not in entry["input"]))
    return entries
