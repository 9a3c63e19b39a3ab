"""The Python package, installed for $JFRKIT_ARROW_PYTHON, which has pyarrow and the like."""

import os
import subprocess
import unittest

import harness


def python():
    if not os.environ.get("JFRKIT_ARROW_PYTHON"):
        raise unittest.SkipTest("JFRKIT_ARROW_PYTHON is not set")
    return os.environ["JFRKIT_ARROW_PYTHON"]


def pip(*arguments, **variables):
    command = [python(), "-m", "pip", "--quiet", *map(str, arguments), "--no-index"]
    subprocess.run(command, env=os.environ | variables, check=True)


def install_wheel(folder):
    """Packs the library that is under test. Gives the folder for PYTHONPATH."""
    library = str(harness.LIB / "libjfrkit.so")
    pip("wheel", "--wheel-dir", folder, harness.ROOT / "python", JFRKIT_LIBRARY=library)
    (wheel,) = folder.glob("jfrkit-*.whl")
    pip("install", "--target", folder / "site", wheel)
    return folder / "site"
