"""Runs the scenarios of programs/neighbor.c under the agent."""

import profiled

CPU = "event=cpu,interval=1ms"
PERF = "event=cpu-clock,interval=1ms"


class TestCase(profiled.TestCase):
    def run_scenario(self, options, *scenario, late=False, prefix=(), beside=None):
        """If `late`, the scenario itself starts the recording. `beside` is preloaded too."""
        command = f"{'LATE_COMMAND' if late else 'JFRKIT_AGENT'}=start,file=out.jfr,{options}"
        preload = f"LD_PRELOAD={profiled.AGENT} {beside or ''}"
        program = profiled.BUILT / ("profiled_neighbor_lazy" if beside else "profiled_neighbor")
        return self.run_program(*prefix, "env", command, preload, program, *scenario)

    def exec_with_pending(self, options):
        return self.run_scenario(options, "exec_with_pending", late=True).out

    def neighbor(self, options, *scenario, err=r"\A\Z", **how):
        """The recording, with the numbers that the program printed as .saw."""
        result = self.run_scenario(options, *scenario, **how)
        self.assertRegex(result.err, err)
        recording = self.read()
        pairs = (word.split("=") for word in result.out.split())
        recording.saw = {name: int(value) for name, value in pairs}
        return recording

    def assert_sampled_afterwards(self, recording):
        """The scenarios end with 150 ms in this function."""
        self.assertGreater(len(profiled.having(recording.cpu, "afterwards")), 50)

    def lost(self, recording, reason):
        return profiled.total(
            [e for e in recording.of("jfrkit.Lost") if reason in e.reason], "count"
        )
