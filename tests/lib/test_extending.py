"""The kind of contact that docs/extending.md adds, in a copy of the library under the command."""

import re
import shlex
import shutil
import subprocess

from command_case import BUILD, ROOT, CommandCase

PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"Save this as `([^`]+)`:\n\n```c\n(.*?)^```$", PAGE, re.S | re.M))
LINE = re.search(r"```meson\n(.*?)```", PAGE, re.S)[1]
VERIFY = shlex.split(re.search(r"^carom (verify .*)", PAGE, re.M)[1])


class NewKind(CommandCase):
    def succeed(self, *words, cwd=None):
        done = subprocess.run(
            words, cwd=cwd or self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def follow_the_page(self):
        for name in ("kernels", "src"):
            shutil.copytree(ROOT / name, self.folder / name)
        for name in ("meson.build", "meson_options.txt"):
            shutil.copy(ROOT / name, self.folder)
        for name, source in FILES.items():
            (self.folder / name).write_text(source, encoding="utf-8")
        lists = self.folder / "kernels/meson.build"
        lists.write_text(re.sub(r"(?s)(\nkinds = \[.*?\n)\]", rf"\1{LINE}]", lists.read_text()))
        few = ["-Dcommand=disabled", "-Dkernels=sse2,neon", "-Dmodels=rigid_2d"]
        self.succeed("meson", "setup", "build", "-Doptimization=1", "-Dwerror=true", *few)

    def link_the_command(self):
        """The command's own objects do not depend on the kinds, and so need no second build."""
        self.succeed("ninja", "-C", "build", "src/libinternals.a")
        link = self.succeed("ninja", "-t", "commands", "carom", cwd=BUILD).splitlines()[-1]
        own = {"carom": "carom", "src/libinternals.a": "build/src/libinternals.a"}
        words = [self.folder / own[word] if word in own else word for word in shlex.split(link)]
        self.succeed(*words, cwd=BUILD)

    def test_it_gets_the_rows_without_friction_and_keeps_their_bits(self):
        self.follow_the_page()
        self.link_the_command()
        self.succeed("./carom", *VERIFY)
        self.carom("generate", "pile:2k", "-o", "set")
        contacts = self.folder / "set/contacts.csv"
        rows = [line.split(",") for line in contacts.read_text().splitlines()]
        for row in rows[1::3]:
            row[rows[0].index("friction")] = "0"
        contacts.write_text("".join(",".join(row) + "\n" for row in rows))

        def keeps_bits(name):
            solved = self.succeed("./carom", "solve", name, "--json")
            return self.json("solve", name)["checksum"] in solved

        self.assertTrue(keeps_bits("set"))
        wrong = FILES["kernels/kind/smooth.h"].replace("jn - j.n", "(jn - j.n) * 0.5f")
        (self.folder / "kernels/kind/smooth.h").write_text(wrong, encoding="utf-8")
        self.link_the_command()
        self.assertEqual((keeps_bits("set"), keeps_bits("pile:2k")), (False, True))
        refused = subprocess.run(
            ["./carom", *VERIFY], cwd=self.folder, capture_output=True, check=False
        )
        self.assertEqual(refused.returncode, 1)
