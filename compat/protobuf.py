"""pprof and OTLP as their content: no table, index or order of samples is left."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from builds import RELEASE

Message = dict[str, Any]
Schema = dict[str, dict[int, tuple[str, str, bool]]]


@cache
def read_schema(name: str) -> Schema:
    """The release's .proto file: for each field its JSON name, its type and whether it repeats."""
    text = next((RELEASE / "source").rglob(name)).read_text()
    schema: Schema = {}
    for message, body in re.findall(r"^message (\w+) \{(.*?)^\}", text, re.M | re.S):
        fields = re.findall(r"^ *(repeated )?(\w+) (\w+) = (\d+)", body, re.M)
        schema[message] = {
            int(number): (re.sub(r"_(.)", lambda m: m[1].upper(), field), kind, bool(repeated))
            for repeated, kind, field, number in fields
        }
    return schema


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1


def read_numbers(data: bytes, kind: str) -> Iterator[int]:
    at = 0
    while at < len(data):
        if kind == "fixed64":
            value, at = int.from_bytes(data[at : at + 8], "little"), at + 8
        else:
            value, at = read_varint(data, at)
        yield value - (1 << 64) if kind.startswith("int") and value >> 63 else value


def parse(data: bytes, schema: Schema, name: str) -> Message:
    """Gives what the JSON encoding would. Fields that the release does not know are skipped."""
    message: Message = {}
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        if tag & 7 == 0:
            size = read_varint(data, at)[1] - at
        elif tag & 7 == 2:
            size, at = read_varint(data, at)
        else:
            size = {1: 8, 5: 4}[tag & 7]
        body, at = data[at : at + size], at + size
        if len(body) != size:
            raise ValueError(f"{name} ends early")
        if tag >> 3 not in schema[name]:
            continue
        field, kind, repeated = schema[name][tag >> 3]
        values: list[Any]
        if kind in schema:
            values = [parse(body, schema, kind)]
        elif kind in ("string", "bytes"):
            values = [body.decode() if kind == "string" else body.hex()]
        else:
            values = list(read_numbers(body, kind))
        if repeated:
            message.setdefault(field, []).extend(values)
        else:
            message[field] = values[0]
    return message


def as_lines(samples: Counter[str]) -> str:
    return "".join(f"{key} {value}\n" for key, value in sorted(samples.items())) + "\n"


def pprof_content(data: bytes) -> Message:
    """The comments are left out: they are notes, whose wording is free."""
    profile = parse(data, read_schema("pprof.proto"), "Profile")
    strings = profile["stringTable"]

    def text(message: Message, *fields: str) -> str:
        return ":".join(strings[message.get(field, 0)] for field in fields)

    functions = {item["id"]: text(item, "name") for item in profile.get("function", [])}
    frames = {
        item["id"]: "+".join(
            f"{functions[x['functionId']]}:{x.get('line', 0)}" for x in item["line"]
        )
        for item in profile.get("location", [])
    }
    types = [text(item, "type", "unit") for item in profile["sampleType"]]
    samples: dict[str, Counter[str]] = {name: Counter() for name in types}
    for sample in profile.get("sample", []):
        labels = sorted(text(label, "key", "str") for label in sample.get("label", []))
        stack = ";".join(frames[at] for at in reversed(sample.get("locationId", [])))
        for name, value in zip(types, sample["value"], strict=True):
            samples[name][f"{stack} {labels}"] += value
    return {
        "types": types,
        "defaultType": text(profile, "defaultSampleType"),
        "periodType": text(profile.get("periodType", {}), "type", "unit"),
        **{key: profile.get(key, 0) for key in ("period", "timeNanos", "durationNanos")},
        "samples": {name: as_lines(values) for name, values in samples.items()},
    }


def add_otlp_body(body: Message, content: Message) -> None:
    tables = body.get("dictionary", {})

    def entry(table: str, message: Message, field: str) -> Any:
        return tables[table][message.get(field, 0)]

    def value_of(attribute: Message) -> str:
        return "".join(f"{kind} {value}" for kind, value in attribute.get("value", {}).items())

    def attributes(message: Message) -> list[str]:
        items = (tables["attributeTable"][at] for at in message.get("attributeIndices", []))
        return sorted(f"{entry('stringTable', x, 'keyStrindex')}={value_of(x)}" for x in items)

    def type_name(message: Message) -> str:
        return ":".join(entry("stringTable", message, x) for x in ("typeStrindex", "unitStrindex"))

    def line_name(line: Message) -> str:
        function = entry("functionTable", line, "functionIndex")
        return f"{entry('stringTable', function, 'nameStrindex')}:{line.get('line', 0)}"

    frames = [
        "+".join([*map(line_name, location.get("lines", [])), *attributes(location)])
        for location in tables.get("locationTable", [])
    ]

    def add_sample(sample: Message, samples: Counter[str]) -> None:
        stack = entry("stackTable", sample, "stackIndex").get("locationIndices", [])
        link = entry("linkTable", sample, "linkIndex") if sample.get("linkIndex") else {}
        key = f"{';'.join(frames[at] for at in reversed(stack))} {attributes(sample)}"
        key += "".join(f" {name}={value}" for name, value in sorted(link.items()))
        times = sample.get("timestampsUnixNano") or [0] * len(sample["values"])
        for time, value in zip(times, sample["values"], strict=True):
            samples[f"{key} at {time}" if time else key] += int(value)

    for number, resource in enumerate(body.get("resourceProfiles", [])):
        found = content.setdefault(f"resource{number}", {})
        found["attributes"] = {x["key"]: value_of(x) for x in resource["resource"]["attributes"]}
        for scope in resource["scopeProfiles"]:
            found["scope"] = scope["scope"]["name"]
            for profile in scope.get("profiles", []):
                facts = found.setdefault("profiles", {}).setdefault(
                    type_name(profile["sampleType"]), {"samples": Counter()}
                )
                facts["periodType"] = type_name(profile.get("periodType", {}))
                for key in ("period", "timeUnixNano", "durationNano"):
                    facts[key] = str(profile.get(key, 0))
                for sample in profile.get("samples", []):
                    add_sample(sample, facts["samples"])


def otlp_content(bodies: list[bytes], is_json: bool) -> Message:
    """Several bodies are the parts of one --split, which may cut anywhere."""
    content: Message = {}
    for body in bodies:
        schema = read_schema("otlp.proto")
        add_otlp_body(json.loads(body) if is_json else parse(body, schema, "ProfilesData"), content)
    for resource in content.values():
        for facts in resource.get("profiles", {}).values():
            facts["samples"] = as_lines(facts["samples"])
            if len(bodies) > 1:
                del facts["timeUnixNano"], facts["durationNano"]
    return content
