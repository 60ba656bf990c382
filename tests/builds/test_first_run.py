"""The program of a first scripts/run. cli/test_scripts.py has the script itself."""

import json
import subprocess

from command_case import BUILD, CommandCase

FIRST_RUN = BUILD / "first-run"
BRIEF_RUN = ("run", "--repetitions", "1", "--min-time", "0", "--json")


def coverage(results):
    """What was checked and timed, without the measurements."""
    facts = ("name", "checksum", "skipped", "failed")
    return {
        "sets": [[each[key] for key in facts] for each in results["sets"]],
        "cases": sorted((row["name"], row.get("checksum")) for row in results["benchmarks"]),
        "others": {key: len(results[key]) for key in ("convergence", "error_curves", "pictures")},
    }


class FirstRun(CommandCase):
    def first_run(self, *arguments, status=0):
        options = {"cwd": self.folder, "capture_output": True, "text": True, "check": False}
        done = subprocess.run([FIRST_RUN, *arguments], **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def test_it_has_what_the_default_sets_need(self):
        for each in json.loads(self.first_run(*BRIEF_RUN, "--no-report").stdout)["sets"]:
            self.assertIn("recommendation", each)

    def test_it_checks_times_and_draws_all_that_the_command_would(self):
        run = (*BRIEF_RUN, "pairs:999", "pile:999", "bricks:999")
        done = self.first_run(*run)
        self.assertTrue((self.folder / "carom-results.html").is_file(), done.stderr)
        whole = self.carom(*run, env={"CAROM_PYTHON": "false"})  # one page is enough
        self.assertEqual(coverage(json.loads(done.stdout)), coverage(json.loads(whole.stdout)))

    def test_it_needs_few_of_the_commands_objects(self):
        listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "commands", "first-run"])
        for unused in (b"avx2_aos", b"=soft_2d", b"=rigid_3d", b"/formats/", b"/compare/"):
            self.assertNotIn(unused, listing)

    def test_what_it_lacks_is_refused_with_what_to_use(self):
        table = self.write("bodies.csv", "x,y,radius\n0,0,1\n1,0,1\n")
        for arguments in (["solve", "hex:99"], ["run", table]):
            self.assertIn("use build/carom", self.first_run(*arguments, status=2).stderr)
