"""The two builds, and running a command line on either."""

import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
RELEASE = Path(os.environ["JFRKIT_RELEASE"])
"""Set by compat/run. It holds source/, installed/ and the cached results."""

TIMEOUT_S = 300


@dataclass(frozen=True)
class Build:
    bin: Path
    lib: Path
    includes: tuple[Path, ...]

    @cached_property
    def environment(self) -> dict[str, str]:
        return {
            "PATH": f"{self.bin}:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
            "LIB": str(self.lib),
            "INCLUDES": " ".join(f"-I{folder}" for folder in self.includes),
            "OLD": str(RELEASE),
            "COMPAT": str(HERE),
        }

    def run(self, command: str, folder: Path) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["sh", "-c", command],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_S,
            check=False,
        )


def released() -> Build:
    prefix = RELEASE / "installed"
    return Build(prefix / "bin", prefix / "lib", (prefix / "include",))


def current(folder: Path) -> Build:
    """An installed tree has its own headers. A build folder has those of this checkout."""
    if (folder / "include/jfrkit").is_dir():
        return Build(folder / "bin", folder / "lib", (folder / "include",))
    headers = [*ROOT.glob("include/jfrkit"), *ROOT.glob("*/include/jfrkit")]
    return Build(folder / "bin", folder / "lib", tuple(path.parent for path in headers))
