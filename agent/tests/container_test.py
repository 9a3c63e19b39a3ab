"""The snapshot before a container's memory limit is reached."""

import agent_harness
import evidence_test
from agent_harness import MIB, agentpath
from holders import bytes_by_step

import harness


class Container(evidence_test.TestCase):
    def test_a_snapshot_is_taken_near_the_containers_limit(self):
        """The limit is made up: a folder stands for /sys/fs/cgroup in a mount namespace."""
        isolate = ["unshare", "--map-root-user", "--mount"]
        if self.run_program(*isolate, "true", status=None).returncode != 0:
            self.skipTest("needs user namespaces")
        group = self.dir / "cgroup"
        (group / "memory").mkdir(parents=True)

        def report(used):
            for name in ("memory.current", "memory/memory.usage_in_bytes"):
                (group / "next").write_text(f"{used * MIB}\n")
                (group / "next").rename(group / name)

        for name in ("memory.max", "memory/memory.limit_in_bytes"):
            (group / name).write_text(f"{1000 * MIB}\n")
        report(500)
        mount = [*isolate, "sh", "-c", 'mount --bind cgroup /sys/fs/cgroup && exec "$@"', "sh"]
        java = agent_harness.java_command(agentpath("start,live=16k,roots,file=a.jfr"), "Fill")
        jvm = agent_harness.Jvm(self, mount + java)
        self.assertEqual(jvm.ask("keep 20"), "done")
        report(920)
        self.wait_until(lambda: b"container nearly" in (self.dir / "a.jfr").read_bytes())
        self.assertEqual(jvm.finish(), (0, ""))
        self.assertEqual(self.reasons(), ["container nearly full", "stop"])
        self.assert_near(bytes_by_step(self.snapshots()[0][1])["Fill::KEPT"], 20 * MIB, 0.20)


if __name__ == "__main__":
    harness.main()
