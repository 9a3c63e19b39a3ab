"""Today's programs beside those of a release, in the folder $JFRKIT_RELEASE_BIN."""

import harness
from harness import Command

EVENT = "jdk.ObjectAllocationInNewTLAB"
COMMANDS = (
    "jfr2flame --alloc -o html --out -",
    "jfr2flame --alloc -o collapsed --out -",
    "jfr2flame --alloc -o otlp --out -",
    "jfrkit summary",
    "jfrkit leaks",
    "jfrkit shrink --dry-run",
    f"jfrkit table --event {EVENT}",
)


def main() -> None:
    arguments = harness.arguments(__doc__, ["typical", "stacks", "events"])
    release = harness.peer("JFRKIT_RELEASE_BIN")
    if not release:
        print("\nJFRKIT_RELEASE_BIN is not set")
        return
    for case in arguments.cases:
        source, rows = harness.recording(case), []
        for line in COMMANDS:
            name, *words = line.split()
            programs = (harness.program(name), release / name)
            commands = [Command(line, [program, *words, source]) for program in programs]
            now, then = harness.measure(commands, arguments.runs)
            times = (
                f"{now.seconds:.4f}",
                f"{then.seconds:.4f}",
                f"{now.seconds / then.seconds:.2f}",
            )
            rows.append([line, *times, f"{now.peak_mb:.0f}", f"{then.peak_mb:.0f}"])
        header = ["Command", "Median s", "Release", "Ratio", "Peak MB", "Release"]
        harness.print_table(source.name, header, rows)


if __name__ == "__main__":
    main()
