"""The options that change a profile after it is read."""

import re
from collections import Counter

import synthetic

import harness
from harness import TESTDATA

PROFILER = TESTDATA / "async-profiler.jfr.gz"

STACKS = b"""\
main;a/B.run_[j];read 50
main;a/B.run_[i];byte[]_[i] 3
main;a/B.run_[i] 40
main;other 6
idle 1
"""


class Case(harness.TestCase):
    def lines(self, *options, text=STACKS):
        return self.jfr2flame("-o", "collapsed", *options, "-", "-", stdin=text).out.splitlines()


class Filters(Case):
    def test_text_beside_a_recording_does_not_change_what_its_frames_match(self):
        self.write("more.collapsed", b"other 1\n")
        options = ["--cpu", "-I", r"java/lang/Thread\.run", "-o", "otlp-json", "--out", "-"]
        counts = [
            self.jfr2flame(*options, PROFILER, *more).out.count('"locationIndices"')
            for more in ([], ["more.collapsed"])
        ]
        self.assertGreater(counts[0], 0)
        self.assertEqual(counts[1], counts[0])

    def test_patterns_match_whole_names_without_suffixes(self):
        self.assertEqual(self.lines("-I", "B.run"), [])
        self.assertEqual(self.lines("-I", "other", "-I", "id.*"), ["idle 1", "main;other 6"])
        self.assertEqual(
            self.lines("-I", r"a/B\.run", "-X", "read", "-X", r"byte\[\]"), ["main;a/B.run_[i] 40"]
        )

    def test_a_thread_is_a_frame_only_where_it_is_shown(self):
        pattern = r"\[compute tid=\d+\]"
        everything = self.collapsed("--cpu", "-t", PROFILER)
        expected = {s: value for s, value in everything.items() if s.startswith("[compute ")}
        self.assertTrue(expected)
        self.assertEqual(self.collapsed("--cpu", "-t", "-I", pattern, PROFILER), expected)
        result = self.jfr2flame("--cpu", "-I", pattern, PROFILER, "out.html")
        self.assertIn("no stack passes", result.err)

    def test_skip_counts_the_thread_and_the_class(self):
        self.assertEqual(self.lines("--skip", 2), ["byte[]_[i] 3", "read 50"])
        self.assertEqual(
            self.collapsed("--alloc", "-t", "--skip", 3, PROFILER),
            self.collapsed("--alloc", "--skip", 2, PROFILER),
        )

    def test_reverse_keeps_the_thread_at_the_root(self):
        text = b"[t tid=1];a;b;int[]_[i] 2\nc;d 1\n"
        self.assertEqual(self.lines("-r", text=text), ["[t tid=1];int[]_[i];b;a 2", "d;c 1"])

    def test_minwidth_measures_a_frame_with_its_callees_in_all_tiers(self):
        self.assertEqual(self.lines("--minwidth", 60), ["main;a/B.run_[i] 40"])
        self.assertEqual(len(self.lines("--minwidth", "6%")), 3)
        self.assertEqual(len(self.lines("--minwidth", 1)), 5)

    def test_grain_divides_the_sum(self):
        whole = self.collapsed("--wall", PROFILER)
        coarse = self.collapsed("--wall", "--grain", 10, PROFILER)
        self.assertEqual(sum(coarse.values()), sum(whole.values()) // 10)
        for stack, count in whole.items():
            self.assertLess(abs(coarse.get(stack, 0) - count / 10), 1)


class Classify(Case):
    def test_categories(self):
        """Each is what jfrconv 4.5 gives such a stack in a recording."""
        cases = {
            "thread_native_entry;CompileBroker::compiler_thread_loop;x": "[jit]",
            "thread_native_entry;WorkerThread::run": "[gc]",
            "java_start;Verifier::verify": "[vm]",
            "A.a_[j];WorkerThread::run": "[c2_comp]_[i]",
            "A.a_[0];B.b_[1];C.c_[i]": "[c1_comp]_[1]",
            "A.a_[j];Runtime1::new_instance": "[c1_comp]_[1]",
            "A.a_[j];B.b_[0];fault_[k]": "[Interpreter]",
            "A.a_[j];JVM_Sleep;nanosleep": "[vm]",
            "not_walkable_Java;clock_gettime": "[vm]",
            "A.a_[j];read": "[native]",
            "A.a_[j];jbyte_arraycopy": "[c2_comp]_[i]",
            "A.a_[j];itable stub": "[vtable_stubs]",
            "A.a_[j];I2C/C2I adapters(0xb)": "[c2i_adapter]_[i]",
            "A.a_[0];I2C/C2I adapters(0xb)": "[Interpreter]",
            "InstanceKlass::initialize_impl;A.a_[0]": "[class_init]",
            "LinkResolver::resolve_invoke;p/MyClassLoader.loadClass:7_[0];A.a_[j]": "[class_load]",
            "p/ClassLoader.loadClass_[0];SystemDictionary::resolve_or_null": "[class_resolve]",
            "A.a_[j];Verifier::verify;x": "[class_verify]",
            "java/lang/invoke/LambdaMetafactory.metafactory_[0];A.a_[j]": "[lambda_init]",
        }
        text = "".join(f"{stack} 1\n" for stack in cases).encode()
        expected = sorted(f"{category};{stack} 1" for stack, category in cases.items())
        self.assertEqual(self.lines("--classify", text=text), expected)

    def test_what_a_java_frame_calls(self):
        cases = {
            "A.a_[j];pthread_cond_signal": "[c2_comp]_[i]",
            "A.a_[0];os::naked_yield;sched_yield": "[native]",
            "A.a_[j];B.b_[i];clock_gettime": "[c2_comp]_[i]",
            "A.a_[j];JVM_InvokeMethod;call_stub;B.b_[1]": "[c1_comp]_[1]",
            "p.ClassLoader.loadClass@3_[j];read": "[class_load]",
        }
        for stack, category in cases.items():
            found = self.lines("--classify", text=f"{stack} 1\n".encode())
            self.assertEqual(found, [f"{category};{stack} 1"])

    def test_frame_types_of_openj9_and_graalvm(self):
        cases = {
            ("INTERPRETED",): "[Interpreter];A.a_[0]",
            ("JIT", "JIT_INLINED"): "[c2_comp]_[i];A.a_[j];A.a_[i]",
            ("JIT", "NATIVE"): "[native];A.a_[j];A.a",
            ("AOT compiled",): "[c2_comp]_[i];A.a_[j]",
        }
        chunk = synthetic.Chunk()
        chunk.declare("jdk.types.FrameType", "description:java.lang.String", simpleType="true")
        chunk.declare("Frame", "method:*jdk.types.Method", "type:*jdk.types.FrameType")
        number, _, attributes = chunk.types["jdk.types.StackFrame"]
        chunk.types["jdk.types.StackFrame"] = (number, chunk.types["Frame"][1], attributes)
        chunk.declare_event("jdk.ExecutionSample", "stackTrace:*jdk.types.StackTrace")
        method = chunk.constant("jdk.types.Method", chunk.java_class("A"), "a", "()V")
        for types in cases:
            frames = [(method, chunk.constant("jdk.types.FrameType", t)) for t in reversed(types)]
            stack = chunk.constant("jdk.types.StackTrace", False, frames)
            chunk.event("jdk.ExecutionSample", 0, stack)
        self.write("a.jfr", bytes(chunk))
        self.assertEqual(self.collapsed("--classify", "a.jfr"), dict.fromkeys(cases.values(), 1))


class Diff(Case):
    def diff(self, *options):
        self.write("base", b"a;B.b_[j] 10\na;gone 6\na;p/F$$Lambda$3/0x0000123.run_[j] 4\n")
        self.write("new", b"a;B.b_[i] 30\na;fresh 18\na;p/F$$Lambda$4/0x0000999.run_[j] 12\n")
        return self.jfr2flame("--diff", "-o", "collapsed", *options, "base", "new", "-").out

    def test_three_columns_join_lambdas_and_tiers_and_keep_what_is_gone(self):
        expected = "a;B.b_[i] 10 30\na;fresh 0 18\na;gone 6 0\na;p/F$$Lambda.run_[j] 4 12\n"
        self.assertEqual(self.diff(), expected)

    def test_normalize_scales_the_base(self):
        expected = "a;B.b 30 30\na;fresh 0 18\na;gone 18 0\na;p/F$$Lambda.run 12 12\n"
        self.assertEqual(self.diff("--normalize", "--no-suffix"), expected)

    def test_sides_in_different_units_get_a_note(self):
        def said(base, new):
            return self.jfr2flame("--diff", "--live", "--total", base, new, "out.txt").err

        without_sizes, with_sizes = TESTDATA / "jdk17.jfr.gz", TESTDATA / "jdk25.jfr.gz"
        self.assertIn("different units", said(without_sizes, with_sizes))
        self.assertIn("different units", said(with_sizes, without_sizes))
        self.assertNotIn("different units", said(with_sizes, PROFILER))

    def test_a_recording_equals_its_own_text_and_page(self):
        plain = self.collapsed("--alloc", "--total", "--norm", "--no-suffix", PROFILER)
        expected = Counter()
        for stack, value in plain.items():
            expected[re.sub(r"(\$\$Lambda)\$\d+", r"\1", stack)] += value
        for name in ("base.collapsed", "base.html"):
            self.jfr2flame("--alloc", "--total", PROFILER, name)
            for sides in ([name, PROFILER], [PROFILER, name], [PROFILER, PROFILER]):
                found = self.collapsed("--diff", "--alloc", "--total", "--no-suffix", *sides)
                self.assertEqual(found, {f"{s} {value}": value for s, value in expected.items()})


if __name__ == "__main__":
    harness.main()
