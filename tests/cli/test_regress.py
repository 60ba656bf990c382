"""scripts/regress and its workflow, in small repositories with a stand-in for the build."""

import re
import shutil
import textwrap

from command_case import ROOT
from repository_case import RepositoryCase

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
echo $version >>judges
case "\\$* \\$old \\$new" in *--nonsense*) exit 2 ;; *noisy) exit 3 ;; *fast*slow) exit 1 ;; esac
exit \\${VERDICT:-0}
END
chmod +x "$2/carom"
"""


class Regress(RepositoryCase):
    def setUp(self):
        super().setUp()
        self.use_tools(meson=MESON, ninja=NINJA)
        self.write("origin/.gitignore", "build*\ngate.md\njudges\n")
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

    def history(self, *versions):
        """A commit for each version, which is its tag too, after one that is tagged `good`."""
        self.shell(
            "save() { echo $1 >version; git add -A; git commit -qm $1; git tag $1; };"
            f"save 0fast; git tag good; for version in {' '.join(versions)}; do"
            "  case $version in *old*) git rm -qrf --ignore-unmatch scripts ;;"
            "  *) git checkout -q good -- scripts ;; esac; save $version; done",
            "origin",
        )

    def test_git_bisect_run_skips_noise_and_a_broken_build_and_finds_the_slow_commit(self):
        self.history("1fast", "2fast", "broken", "4noisy", "5fast", "6slow", "7slow", "8slow")
        line = "git bisect start --term-old=quick --term-new=late HEAD good;"
        line += "for at in broken 4noisy; do git checkout -q $at; scripts/regress || echo $?; done;"
        done = self.shell(line + "git bisect run scripts/regress; git bisect log", "origin")
        self.assertTrue(re.search(r"(?m)^125\n0fast 4noisy\n125$", done.stdout), done.stdout)
        self.assertRegex(done.stdout, r"# skip: .* 4noisy\n")
        self.assertRegex(done.stdout, r"# first .*late.* commit: .* 6slow\n")
        self.assertEqual(set(re.findall(r"(?m)^(\d[a-z]+) \d[a-z]+$", done.stdout)), {"0fast"})
        self.assertEqual(set((self.folder / "origin/judges").read_text().split()), {"0fast"})

    def test_a_mistake_aborts_a_bisection_and_blames_no_commit(self):
        self.history("broken", "2fast", "3slow", "4slow")
        self.shell("git bisect start HEAD good", "origin")
        for words in ("--nonsense", "nowhere", "HEAD~1", "broken", "--bisect good"):
            self.shell(f"scripts/regress {words}", "origin", 255)
        done = self.shell("! git bisect run scripts/regress --nonsense; git bisect log", "origin")
        self.assertNotRegex(done.stdout, "git bisect (good|bad|skip)")

    def test_bisect_outlives_commits_that_lack_the_script_and_returns_to_the_branch(self):
        self.history("1old-fast", "2old-fast", "broken", "4old-fast", "5old-slow", "6slow")
        done = self.shell("scripts/regress --bisect good --budget 1", "origin", 1)
        self.assertRegex(done.stdout, r"# first .* commit: .* 5old-slow\n")
        self.assertIn("0fast 4old-fast --budget 1\n", done.stdout)
        self.assertEqual(set((self.folder / "origin/judges").read_text().split()), {"6slow"})
        self.assertEqual(self.shell("git status -sb", "origin").stdout, "## topic\n")

    def test_bisect_names_no_single_commit_unless_it_is_sure(self):
        self.history("1fast", "2noisy", "3slow")
        done = self.shell("scripts/regress --bisect good", "origin", 3)
        self.assertEqual(sorted(re.findall(r"# possible.* (.*)", done.stdout)), ["2noisy", "3slow"])
        done = self.shell("scripts/regress --bisect 2noisy", "origin")
        self.assertIn("nothing was bisected", done.stderr)
        self.write("origin/version", "edited\n")
        self.assertIn("stash", self.shell("scripts/regress --bisect good", "origin", 2).stderr)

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
