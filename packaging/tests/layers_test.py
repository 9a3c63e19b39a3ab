"""The code depends only in the direction that docs/architecture.md gives, and has no cycles."""

import graphlib
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import harness

# Each folder may use those that it names, and whatever they may use.
USES = {
    "base": [],
    "reader": ["base"],
    "writer": ["base"],
    "dataset": ["reader"],
    "profile": ["dataset"],
    "analysis": ["profile"],
    "page": ["analysis"],
    "convert": ["page"],
    "shrink": ["dataset", "writer"],
    "agent": ["writer"],
    "cli": ["convert", "shrink", "agent/include"],
}
INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)


def allowed(layer):
    return {layer}.union(*(allowed(used) for used in USES.get(layer, [])))


def sources():
    paths = (path for layer in USES for path in (harness.ROOT / layer).rglob("*.[ch]"))
    return sorted(path.relative_to(harness.ROOT) for path in paths if "tests" not in path.parts)


def includes():
    """{file: the project's files that it includes}"""
    files = sources()
    names = {str(path).split("/include/")[-1]: path for path in files}
    return {
        path: {
            names[name]
            for name in INCLUDE.findall((harness.ROOT / path).read_text())
            if name in names
        }
        for path in files
    }


def calls():
    """{source file: those whose functions or data it refers to}, from the build's objects."""
    graph, build = {}, harness.BIN.parent
    for layer in USES:
        objects = {}
        for path in (build / layer / "CMakeFiles").glob("jfr*.dir/**/*.c.o"):
            source = Path(layer, str(path).split(".dir/", 1)[1].removesuffix(".o"))
            if (harness.ROOT / source).exists() and "tests" not in source.parts:
                objects[str(path)] = source
        if not objects:
            continue
        listing = subprocess.check_output(["nm", "-AgP", *objects], text=True)
        defined, used = {}, defaultdict(set)
        for line in listing.splitlines():
            name, symbol, kind = line.split()[:3]
            source = objects[name.removesuffix(":")]
            if kind in "Uw":
                used[source].add(symbol)
            else:
                defined[symbol] = source
        for source, symbols in used.items():
            graph[source] = {defined[symbol] for symbol in symbols if symbol in defined}
    return graph


def grouped(graph, group_of):
    groups = defaultdict(set)
    for path, used in graph.items():
        groups[group_of(path)] |= {group_of(other) for other in used} - {group_of(path)}
    return groups


def find_cycle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(map(str, reversed(error.args[1])))
    return None


def cycles_by_layer(graph):
    found = {
        layer: find_cycle({a: b for a, b in graph.items() if a.parts[0] == layer}) for layer in USES
    }
    return [cycle for cycle in found.values() if cycle]


def subfolder(path):
    """Files at the top of a layer stand alone: some lie below its subfolders, and some above."""
    return Path(*path.parts[:2])


class Layers(harness.TestCase):
    maxDiff = None

    def test_includes_go_only_down(self):
        wrong = [
            f"{path} includes {used}"
            for path, all_used in includes().items()
            for used in all_used
            if not any(used.is_relative_to(folder) for folder in allowed(path.parts[0]))
        ]
        self.assertEqual(wrong, [])

    def test_no_files_include_each_other(self):
        self.assertEqual(cycles_by_layer(includes()), [])

    def test_no_files_call_each_other(self):
        graph = calls()
        self.assertIn(Path("dataset/streams.c"), graph[Path("dataset/scan.c")])
        self.assertEqual(cycles_by_layer(grouped(graph, lambda path: path)), [])

    def test_no_folders_use_each_other(self):
        self.assertEqual(cycles_by_layer(grouped(includes(), subfolder)), [])
        self.assertEqual(cycles_by_layer(grouped(calls(), subfolder)), [])

    def test_only_the_command_line_names_options(self):
        option = re.compile(r'"[^"\n]*(?<![\w<!-])--[a-z][^"\n]*"')
        found = [
            f"{path}: {text}"
            for path in sources()
            if path.parts[0] not in ("cli", "agent")
            for text in option.findall((harness.ROOT / path).read_text())
            if "`" not in text  # A whole command to run is advice about another program.
        ]
        self.assertEqual(found, [])


if __name__ == "__main__":
    harness.main()
