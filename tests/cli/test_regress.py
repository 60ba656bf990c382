"""scripts/regress and its workflow, in small repositories with a stand-in for the build."""

import os
import re
import shutil
import subprocess
import textwrap

from command_case import ROOT, CommandCase

# The "executable" that these build holds its source's version, and reports both sides'.
MESON = '#!/bin/sh\n[ -z "$LACKING" ] && mkdir -p "$2" && echo "$3" >"$2/build.ninja"\n'
NINJA = """#!/bin/sh
version=$(cat "$(cat "$2/build.ninja")/version")
[ "$version" != broken ] || { echo "it does not compile"; exit 1; }
cat >"$2/carom" <<END
#!/bin/sh
[ \\$# -gt 0 ] || { echo $version; exit; }
old=\\$("\\$2") new=\\$("\\$3")
shift 3
echo "\\$old \\$new" "\\$@" | tee gate.md
exit \\${VERDICT:-0}
END
chmod +x "$2/carom"
"""


class Regress(CommandCase):
    def shell(self, line, cwd, status=0, **variables):
        done = subprocess.run(
            ["bash", "-ec", line],
            cwd=self.folder / cwd,
            env={**os.environ, **self.variables, **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def setUp(self):
        super().setUp()
        for name, text in (("meson", MESON), ("ninja", NINJA)):
            (self.folder / self.write(f"tools/{name}", text)).chmod(0o755)
        self.variables = {"PATH": f"{self.folder / 'tools'}:{os.environ['PATH']}"}
        for role in ("AUTHOR", "COMMITTER"):
            self.variables |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "t@example.invalid"}
        self.write("origin/.gitignore", "build*\ngate.md\n")
        shutil.copytree(ROOT / "scripts", self.folder / "origin/scripts")
        self.shell(
            "save() { echo $1 >version; git add -A; git commit -qm $1; }; git init -qb main;"
            "save 1; save 2; git checkout -qb topic; save 3; save 4",
            "origin",
        )
        self.shell(f"git clone -q --depth 1 {(self.folder / 'origin').as_uri()} 'a clone'", ".")

    def regress(self, line="", **options):
        return self.shell(f"scripts/regress {line}", "a clone", **options)

    def test_a_shallow_clone_fetches_what_it_lacks(self):
        self.assertEqual(self.regress("main --budget 1").stdout, "2 4 --budget 1\n")
        self.assertEqual(self.regress("origin/main~1").stdout, "1 4\n")
        self.assertEqual(self.regress().stdout, "3 4\n")

    def test_changes_that_are_not_committed_are_the_new_side_and_are_left_alone(self):
        self.write("a clone/version", "5\n")
        self.assertEqual(self.regress("--json").stdout, "4 5 --json\n")
        self.assertEqual(self.shell("git status --short", "a clone").stdout, " M version\n")

    def test_trouble_before_the_comparison_is_not_a_regression(self):
        self.assertIn('no commit "nowhere"', self.regress("nowhere", status=2).stderr)
        self.regress(status=2, LACKING="a package")
        self.write("a clone/version", "broken\n")
        self.assertIn("it does not compile", self.regress(status=2).stderr)

    def test_the_workflow_warns_of_noise_and_fails_on_the_rest(self):
        workflow = (ROOT / ".github/workflows/regress.yml").read_text()
        step = textwrap.dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", workflow)[1])
        for verdict, status in (("0", 0), ("1", 1), ("2", 2), ("3", 0)):
            variables = {
                "VERDICT": verdict,
                "GITHUB_STEP_SUMMARY": "../summary",
                "ALLOW": "changed",
            }
            done = self.shell(step, "a clone", status, **variables)
            self.assertEqual("::warning" in done.stdout, verdict == "3")
        summary = (self.folder / "summary").read_text()
        self.assertEqual(summary, "3 4 --markdown gate.md -o gate.json --allow changed\n" * 4)
