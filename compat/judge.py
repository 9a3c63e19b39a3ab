"""Runs each line of commands.txt on the release and on a build, and compares the outcomes."""

import argparse
import gzip
import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from builds import HERE, RELEASE, ROOT, Build, current, released
from decode import decode, help_content
from differences import Intended, differences, glob, read_intended
from inputs import find_inputs, has_corpus

SHOWN_CASES, SHOWN_LINES, SHOWN_COLUMNS = 12, 4, 200
NO_INPUT = "none"


@dataclass(frozen=True)
class Case:
    command: str
    input_name: str
    input_path: Path | None
    is_quick: bool

    def line(self, input_word: object) -> str:
        return self.command.replace("{}", str(input_word))


def read_cases(inputs: dict[str, Path]) -> list[Case]:
    cases = []
    chosen: list[tuple[str, Path | None, bool]] = []
    for line in (HERE / "commands.txt").read_text().replace("\\\n", "").splitlines():
        if line.startswith("@"):
            quick, _, others = (part.split() for part in line[1:].partition("|"))
            chosen = [
                (name, path, bool(glob(quick).match(name)))
                for name, path in {NO_INPUT: None, **inputs}.items()
                if glob(quick + others).match(name)
            ]
        elif line and not line.startswith("#"):
            cases += [Case(" ".join(line.split()), *item) for item in chosen]
    return cases


def untried_options(cases: list[Case]) -> Iterator[str]:
    """Those in the release's --help that no command has."""

    def listed(program: str) -> dict[str, bool]:
        return help_content(released().run(f"{program} --help", HERE).stdout.decode())

    commands = {case.command for case in cases}
    subcommands = [f"jfrkit {name}" for name in listed("jfrkit") if not name.startswith("-")]
    for program in ("jfr2flame", *subcommands):
        words = {word for line in commands if program in line for word in line.split()}
        yield from (f"{program} {option}" for option in listed(program) if option not in words)


@cache
def file_digest(path: Path) -> str:
    return hashlib.sha1(path.read_bytes()).hexdigest()


def cached(key: list[str], compute: Callable[[], Any]) -> Any:
    path = RELEASE / "results" / hashlib.sha1(repr(key).encode()).hexdigest()
    if path.exists():
        return json.loads(gzip.decompress(path.read_bytes()))
    value = compute()
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(gzip.compress(json.dumps(value).encode(), 1))
    draft.rename(path)
    return value


@dataclass
class Outcome:
    build: Build
    folder: Path
    status: int
    names: list[str]

    def digest(self) -> str:
        digest = hashlib.sha1(repr((self.status, self.names)).encode())
        for name in self.names:
            digest.update(hashlib.sha1((self.folder / name).read_bytes()).digest())
        return digest.hexdigest()

    def decoded(self) -> dict[str, Any]:
        return {"status": self.status, **decode(self.build, self.folder, self.names)}


@contextmanager
def run(build: Build, case: Case) -> Iterator[Outcome]:
    """In an empty folder with a link to the input, so that no output holds a path."""
    with tempfile.TemporaryDirectory(prefix="jfrkit-compat-") as name:
        folder = Path(name)
        if case.input_path:
            (folder / case.input_path.name).symlink_to(case.input_path)
        result = build.run(case.line(Path(case.input_name).name), folder)
        (folder / "stdout").write_bytes(result.stdout)
        files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
        names = sorted(str(path.relative_to(folder)) for path in files)
        yield Outcome(build, folder, result.returncode, names)


def compare(build: Build, case: Case) -> list[str]:
    """Decodes only when the bytes differ, which keeps the usual run fast."""

    def of_release(view: Callable[[Outcome], Any], *sources: str) -> Any:
        def compute() -> Any:
            with run(released(), case) as outcome:
                return view(outcome)

        # Commands with no input use this machine's tools, whose results may change.
        if not case.input_path:
            return compute()
        paths = [case.input_path, *(HERE / name for name in ("builds.py", "judge.py", *sources))]
        key = [view.__name__, case.command, case.input_name, *map(file_digest, paths)]
        return cached(key, compute)

    with run(build, case) as new:
        if new.digest() == of_release(Outcome.digest):
            return []
        old = of_release(Outcome.decoded, "decode.py", "protobuf.py")
        if "cannot be decoded: " in str(list(old.values())):
            return [f"the release's output cannot be decoded: {old!r:.300}"]
        return list(differences(old, new.decoded()))


def unintended(case: Case, found: list[str], intended: list[Intended]) -> list[str]:
    left = found
    for entry in intended:
        if entry.covers(case.command, case.input_name) and any(map(entry.differs.match, found)):
            entry.is_used = True
            left = [line for line in left if not entry.differs.match(line)]
    return left


def is_stale(entry: Intended, cases: list[Case], ran: set[Case]) -> bool:
    """Only a run of every case that an entry could cover can tell."""
    covered = {case for case in cases if entry.covers(case.command, case.input_name)}
    saw_all_inputs = has_corpus() or bool(covered and entry.names_its_inputs)
    return not entry.is_used and saw_all_inputs and covered <= ran


def shorten(line: str) -> str:
    line = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], line)
    half = SHOWN_COLUMNS // 2
    return line if len(line) <= SHOWN_COLUMNS else f"{line[:half]} ... {line[-half:]}"


def report(failures: list[tuple[Case, list[str]]], in_full: bool) -> None:
    for case, lines in failures if in_full else failures[:SHOWN_CASES]:
        print(f"command = {case.command}\ninput = {case.input_name}")
        if case.input_path:
            print(f"  $ {case.line(case.input_path)}")
        for line in lines if in_full else map(shorten, lines[:SHOWN_LINES]):
            print(f"    {line}")
        if len(lines) > SHOWN_LINES and not in_full:
            print(f"    and {len(lines) - SHOWN_LINES} more")
        print()
    if len(failures) > SHOWN_CASES and not in_full:
        print(f"And {len(failures) - SHOWN_CASES} more commands. Give a pattern, or --verbose.")
    if failures:
        print(f"The release's programs are in {released().bin}. To repeat some commands only:")
        print("  compat/run --verbose PATTERN...")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "compat/run",
        description=__doc__,
        epilog=f"The release is installed in {released().bin.parent}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("patterns", nargs="*", metavar="PATTERN", help="text that the command or input must have")
    add("--quick", action="store_true", help="use a few small inputs")
    add("--verbose", action="store_true", help="show every difference in full")
    add("--build", type=Path, default=ROOT / "build/dev", help="the folder with bin/ and lib/")
    add("--intended", type=Path, default=HERE / "intended.ini", help="the intended differences")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    build = current(arguments.build.resolve())
    for program in ("jfr2flame", "jfrkit"):
        if not (build.bin / program).exists():
            sys.exit(f"{build.bin / program} is not built")
    intended = read_intended(arguments.intended)
    cases = read_cases(find_inputs())
    if untried := list(untried_options(cases)):
        sys.exit(f"commands.txt needs a command with each of these: {', '.join(untried)}")

    patterns = [glob([f"*{pattern}*"]) for pattern in arguments.patterns]
    chosen = [
        case
        for case in cases
        if (case.is_quick or not arguments.quick)
        and all(pattern.match(f"{case.command} {case.input_name}") for pattern in patterns)
    ]
    if not chosen:
        sys.exit("no command matches")
    failures = []
    with ProcessPoolExecutor() as workers:
        results = workers.map(partial(compare, build), chosen, chunksize=4)
        for case, found in zip(chosen, results, strict=True):
            if left := unintended(case, found, intended):
                failures.append((case, left))

    report(failures, arguments.verbose)
    stale = [entry for entry in intended if is_stale(entry, cases, set(chosen))]
    for entry in stale:
        print(f"{arguments.intended.name}: [{entry.title}] matches no difference. Remove it.")
    used = sum(entry.is_used for entry in intended)
    print(
        f"{len(chosen)} commands{'' if has_corpus() else ' (no corpus)'}: {len(failures)} differ "
        f"from the release; intended differences met: {used}"
    )
    return 1 if failures or stale else 0


if __name__ == "__main__":
    sys.exit(main())
