"""What `carom run` shows as it goes and at its end. Who wins is the machine's business."""

import contextlib
import json
import os
import pty
import re
import statistics
import subprocess

from command_case import CAROM, QUICK, CommandCase

NO_PYTHON = {"CAROM_PYTHON": "false", "OMP_WAIT_POLICY": "passive"}
RANKED = ["pairs/100k", "pile/10k", "pile/100k", "pile-shuffled/100k", "bricks/100k"]


class Run(CommandCase):
    def results(self):
        return json.loads((self.folder / "carom-results.json").read_text())

    def test_the_default_sets_end_on_one_screen_that_agrees_with_the_results(self):
        flags = ["--budget", "0", "--min-time", "0", "--sweeps", "1", "--threads", "1,2"]
        done = self.carom("run", *flags, env=NO_PYTHON)
        lines, results = done.stdout.splitlines(), self.results()
        self.assertLessEqual(len(lines), 24)
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertEqual(lines[-1], "Results: carom-results.json")
        self.assertEqual(re.findall(r"step (\d) of 8", done.stderr), list("123458"))

        # With no time at all, a ranked set still has three rounds, and the rest are left out.
        self.assertEqual([entry["name"] for entry in results["sets"]], RANKED)
        self.assertEqual({row["repetitions"] for row in results["benchmarks"]}, {3})
        self.assertIn("so the report lacks pile:1M", done.stderr)

        rows = [row for row in results["benchmarks"] if "checksum" in row]
        count = len({row["variant"] for row in rows}) - 1  # the baseline is no variant
        self.assertIn(f"{count} variants on 5 sets, all with the same bits.", done.stdout)
        for entry in results["sets"]:
            choice, key = entry["recommendation"], (entry["name"], "solve")
            (line,) = (line for line in lines if line.startswith(entry["name"] + " "))
            _, variant, time, *gains = line.replace("x ", " ").removesuffix("x").split()
            own = [r for r in rows if (r["set"], r["stage"], r["variant"]) == (*key, variant)]
            self.assertEqual(variant, choice["variant"])
            median = statistics.median(row["ns_per_contact"] for row in own)
            self.assertAlmostEqual(float(time), median, delta=0.051)
            margins = [choice["over_plain"].get(stage) for stage in ("solve", "total")]
            for gain, margin in zip(gains, filter(None, margins), strict=True):
                self.assertAlmostEqual(float(gain), margin["median"], delta=0.0051)
        choice = results["sets"][2]["recommendation"]
        self.assertIn(f"Use {choice['variant']} ({choice['flags']}).", lines)
        self.assertIn("On pile/100k it solves", done.stdout)
        solved = self.json("solve", "pile:100k", *choice["flags"].split())
        name = "{kernel}/{schedule}/threads:{threads}".format(**solved)
        self.assertEqual(name, choice["variant"])

    def test_with_time_to_spare_a_set_has_nine_rounds(self):
        self.carom("run", "hex:99", "--kernel", "scalar", "--no-report", "--min-time", "0")
        self.assertEqual({row["repetitions"] for row in self.results()["benchmarks"]}, {9})

    def test_an_inexact_kernel_is_not_said_to_have_the_same_bits(self):
        if not any(k["available"] and not k["exact"] for k in self.json("info")["kernels"]):
            self.skipTest("no inexact kernel runs here")
        flags = ["--kernel", "scalar,avx2_fma", "--threads", "1", "--no-report", *QUICK]
        self.assertIn("4 variants on 1 set.\n", self.carom("run", "pile:2k", *flags).stdout)

    def test_a_run_in_which_every_variant_is_skipped_says_why_and_recommends_none(self):
        flags = ["--schedule", "tiled", "--threads", "2", "--no-report", *QUICK]
        text = self.carom("run", "pile:40", *flags).stdout
        self.assertIn("0 variants", text)
        self.assertIn("tiled does not suit this set", text)
        self.assertNotIn("Use ", text)

    def test_a_terminal_gets_a_bar_that_is_wiped_before_the_summary(self):
        flags = ["--kernel", "scalar", "--no-report", "--repetitions", "3", "--min-time", "0.02"]
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        shown = b""
        line = [CAROM, "run", "hex:99", *flags]
        with subprocess.Popen(line, cwd=self.folder, stdout=its, stderr=its) as run:
            os.close(its)
            with contextlib.suppress(OSError):  # how a terminal says that the other end closed
                while part := os.read(ours, 4096):
                    shown += part
        self.assertEqual(run.returncode, 0)
        *bars, summary = shown.decode().split("\r\x1b[K")
        self.assertRegex("".join(bars), r"hex:99 timing \[#+ *\]")
        self.assertTrue(summary.startswith("Carom "), summary)
