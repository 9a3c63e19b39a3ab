"""The man pages and the completions offer all that --help does."""

import os
import pty
import re
import select
import signal

import harness

PACKAGING = harness.ROOT / "packaging"
SUBCOMMANDS = "analyze compare leaks metadata print record shrink sql summary table view".split()
COMMANDS = [["jfr2flame"], ["jfrkit"], *(["jfrkit", name] for name in SUBCOMMANDS)]
ENVIRONMENT = {**os.environ, "PATH": f"{harness.BIN}:{os.environ['PATH']}"}

# Ctrl-T inserts every match, and prints the line with a mark after it.
ZSH_SETUP = """
fpath=({folder} $fpath); autoload -U compinit; compinit -u -D
insert_all() {{ _main_complete; compstate[insert]=all; }}; zle -C all complete-word insert_all
show() {{ zle all; print -r -- " $BUFFER <$((6 * 7))>"; }}; zle -N show; bindkey '^T' show
"""


class Help(harness.TestCase):
    def help(self, command):
        return self.run_program(harness.BIN / command[0], *command[1:], "--help").out

    def options(self, command):
        found = set(re.findall(r"^  (?:-., |    )(--[\w-]+)", self.help(command), re.MULTILINE))
        self.assertIn("--help", found)
        return found

    def bash_offers(self, *words):
        script = (
            '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _jfrkit_complete;'
            'echo "${COMPREPLY[@]}"'
        )
        completion = PACKAGING / "completion/jfrkit.bash"
        done = self.run_program("bash", "-c", script, completion, *words, env=ENVIRONMENT)
        return set(done.out.split())

    def zsh_offers(self, *words):
        self.write("_jfrkit", (PACKAGING / "completion/jfrkit.zsh").read_bytes())
        self.write(".zshrc", ZSH_SETUP.format(folder=self.dir).encode())
        zsh = harness.tool("zsh")
        pid, terminal = pty.fork()
        if pid == 0:
            os.chdir(self.dir)
            os.execve(zsh, ["zsh", "-di"], {**ENVIRONMENT, "ZDOTDIR": self.dir, "TERM": "dumb"})
        try:
            os.write(terminal, " ".join(words).encode() + b"\x14")
            screen = b""
            while b"<42>" not in screen:
                self.assertTrue(select.select([terminal], [], [], 60)[0], screen)
                screen += os.read(terminal, 65536)
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            os.close(terminal)
        return set(screen.decode().split())

    def test_each_man_page_is_valid_and_holds_every_word_of_the_help(self):
        mandoc = harness.tool("mandoc")
        self.run_program("sh", PACKAGING / "make-man-pages", harness.BIN, "man1")
        self.assertEqual(len(list((self.dir / "man1").iterdir())), len(COMMANDS))
        for command in COMMANDS:
            page = self.dir / "man1" / f"{'-'.join(command)}.1"
            with self.subTest(page.name):
                complaints = self.run_program(mandoc, "-Tlint", "-Wwarning", page, status=None).out
                self.assertEqual([c for c in complaints.splitlines() if "date" not in c], [])
                shown = self.run_program(mandoc, "-Tascii", "-Owidth=1000", page).out
                shown_words = set(re.sub(".\b", "", shown).lower().replace(":", " ").split())
                help_words = set(self.help(command).lower().replace(":", " ").split())
                self.assertEqual(help_words - shown_words, {"usage"})

    def test_bash_completes_commands_and_options(self):
        self.assertEqual(self.bash_offers("jfrkit", ""), set(SUBCOMMANDS))
        self.assertEqual(self.bash_offers("jfrkit", "shrink", "--dry"), {"--dry-run"})
        self.assertEqual(self.bash_offers("jfrkit", "shrink", "app"), set())
        for command in COMMANDS:
            self.assertEqual(self.bash_offers(*command, "--"), self.options(command))

    def test_bash_offers_only_formats_that_exist(self):
        formats = self.bash_offers("jfr2flame", "-o", "")
        self.assertIn("pprof", formats)
        for name in formats:
            self.jfr2flame("-o", name, harness.TESTDATA / "jdk25.jfr.gz", "--out", f"out-{name}")

    def test_zsh_completes_commands_and_options(self):
        self.assertLessEqual(set(SUBCOMMANDS), self.zsh_offers("jfrkit", ""))
        for command in COMMANDS:
            self.assertEqual(self.options(command) - self.zsh_offers(*command, "--"), set())


if __name__ == "__main__":
    harness.main()
