"""The Spark job on a local cluster of two executors gives what one machine gives."""

import os
import re
import shutil

from fleet import make_fleet
from python_package import install_wheel, python

import harness


class SparkTest(harness.TestCase):
    def test_a_cluster_agrees_with_one_machine(self):
        submit = os.path.join(os.path.dirname(python()), "spark-submit")
        _, cut, foreign = make_fleet(self.dir / "fleet", 60)
        for name in ("jdk17", "jdk25", "async-profiler"):
            shutil.copy(harness.TESTDATA / f"{name}.jfr.gz", self.dir / "fleet")
        settings = (
            "spark.ui.enabled=false",
            "spark.driver.host=127.0.0.1",
            "spark.executor.memory=512m",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.cores.max=2",
        )
        environment = {
            **os.environ,
            # spark-submit looks for pyspark with the first Python on PATH.
            "PATH": os.path.dirname(os.path.realpath(submit)) + os.pathsep + os.environ["PATH"],
            "PYTHONPATH": str(install_wheel(self.dir)),
            "JAVA_HOME": str(harness.jdk(17)),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(self.dir),
        }
        result = self.run_program(
            *(submit, "--master", "local-cluster[2,1,512]"),
            *(word for setting in settings for word in ("--conf", setting)),
            *(harness.ROOT / "examples/spark/flame_job.py", self.dir / "fleet", "fleet.html"),
            *("--partitions", 4, "--cpu"),
            env=environment,
            status=3,
            timeout=500,
        )
        log = result.out + result.err
        # Which executor gets a task is up to the scheduler. The sums are merged either way.
        readers = re.findall(r"Finished task \S+ in stage 0\.0 .*\(executor (\w+)\)", log)
        self.assertGreater(len(readers), 1)
        self.assertNotIn("driver", readers)
        for name in cut + foreign:
            self.assertIn(f"{name}: <bytes>:", log)
        alone = self.collapsed("--cpu", "fleet", status=3)
        self.assertGreater(len(alone), 10)
        self.assertEqual(self.collapsed("fleet.html"), alone)


if __name__ == "__main__":
    harness.main()
