"""What a command wrote, as a tree of the facts that must stay. The encoding is free to change."""

import gzip
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from builds import Build, released
from protobuf import otlp_content, pprof_content

KINDS = (
    *("--cpu", "--cpu-time", "--wall", "--alloc", "--live", "--live --retained", "--lock"),
    *("--nativelock", "--trace", "--nativemem"),
)
LATER_PART = re.compile(r"\.part\d+(?=\.)")


def as_text(data: bytes) -> str:
    """With a line break at its end, even a short text is compared line by line."""
    return data.decode(errors="backslashreplace") + "\n"


def decompress(data: bytes) -> tuple[str, bytes]:
    if data.startswith(b"\x1f\x8b"):
        return "gzip", gzip.decompress(data)
    if data.startswith(b"\x04\x22\x4d\x18"):
        lz4 = subprocess.run(["lz4", "-dc"], input=data, capture_output=True, check=True)
        return "lz4", lz4.stdout
    return "none", data


def stacks(build: Build, path: Path) -> dict[str, str]:
    """Collapsed text for each kind of profile that a page or a recording has."""
    found = {}
    extra = ["--from 1s"] if "heatmap" in path.name else []
    for kind in ("", *KINDS):
        for variant in ("", "--total", *extra):
            options = f"{kind} {variant}".strip()
            command = f"jfr2flame -j1 {options} -t --lines -o collapsed {path.name} -"
            text = build.run(command, path.parent).stdout
            if not text:
                break
            found[options or "default"] = as_text(text)
    return found


def page_content(build: Build, path: Path, data: bytes) -> dict[str, Any]:
    title = re.search(rb"<title>(.*?)</title>", data, re.S)
    return {"title": title and title[1].decode(), "stacks": stacks(build, path)}


def recording_content(path: Path) -> dict[str, Any]:
    """As the release reads it. The events may be in any order."""
    result = released().run(f"jfrkit print --exact --stack-depth 2048 {path.name}", path.parent)
    events = (" ".join(event.split()) for event in as_text(result.stdout).split("\n}\n"))
    return {"status": result.returncode, "events": "\n".join(sorted(events)) + "\n"}


def help_content(text: str) -> dict[str, bool]:
    """Each option, with whether it takes a value, and each subcommand."""
    found = {}
    for short, long, value in re.findall(r"^  (?:(-\w), |    )(--[\w-]+)( [A-Z]+\b)?", text, re.M):
        found.update({name: bool(value) for name in (short, long) if name})
    commands = text.partition("\nCommands:\n")[2]
    return found | dict.fromkeys(re.findall(r"^  ([a-z]+)  ", commands, re.M), False)


def text_content(data: bytes) -> Any:
    text = as_text(data)
    if text.startswith("Usage: "):
        return help_content(text)
    if not text.startswith(("{", "[\n", "[{")):
        return text
    try:
        document = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.split("\n") if line]
    if isinstance(document, dict) and isinstance(document.get("notes"), list):
        document["notes"] = "a list, whose wording is free"
    return document


def file_content(build: Build, path: Path) -> Any:
    compression, data = decompress(path.read_bytes())
    content: Any
    if data.startswith(b"FLR\0"):
        content = recording_content(path)
    elif data[:14].lower() == b"<!doctype html":
        content = page_content(build, path, data)
    elif data.startswith(b'{"resourceProfiles"'):
        content = {"otlp-json": otlp_content([data], is_json=True)}
    elif ".otlp" in path.suffixes:
        parts = sorted(path.parent.glob(path.name.replace(".", ".part*.", 1)))
        bodies = [data, *(decompress(part.read_bytes())[1] for part in parts)]
        content = {"is split": bool(parts), **otlp_content(bodies, is_json=False)}
    elif {".pprof", ".pb"} & set(path.suffixes):
        content = pprof_content(data)
    else:
        content = text_content(data)
    return content if compression == "none" else {compression: content}


def decode(build: Build, folder: Path, names: list[str]) -> dict[str, Any]:
    names = [name for name in names if not LATER_PART.search(name)]
    outcome: dict[str, Any] = {"files": "\n".join(names) + "\n"}
    for name in names:
        try:
            outcome[name] = file_content(build, folder / name)
        except (ValueError, LookupError, OSError, EOFError, subprocess.SubprocessError) as error:
            outcome[name] = f"cannot be decoded: {error!r}"
    return outcome
