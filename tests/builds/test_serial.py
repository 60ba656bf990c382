"""The command in a build without OpenMP."""

from command_case import QUICK, ROOT, CommandCase

REASON = "this build has no OpenMP"
SHORT = f"ran on 1 of 2 threads: {REASON}"


class Serial(CommandCase):
    def test_info_says_why_there_is_one_thread(self):
        self.assertIn(f"One thread only: {REASON}", self.carom("info").stdout)

    def test_every_checksum_holds_on_one_thread_whatever_is_asked(self):
        for line in (ROOT / "tests/data/checksums.txt").read_text().splitlines():
            recipe, checksum = line.split()
            solved = self.json("solve", recipe, env={"OMP_NUM_THREADS": "4"})
            self.assertEqual((solved["threads"], solved["checksum"]), (1, checksum), recipe)

    def test_solve_and_verify_say_that_the_threads_were_not_given(self):
        self.assertIn(SHORT, self.carom("solve", "hex:999", "--threads", "2").stderr)
        rows = self.carom("verify", "hex:999", "--threads", "1,2").stdout.splitlines()
        self.assertEqual([SHORT in row for row in rows], ["/threads:2" in row for row in rows])

    def test_one_thread_is_never_timed_as_two(self):
        bench = ("bench", "hex:999", "--filter", "sweep/scalar", "--no-limits", *QUICK)
        results = self.json(*bench, "--threads", "1,2")
        self.assertEqual({row["threads"] for row in results["benchmarks"]}, {1})
        self.assertIn(SHORT, str(results["sets"][0]["skipped"]))
        self.refused([*bench, "--threads", "2"], "nothing was timed")
        run = ("run", "hex:999", "--threads", "2", "--no-report", *QUICK)
        self.assertIn(SHORT, self.carom(*run, status=1).stdout)

    def test_run_and_tune_choose_one_thread(self):
        (ranked,) = self.json("run", "hex:999", "--no-report", *QUICK)["sets"]
        self.assertEqual((ranked["recommendation"]["threads"], ranked["skipped"]), (1, []))
        tune = ("tune", "hex:999", "--budget", "0", "-o", "profile")
        self.carom(*tune)
        solved = self.carom("solve", "hex:999", env={"CAROM_PROFILE": "profile"})
        self.assertIn("threads from the profile", solved.stdout)
        self.assertEqual(solved.stderr, "")
        self.refused([*tune, "--threads", "1,2"], "at most 1")

    def test_a_scene_is_stepped(self):
        for scheme in ("rigid", "soft"):
            simulate = ("simulate", "pile:99", "--steps", "3", "--scheme", scheme, "--threads")
            self.assertEqual(*(self.json(*simulate, count)["checksum"] for count in (1, 2)))
            self.assertIn(SHORT, self.carom(*simulate, 2).stderr)
