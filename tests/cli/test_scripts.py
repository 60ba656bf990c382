"""scripts/run, with the real Meson and Ninja on a small project that stands in for Carom."""

import os
import pty
import re
import shutil
import subprocess

from command_case import ROOT, CommandCase

MAIN = '#include <stdio.h>\nint main(int n, char **v) { printf("%s %s\\n", v[1], v[n - 1]); }'
HEAD = "project('carom', 'c', meson_version: '>=1.0')\nexecutable('carom', 'main.c')\n"
FIRST_RUN = """
carom = executable('carom', 'main.c', 'rest.c', install: true)
executable('first-run', objects: carom.extract_objects('main.c'), build_by_default: false)
"""
# These say that every package is installed, so that no test can install one.
STAND_INS = {"dpkg-query": "printf installed", "apt-get": "exit 1", "sudo": "exit 1"}


class Project(CommandCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "scripts", self.folder / "scripts")
        self.write("main.c", MAIN)
        self.write("meson.build", HEAD)
        for name, text in STAND_INS.items():
            self.stand_in(name, text)
        path = f"{self.folder / 'tools'}:{os.environ['PATH']}"
        self.variables = {**os.environ, "PATH": path, "TERM": "xterm", "CONDA_PREFIX": ""}

    def stand_in(self, name, text):
        (self.folder / self.write(f"tools/{name}", f"#!/bin/sh\n{text}\n")).chmod(0o755)


class Run(Project):
    def run_script(self, status=0, stderr=subprocess.PIPE):
        options = {"cwd": self.folder, "env": self.variables, "text": True, "check": False}
        done = subprocess.run(
            ["scripts/run", "a b"], stdout=subprocess.PIPE, stderr=stderr, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout, "" if status else "run a b\n")
        return done.stderr

    def test_a_log_gets_a_line_for_each_step_and_a_terminal_one_line_in_all(self):
        self.assertEqual(self.run_script(), "Configuring build\nBuilding build\n")
        self.write("main.c", MAIN + "\n")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.run_script(stderr=terminal)
        shown = os.read(screen, 1 << 16).decode()
        self.assertIn("\rBuilding build 2 of 2", shown)
        self.assertNotIn("\n", shown)

    def test_a_failure_shows_the_whole_log(self):
        self.write("main.c", "#error it does not compile\n")
        self.assertRegex(
            self.run_script(status=2), "(?s)it does not compile.*Building build failed"
        )

    def test_what_is_missing_is_installed_quietly_and_first(self):
        self.stand_in("pkg-config", "exit 1")
        self.stand_in(
            "dpkg-query", 'case "$3" in meson | python3-*) ;; *) printf installed ;; esac'
        )
        self.stand_in("sudo", 'case "$1" in -*) ;; *) exec "$@" ;; esac')
        self.stand_in("apt-cache", "true")
        self.stand_in("apt-get", 'echo Unpacking; test -d build || echo "$@" >asked')
        said = self.run_script().splitlines()
        missing = "Missing packages: meson python3-matplotlib python3-jinja2"
        self.assertEqual(said[:2], [missing, "Installing"])
        self.assertEqual(len(said), 4)
        self.assertRegex(
            (self.folder / "asked").read_text(), "^install .* meson python3-matplotlib"
        )

    def test_a_tool_or_a_library_that_is_too_old_is_named_with_what_to_do(self):
        for project, words in [
            (HEAD.replace(">=1.0", ">=99"), "requires >=99"),
            (HEAD + "dependency('zlib', version: '>=99')\n", "zlib.*>=99"),
        ]:
            self.write("meson.build", project)
            self.assertRegex(self.run_script(status=2), f"(?s){words}.*too old.*conda env create")

    def test_an_optional_part_is_named_as_missing_and_found_once_it_is_installed(self):
        (uncached,) = re.findall(r"(?m)^uncached = .*\n", (ROOT / "meson.build").read_text())
        check = "meson.get_compiler('c').has_header('later.h', args: uncached)"
        summary = f"summary('Later 2.4', {check}, bool_yn: true, section: 'Optional parts')\n"
        self.write("meson.build", HEAD + uncached + summary)
        self.variables["CPATH"] = str(self.folder / "include")
        self.assertIn("left out as missing or too old: Later 2.4\n", self.run_script())
        self.write("include/later.h", "")
        self.assertNotIn("left out", self.run_script())

    def test_no_check_of_an_optional_header_is_cached(self):
        checks = r"\.(?:has_header|check_header|links|compiles|run)\w*\(.*|has_headers:.*\n.*"
        files = [
            path for top in ("src", "bench", "tests") for path in ROOT.glob(f"{top}/**/meson.build")
        ]
        found = [check for path in files for check in re.findall(checks, path.read_text())]
        self.assertGreater(len(found), 3)
        self.assertEqual([check for check in found if "uncached" not in check], [])


class FirstRun(Project):
    def setUp(self):
        super().setUp()
        self.write("rest.c", "int rest;\n")
        self.write("meson.build", HEAD.splitlines()[0] + FIRST_RUN)
        self.assertEqual(self.shell("scripts/run").stdout, "run run\n")
        self.assertEqual(self.compiled(), ["main"])

    def shell(self, line, status=0):
        options = {"cwd": self.folder, "env": self.variables, "text": True, "timeout": 120}
        done = subprocess.run(["sh", "-c", line], capture_output=True, check=False, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def compiled(self):
        return sorted(re.findall(r"(\w+)\.c\.o", (self.folder / "build/.ninja_log").read_text()))

    def test_the_command_builds_the_rest_once_however_it_is_reached(self):
        (self.folder / "tools/carom").symlink_to(self.folder / "build/carom")
        done = self.shell("build/carom a b >first & cd /; carom solve 'c d'; wait")
        self.assertEqual(
            (done.stdout, (self.folder / "first").read_text()), ("solve c d\n", "a b\n")
        )
        self.assertIn("the rest is compiled now", done.stderr)
        self.assertEqual(self.compiled(), ["main", "rest"])
        self.assertEqual(self.shell("build/carom info").stderr, "")

    def test_only_a_run_with_arguments_builds_the_rest(self):
        self.shell("scripts/run")
        self.assertEqual(self.compiled(), ["main"])
        self.assertEqual(self.shell("scripts/run spheres:1k").stdout, "run spheres:1k\n")
        self.assertEqual(self.compiled(), ["main", "rest"])

    def test_an_install_gets_the_real_command(self):
        self.shell('meson install -C build --destdir "$PWD/root"')
        (installed,) = self.folder.glob("root/**/bin/carom")
        self.assertEqual(installed.read_bytes()[:4], b"\x7fELF")
        self.assertEqual(self.compiled(), ["main", "rest"])

    def test_a_command_that_was_built_is_kept_up_to_date_and_one_that_was_deleted_comes_back(self):
        self.shell("meson compile -C build")
        self.write("main.c", MAIN.replace("%s %s", "%s, %s"))
        self.assertEqual(self.shell("scripts/run && build/carom a b").stdout, "run, run\na, b\n")
        done = self.shell("rm build/carom && scripts/run && build/carom a b")
        self.assertEqual(done.stdout, "run, run\na, b\n")

    def test_a_build_that_fails_says_why_and_can_be_tried_again(self):
        self.write("rest.c", "#error it does not compile\n")
        self.assertIn("it does not compile", self.shell("build/carom info", status=2).stderr)
        self.write("rest.c", "int rest;\n")
        self.assertEqual(self.shell("build/carom a b").stdout, "a b\n")

    def test_an_early_copy_never_runs_a_later_build(self):
        for copy in ("./carom", "build/old"):
            done = self.shell(f"cp build/carom {copy} && {copy} info", status=2)
            self.assertIn("copy it again", done.stderr)
