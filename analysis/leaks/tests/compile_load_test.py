"""The agent records a real compiler with a real leak, and jfrkit leaks must put that leak first."""

import json

import harness

HOLDER = "static CompileLoad.RETAINED -> ArrayList.elementData -> [n]"
COMPILATIONS = 80

# By work and not by time, so that a loaded machine leaks as much.
DRIVER = """
import java.util.*;
import javax.tools.*;

public class Driver {
    public static void main(String[] args) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        JavaFileManager disk = compiler.getStandardFileManager(null, null, null);
        JavaFileManager files = CompileLoad.inMemory(disk);
        Random random = new Random(0);
        for (int done = 1; done <= Integer.parseInt(args[0]); done++) {
            List<JavaFileObject> unit = List.of(CompileLoad.source(random));
            compiler.getTask(null, files, null, List.of("-proc:none"), null, unit).call();
            if (done % 10 == 0) System.gc();
        }
    }
}
"""


class CompileLoadTest(harness.TestCase):
    def test_the_retained_class_files_come_first_among_the_sites_that_grow(self):
        programs = harness.jdk() / "bin"
        sources = (
            harness.TESTDATA / "programs/CompileLoad.java",
            self.write("Driver.java", DRIVER.encode()),
        )
        self.run_program(programs / "javac", "-d", ".", *sources)
        options = "start,live=16k,roots,snapshot=1s,file=a.jfr"
        agent = f"-agentpath:{harness.LIB}/libjfrkit-agent.so={options}"
        self.run_program(
            programs / "java", "-Xmx512m", "-XX:TieredStopAtLevel=1", agent, "Driver", COMPILATIONS
        )

        report = json.loads(self.jfrkit("leaks", "--json", "a.jfr").out)
        first = report["groups"][0]
        self.assertEqual((first["trend"], first["class"]), ("growing", "byte[]"))
        self.assertEqual(first["holder"]["text"], HOLDER)
        self.assertRegex(first["site"], r"^CompileLoad\$.*\.close:\d+$")
        self.assertEqual(report["measure"], "estimatedBytes")
        version = self.run_program(programs / "javac", "-version").out.split()[1]
        is_biased = int(version.split(".")[0]) < 25
        self.assertEqual(any("before JDK 25" in note for note in report["notes"]), is_biased)

        retained = self.collapsed("--live", "--retained", "--total", "a.jfr")
        held = sum(size for path, size in retained.items() if "CompileLoad.RETAINED" in path)
        self.assertGreaterEqual(held, first["estimatedBytes"])
        self.assertEqual(
            sum(retained.values()), sum(self.collapsed("--live", "--total", "a.jfr").values())
        )


if __name__ == "__main__":
    harness.main()
