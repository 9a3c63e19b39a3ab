"""Runs the README's commands, in order, in a fresh clone and with a home folder of their own."""

import re

import checkout

import harness


def blocks():
    return re.findall(r"^```sh\n(.*?)^```", (harness.ROOT / "README.md").read_text(), re.S | re.M)


class Readme(harness.TestCase):
    def test_every_command_works(self):
        harness.jdk()
        source = checkout.clone(self.dir / "jfrkit")
        # scripts/test is what runs the tests, so it only has to be there.
        script, count = re.subn(
            r"^scripts/test\b", "test -x scripts/test", "".join(blocks()), flags=re.M
        )
        self.assertEqual(count, 1)
        path = f"{self.dir}/.local/bin:{checkout.ENVIRONMENT['PATH']}"
        environment = {**checkout.ENVIRONMENT, "HOME": str(self.dir), "PATH": path}
        self.run_program("bash", "-euxc", script, cwd=source, env=environment, timeout=1200)

        # How much CompileLoad leaks in its few seconds depends on the machine.
        self.assertIn("jfrkit.Snapshot", self.jfrkit("summary", source / "heap.jfr").out)
        expected = self.collapsed(source / "app.jfr.gz")
        for name in ("flamegraph.html", "app.html", "small.jfr.gz", "for-support.jfr.gz"):
            self.assertEqual(self.collapsed(source / name), expected, name)


if __name__ == "__main__":
    harness.main()
