"""The manual, held to the product: its commands run, its C compiles, and its links lead somewhere.

A page's `sh` blocks run in order in one shell, and must print each line of its `output` blocks.
A `c` block follows "save this as `FILE`". A `text` block builds, is slow, or needs the reader's own
files, so only its options and scripts are checked. A stored pour stands in for LAMMPS's, which
differs between machines; cli/test_statics.py runs LAMMPS itself, where it is installed.
"""

import os
import re
import shlex
import shutil
import subprocess

from command_case import BUILD, CAROM, ROOT, CommandCase, need

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CHANGELOG = ROOT / "CHANGELOG.md"

# Stands for the install that a reader would make, which lib/test_install.py tests.
PACKAGE = f"""
Name: carom
Description: the build
Version: 0
Cflags: -I{ROOT}/src/include -std=c11 -Wall -Wextra -Werror
Libs: -L{BUILD}/src -Wl,-rpath,{BUILD}/src -lcarom
"""


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text_of(page), re.S | re.M)


def saved_files(page):
    pattern = r"[Ss]ave\sthis\sas\s`([^`]+)`:\n\n```c\n(.*?)^```$"
    return dict(re.findall(pattern, text_of(page), re.S | re.M))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?ms)^```.*?^```$", "", text_of(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def can_plot(python):
    probe = "import importlib.util as u; assert u.find_spec('matplotlib')"
    found = python and os.access(python, os.X_OK)
    return found and not subprocess.run([python, "-c", probe], capture_output=True).returncode


class Manual(CommandCase):
    def succeed(self, words, cwd):
        own = {
            "PATH": f"{BUILD}:{self.folder}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(self.folder),
        }
        done = subprocess.run(
            words, cwd=cwd, env=os.environ | own, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def checkout_for(self, page):
        """What the `text` blocks would have left, and the files that the reader saves."""
        folder = self.folder / page.stem
        for side in ("old", "new"):
            (folder / "build-regress" / side).mkdir(parents=True)
            (folder / "build-regress" / side / "carom").symlink_to(CAROM)
        (folder / "examples").symlink_to(ROOT / "examples")
        (folder / "build").symlink_to(BUILD)
        for name, source in saved_files(page).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(source, encoding="utf-8")
        return folder

    def stand_in_for(self, name, line):
        (self.folder / self.write(f"bin/{name}", f"#!/bin/sh\n{line}\n")).chmod(0o755)

    def test_the_commands_run_and_print_what_is_shown(self):
        self.write("carom.pc", PACKAGE)
        (self.folder / "examples").symlink_to(ROOT / "examples")  # from a folder in the checkout
        self.stand_in_for("lmp", f'test -f "$2" && cp "{ROOT}/tests/data/pours/pour.dump" .')
        plotter = next(filter(can_plot, (shutil.which("python3"), "/usr/bin/python3")), None)
        self.stand_in_for("python3", f'exec "{plotter}" "$@"')
        tutorials = [page for page in PAGES if page.parent.name == "tutorials"]
        self.assertTrue(tutorials and all(blocks(page, "output") for page in tutorials))
        for page in PAGES:
            with self.subTest(page.name):
                script = "".join(blocks(page, "sh"))
                need("--instructions" not in script or shutil.which("valgrind"), "valgrind")
                need("python3" not in script or plotter, "matplotlib")
                printed = self.succeed(["sh", "-exc", script], self.checkout_for(page))
                for line in "".join(blocks(page, "output")).splitlines():
                    self.assertIn(line, printed)

    def test_the_other_commands_use_options_and_scripts_that_exist(self):
        for page in PAGES:
            for line in "".join(blocks(page, "text")).replace("\\\n", "").splitlines():
                words = shlex.split(line, comments=True) or [""]
                if words[0].startswith("scripts/"):
                    self.assertTrue(os.access(ROOT / words[0], os.X_OK), line)
                command = {"scripts/regress": "compare", "scripts/run": "run"}.get(words[0])
                command = words[1] if words[0] in ("carom", "build/carom") else command
                known = self.carom(command, "--help").stdout if command else ""
                if words[0].startswith("scripts/"):  # its opening comment has its own options
                    known += (ROOT / words[0]).read_text(encoding="utf-8").split("\nset ")[0]
                for option in (word for word in words if command and word.startswith("--")):
                    self.assertRegex(known, rf"{re.escape(option)}\s", line)

    def test_all_the_c_compiles_where_it_is_saved(self):
        strict = ["cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", "shown.c"]
        self.assertGreaterEqual(sum(len(saved_files(page)) for page in PAGES), 3)
        for page in PAGES:
            self.assertEqual(list(saved_files(page).values()), blocks(page, "c"), page.name)
            for name, source in saved_files(page).items():
                if name.endswith(".h"):  # lib/test_extending.py builds it with its kernel
                    self.write((ROOT / name).name, source)
                    continue
                self.write("shown.c", source)
                folders = [(ROOT / name).parent, ROOT, ROOT / "src", ROOT / "src/include"]
                self.succeed([*strict, *(f"-I{folder}" for folder in folders)], self.folder)

    def test_the_files_of_the_checkout_that_are_named_exist(self):
        for page in PAGES:
            pattern = r"`((?:bench|examples|kernels|scripts|src|tests)/[\w./-]*)`"
            for name in set(re.findall(pattern, text_of(page))) - set(saved_files(page)):
                self.assertTrue("NAME" in name or (ROOT / name).exists(), f"{page.name}: {name}")

    def test_the_citation_and_the_changelog_have_the_version_of_the_header(self):
        version = self.json("info")["version"]
        self.assertIn(f'\nversion: "{version}"\n', text_of(ROOT / "CITATION.cff"))
        self.assertEqual(re.search(r"(?m)^## (.*)", text_of(CHANGELOG))[1], version)

    def test_every_link_leads_somewhere_and_the_readme_lists_every_page(self):
        for page in [*PAGES, CHANGELOG]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))
        for page in [*PAGES[1:], CHANGELOG]:
            self.assertIn(f"({page.relative_to(ROOT)})", text_of(PAGES[0]))
