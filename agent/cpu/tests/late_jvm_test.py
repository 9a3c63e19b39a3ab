"""A C program that makes a JVM before, during or between recordings."""

import os
import unittest

import profiled
from profiled import BUILT, having

import harness

CPU = "event=cpu,interval=1ms,cstack=vmx,lock"


class LateJvm(profiled.TestCase):
    def host(self, *steps, program="profiled_host", **variables):
        if not (BUILT / program).exists():
            raise unittest.SkipTest("no libjvm.so to link with")
        variables["LIBJVM"] = str(next(self.jdk.glob("**/server/libjvm.so")))
        variables["JVM_OPTION_1"] = f"-Djava.class.path={profiled.classes()}"
        variables["JVM_OPTION_2"] = profiled.WORKLOAD
        result = self.run_program(BUILT / program, *steps, env={**os.environ, **variables})
        self.assertNotIn("jfrkit", result.err)

    def assert_has_c(self, recording):
        self.assert_cpu_ms(having(recording.cpu, "main", "run_c", "burn_for"), 100)

    def assert_has_java(self, recording):
        mixed = having(recording.cpu, "_start", "main", "run_java", "Mixed.inner", "burn_for")
        self.assert_cpu_ms(mixed, 150)

    def test_the_jvm_first(self):
        self.host("jvm", f"start,{CPU},file=out.jfr", "burn", "java", "stop")
        recording = self.read()
        self.assert_has_c(recording)
        self.assert_has_java(recording)

    def test_the_recording_first(self):
        preload = {"LD_PRELOAD": str(profiled.AGENT), "JFRKIT_AGENT": f"start,{CPU},file=out.jfr"}
        for program in ["profiled_host", "profiled_host_linked"]:
            with self.subTest(program):
                self.host("burn", "jvm", "java", program=program, **preload)
                recording = self.read()
                self.assert_has_c(recording)
                self.assert_has_java(recording)

    def test_a_recording_on_either_side_of_the_jvms_start(self):
        first, second = (f"start,{CPU},file={name}.jfr" for name in ["first", "second"])
        self.host(first, "burn", "stop", "jvm", second, "java", "stop")
        self.assert_has_c(self.read("first.jfr"))
        self.assert_has_java(self.read("second.jfr"))

    def test_a_forked_child_can_record_and_make_a_jvm(self):
        parent, child = (f"start,{CPU},wall,file={name}.jfr" for name in ["parent", "child"])
        self.host(parent, "burn", "fork", child, "burn", "jvm", "java")
        self.assert_has_c(self.read("parent.jfr"))
        recording = self.read("child.jfr")
        self.assert_has_c(recording)
        self.assert_has_java(recording)

    def test_the_variable_is_ignored_where_the_jvm_loads_the_library(self):
        result = self.java("", "-version", env={**os.environ, "JFRKIT_AGENT": "start"})
        self.assertIn("jfrkit: JFRKIT_AGENT is ignored", result.err)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_the_java_launcher_is_such_a_program(self):
        java = [self.jdk / "bin/java", profiled.WORKLOAD, "-cp", profiled.classes()]
        self.assertNotIn("jfrkit", self.preloaded(CPU, *java, "Mixed").err)
        self.assert_cpu_ms(having(self.read().cpu, "Mixed.main", "burn_for"), 150)


if __name__ == "__main__":
    harness.main()
