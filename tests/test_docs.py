"""The manual, held to the product: its commands run, its C compiles, and its links lead somewhere.

A block marked `sh` or `c` is tested. One marked `text` needs the reader's own files, or is slow.
"""

import os
import re
import shlex
import subprocess

from command_case import BUILD, ROOT, CommandCase

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# What the fragments of C take for granted: a ball that falls on a floor.
SURROUNDINGS = """
#include <carom.h>
#include <stdio.h>

struct body { double vx, vy, omega, inv_mass, inv_inertia; } body[] = {{0}, {0, -2, 0, 1, 2}};
struct contact { int a, b; float nx, ny, ra, rb; } contact[] = {{1, 0, 0, 1, 1, 0}};

int main(void)
{
    size_t n = 2, m = 1;
    carom_solver *solver;
    carom_bodies bodies = {.size = sizeof bodies};
    carom_contacts contacts = {.size = sizeof contacts};
    carom_create(&solver);
    (void)n, (void)m, (void)bodies, (void)contacts;
    {
        %s
    }
    printf("%%g\\n", body[1].vy);
}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(CommandCase):
    def succeed(self, words, cwd, page):
        done = subprocess.run(
            words,
            cwd=cwd,
            env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"{page.name}: {words[-1]}\n{done.stderr}")
        return done

    def test_the_commands_run(self):
        ran = 0
        for page in PAGES:
            folder = self.folder / page.name
            folder.mkdir()
            (folder / "examples").symlink_to(ROOT / "examples")
            (folder / "build").symlink_to(BUILD)
            for block in blocks(page, "sh"):
                self.succeed(["sh", "-ec", block], folder, page)
                ran += 1
        self.assertGreater(ran, 8)

    def test_the_other_commands_use_options_and_scripts_that_exist(self):
        for page in PAGES:
            for line in "".join(blocks(page, "text")).replace("\\\n", "").splitlines():
                words = shlex.split(line, comments=True) or [""]
                if words[0].startswith("scripts/"):
                    self.assertTrue(os.access(ROOT / words[0], os.X_OK), line)
                if words[0] in ("carom", "build/carom"):
                    known = self.carom(words[1], "--help").stdout
                    for option in (word for word in words if word.startswith("--")):
                        self.assertRegex(known, rf"{option}\s", line)

    def test_the_c_compiles_and_runs(self):
        strict = ["cc", "-std=c11", "-Wall", "-Werror", f"-I{ROOT}/src/include", "shown.c"]
        printed = {}
        for page in PAGES:
            for block in blocks(page, "c"):
                if "kernel.h" in block or "schedule.h" in block:
                    self.write("shown.c", block)
                    flags = [
                        f"-I{ROOT / folder}"
                        for folder in (".", "kernels", "src", "src/lib/schedule")
                    ]
                    self.succeed([*strict, *flags, "-fsyntax-only"], self.folder, page)
                    continue
                self.write("shown.c", SURROUNDINGS % block)
                library = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lcarom"]
                self.succeed([*strict, *library], self.folder, page)
                done = self.succeed(["./a.out"], self.folder, page)
                printed[page.name] = done.stdout + done.stderr
        self.assertEqual(printed["README.md"], "0\n", "the ball must stop on the floor")
        self.assertTrue((self.folder / "my-capture/settings.csv").exists())

    def test_every_link_leads_somewhere_and_the_readme_lists_every_page(self):
        for page in PAGES:
            text = page.read_text(encoding="utf-8")
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name}: #{anchor}")
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text(encoding="utf-8"))
