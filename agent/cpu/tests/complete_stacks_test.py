"""For scripts/test-aarch64: nearly every stack of CompileLoad reaches its root."""

from collections import Counter

import profiled

import harness

ROOT = "java.lang.Thread.run"


class CompleteStacks(profiled.TestCase):
    def test_compile_load(self):
        cpu = self.profile_java("event=cpu,interval=1ms", "CompileLoad", "3", "1").cpu
        signals = profiled.signals_of(cpu)
        java = [e for e in signals if e.thread == "compiler-0"]
        cut = [e for e in signals if e.names[0].startswith("[incomplete")]
        cut += [e for e in java if e not in cut and e.names[0] not in (ROOT, "[truncated]")]
        causes = Counter(f"{e.names[0]} {e.names[1:2]}" for e in cut).most_common(12)
        print(f"JDK {self.release}: {len(cut)} of {len(signals)} stacks are incomplete", causes)
        self.assertGreater(len(java), 100)
        self.assertLessEqual(len(cut), len(signals) / 100)


if __name__ == "__main__":
    harness.main()
