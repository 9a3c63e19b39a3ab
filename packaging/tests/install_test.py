"""Builds a fresh clone outside the checkout, then uses it installed, packaged and as a library."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import checkout

import harness

EXAMPLES = harness.ROOT / "examples"
RECORDING = harness.TESTDATA / "jdk25.jfr.gz"
JOBS = str(len(os.sched_getaffinity(0)))
GLIBC = r"^(lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux.*)$"
PROMISED = """
    bin/jfr2flame bin/jfrkit
    lib/libjfrkit.so lib/libjfrkit.so.0 lib/libjfrkit.a lib/libjfrkit-agent.so
    lib/pkgconfig/jfrkit.pc lib/cmake/jfrkit/jfrkitConfig.cmake
    share/jfrkit/jfrkit.jar
    include/jfrkit/common.h include/jfrkit/reader.h include/jfrkit/writer.h include/jfrkit/agent.h
    share/man/man1/jfr2flame.1 share/man/man1/jfrkit.1 share/man/man1/jfrkit-shrink.1
    share/bash-completion/completions/jfr2flame share/bash-completion/completions/jfrkit
    share/doc/jfrkit/LICENSE share/doc/jfrkit/third-party/zlib1g-dev.txt
    share/doc/jfrkit/third-party/libiberty-dev.txt
""".split()


class Installed(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.jdk()
        folder = tempfile.TemporaryDirectory(prefix="jfrkit-install-")
        cls.addClassCleanup(folder.cleanup)
        top = Path(folder.name)
        source = checkout.clone(top / "source")
        build = source / "build/release"  # As in the README, so that CI's ccache serves both.
        cls.source = top / "source-moved"
        cls.packages, cls.prefix = top / "packages", top / "moved"
        checkout.run("cmake", "-S", source, "-B", build, "-GNinja")
        checkout.run("cmake", "--build", build, "--parallel", JOBS)
        checkout.run("cmake", "--install", build, "--prefix", top / "prefix")
        checkout.run("cpack", "-B", cls.packages, cwd=build)
        # Whatever still points to one of these folders will fail.
        (top / "prefix").rename(cls.prefix)
        shutil.rmtree(build)
        source.rename(cls.source)

    def use(self, *command, **variables):
        return self.run_program(*command, env={**checkout.ENVIRONMENT, **variables}).out

    def check_tree(self, prefix):
        self.assertEqual([name for name in PROMISED if not (prefix / name).exists()], [])
        for name in ("bin/jfr2flame", "bin/jfrkit", "lib/libjfrkit.so", "lib/libjfrkit-agent.so"):
            needed = re.findall(r"NEEDED.*\[(.*)\]", self.use("readelf", "-d", prefix / name))
            self.assertIn("libc.so.6", needed)
            for library in needed:
                self.assertRegex(library, GLIBC, name)
        self.check_main_job(prefix / "bin")

    def check_main_job(self, programs):
        self.use(programs / "jfr2flame", RECORDING, "page.html")
        text = self.use(programs / "jfr2flame", "-o", "collapsed", "page.html", "--out", "-")
        self.assertGreater(len(self.collapsed(RECORDING)), 10)
        self.assertEqual(harness.parse_collapsed(text), self.collapsed(RECORDING))

    def check_examples(self, folder, **variables):
        self.use(folder / "write_events", "shop.jfr", **variables)
        read = (folder / "read_events", "shop.jfr", "shop.Order")
        self.assertEqual(self.use(*read, "item", **variables), "atlas\nnovel\npoem\n")
        self.assertEqual(self.use(*read, "size", **variables), "4096\n2048\n1024\n")
        self.assertEqual(self.use(*read, "eventThread.javaName", **variables), "clerk\n" * 3)
        counted = self.use(folder / "count_events", "shop.jfr", **variables)
        self.assertEqual(counted, "3 events of 1 JVMs\n")
        shrunk = self.use(folder / "shrink_recording", "shop.jfr", "small.jfr.xz", **variables)
        size = (self.dir / "small.jfr.xz").stat().st_size
        self.assertEqual(shrunk, f"3 events in {size} bytes\n")
        self.use(folder / "flame_graph", RECORDING, "alloc.collapsed", **variables)
        written = harness.parse_collapsed((self.dir / "alloc.collapsed").read_text())
        self.assertGreater(len(written), 1)
        self.assertEqual(written, self.collapsed("--alloc", "--total", RECORDING))

    def test_the_installed_tree_works_after_a_move(self):
        self.check_tree(self.prefix)
        self.assertTrue((self.prefix / "share/zsh/site-functions/_jfrkit").exists())

    def test_the_tarball_works_where_it_is_unpacked(self):
        (tarball,) = self.packages.glob("*.tar.gz")
        self.use("tar", "--extract", "--strip-components=1", "--file", tarball)
        self.check_tree(self.dir)

    def test_the_debian_package_installs_and_needs_only_glibc(self):
        (package,) = self.packages.glob("*.deb")
        self.assertRegex(self.use("dpkg-deb", "--field", package, "Depends"), r"^libc6 [^,]*$")
        self.write("var/lib/dpkg/status", b"")
        # The empty root has no shell, so the package's script runs outside, with a mock ldconfig.
        self.write("mock/ldconfig", f"#!/bin/sh\ntouch {self.dir}/cache".encode()).chmod(0o755)
        path = f"{self.dir}/mock:{os.environ['PATH']}"
        options = ["--force-depends,not-root,bad-path,script-chrootless", "--log=log"]
        self.use("dpkg", f"--root={self.dir}", *options, "--install", package, PATH=path)
        self.assertTrue((self.dir / "cache").exists())
        self.check_tree(self.dir / "usr")
        self.assertTrue((self.dir / "usr/share/zsh/vendor-completions/_jfrkit").exists())

    def test_the_installed_agent_records_a_jvm(self):
        agent = f"-agentpath:{self.prefix}/lib/libjfrkit-agent.so=start,alloc=1k,file=app.jfr"
        self.write("Main.java", b"class Main { public static void main(String[] a) {} }")
        self.use(harness.jdk() / "bin/java", agent, "Main.java")
        text = self.use(self.prefix / "bin/jfr2flame", "--alloc", "-o", "collapsed", "app.jfr", "-")
        self.assertIn("com/sun/tools/javac/", text)

    def test_a_build_without_a_jdk_leaves_out_the_agent_and_says_so(self):
        configure = ("cmake", "-S", self.source, "-B", "build", "-GNinja")
        said = self.run_program(*configure, "-DCMAKE_DISABLE_FIND_PACKAGE_JNI=ON")
        self.assertIn("the agent is left out", said.out + said.err)
        plan = self.use("ninja", "-C", "build", "-t", "commands", "all")
        self.assertIn("-o bin/jfrkit ", plan)
        self.assertNotRegex(plan, "jfrkit[-_]agent")

    def build_with_pkg_config(self, *mode):
        search = {"PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        flags = self.use("pkg-config", *mode, "--cflags", "--libs", "jfrkit", **search).split()
        for source in EXAMPLES.glob("*.c"):
            self.use("cc", *mode, source, *flags, "-o", source.stem)

    def test_the_examples_build_through_pkg_config(self):
        self.build_with_pkg_config()
        self.check_examples(self.dir, LD_LIBRARY_PATH=str(self.prefix / "lib"))
        printed = self.use(harness.jdk() / "bin/jfr", "print", "shop.jfr")
        self.assertIn('item = "novel"', printed)

    def test_the_examples_link_statically_through_pkg_config(self):
        self.build_with_pkg_config("--static")
        self.check_examples(self.dir)

    def build_with_cmake(self, *settings):
        self.use("cmake", "-S", EXAMPLES, "-B", "build", *settings)
        self.use("cmake", "--build", "build", "--parallel", JOBS)
        self.check_examples(self.dir / "build")

    def test_the_examples_build_through_find_package(self):
        self.build_with_cmake(f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_the_examples_build_through_fetch_content(self):
        commit = self.use("git", "-C", harness.ROOT, "rev-parse", "HEAD").strip()
        source = (f"-DJFRKIT_GIT_URL={checkout.URL}", f"-DJFRKIT_GIT_TAG={commit}")
        self.build_with_cmake(*source, "-DJFRKIT_CONVERT=ON")


if __name__ == "__main__":
    harness.main()
