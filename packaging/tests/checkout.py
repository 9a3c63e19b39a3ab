"""A fresh clone of the last commit, and an environment that knows nothing of this checkout."""

import os
import subprocess
import unittest

import harness

URL = harness.ROOT.as_uri()
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith("JFRKIT_") and name not in ("PYTHONPATH", "LD_LIBRARY_PATH")
}


def run(*command, cwd=None):
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(words)}\n{done.stdout}")
    return done.stdout


def clone(folder):
    if not (harness.ROOT / ".git").exists():
        raise unittest.SkipTest("this is no git checkout")
    run(harness.tool("git"), "clone", "--quiet", URL, folder)
    return folder
