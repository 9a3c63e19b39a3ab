"""Checks a body against the protocol's rules and flattens it. Bodies are in OTLP's JSON form."""

import json
from collections import Counter
from types import SimpleNamespace

TABLES = ["mapping", "location", "function", "link", "string", "attribute", "stack"]

# The type of each option's totals and counts.
TYPES = {
    "--cpu": ("cpu", "cpu_samples"),
    "--wall": ("wall", "wall_samples"),
    "--alloc": ("allocated_space", "allocated_samples"),
    "--lock": ("delay", "contentions"),
}


def value_of(attribute):
    value = attribute["value"]
    return int(value["intValue"]) if "intValue" in value else value["stringValue"]


class Dictionary:
    """Remembers which entries were asked for."""

    def __init__(self, body):
        self.tables = {name: body["dictionary"][name + "Table"] for name in TABLES}
        self.used = {name: {0} for name in TABLES}
        for name, table in self.tables.items():
            assert not table[0], f"entry 0 of the {name} table is not empty"
            assert len({json.dumps(entry) for entry in table}) == len(table), f"{name} twice"

    def get(self, name, index):
        assert index >= 0
        self.used[name].add(index)
        return self.tables[name][index]

    def attributes(self, owner):
        entries = [self.get("attribute", index) for index in owner.get("attributeIndices", [])]
        found = {self.get("string", entry["keyStrindex"]): value_of(entry) for entry in entries}
        assert len(found) == len(entries), "a key twice"
        return found

    def value_type(self, entry):
        return self.get("string", entry["typeStrindex"]), self.get("string", entry["unitStrindex"])

    def frame(self, index):
        location = self.get("location", index)
        (line,) = location["lines"]
        name = self.get("string", self.get("function", line["functionIndex"])["nameStrindex"])
        return name, int(line.get("line", 0)), self.attributes(location).get("profile.frame.type")

    def sample(self, entry):
        locations = self.get("stack", entry["stackIndex"])["locationIndices"]
        return SimpleNamespace(
            frames=tuple(self.frame(index) for index in reversed(locations)),
            attributes=self.attributes(entry),
            link=self.get("link", entry.get("linkIndex", 0)),
            values=[int(value) for value in entry["values"]],
            times=[int(time) for time in entry.get("timestampsUnixNano", [])],
        )


def read_profile(dictionary, entry, resource):
    samples = [dictionary.sample(sample) for sample in entry.get("samples", [])]
    start = int(entry.get("timeUnixNano", 0))
    end = start + int(entry.get("durationNano", 0))
    assert len({repr((s.frames, s.attributes, s.link)) for s in samples}) == len(samples)
    assert len({bool(sample.times) for sample in samples}) <= 1, "two shapes"
    for sample in samples:
        assert len(sample.values) == (len(sample.times) or 1)
        assert all(start <= time < end for time in sample.times)
    assert int(entry["period"]) > 0
    name, unit = dictionary.value_type(entry["sampleType"])
    period = (int(entry["period"]), *dictionary.value_type(entry["periodType"]))
    return SimpleNamespace(
        type=name, unit=unit, period=period, start=start, samples=samples, resource=resource
    )


def read_profiles(body):
    dictionary = Dictionary(body)
    profiles = []
    for entry in body["resourceProfiles"]:
        attributes = entry["resource"]["attributes"]
        resource = {attribute["key"]: value_of(attribute) for attribute in attributes}
        assert len(resource) == len(attributes), "a key twice"
        (scope,) = entry["scopeProfiles"]
        profiles += [read_profile(dictionary, profile, resource) for profile in scope["profiles"]]
    for name, table in dictionary.tables.items():
        assert len(dictionary.used[name]) == len(table), f"an orphan in the {name} table"
    return profiles


def collapse(profiles, type_name):
    """As `-o collapsed --lines --no-suffix` would give it."""
    stacks = Counter()
    for profile in profiles:
        for sample in profile.samples if profile.type == type_name else []:
            names = [f"{name}:{line}" if line else name for name, line, _ in sample.frames]
            stacks[";".join(name.replace(";", "|") for name in names)] += sum(sample.values)
    return {stack: value for stack, value in stacks.items() if value}


def compare_with_collapsed(case, profiles, *inputs):
    for option, (total, count) in TYPES.items():
        for type_name, extra in ((total, ["--total"]), (count, [])):
            expected = case.collapsed(option, *extra, "--lines", "--no-suffix", *inputs)
            case.assertTrue(expected, option)
            case.assertEqual(collapse(profiles, type_name), expected, type_name)
