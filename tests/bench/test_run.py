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
            choice, is_pairs = entry["recommendation"], entry["name"].startswith("pairs")
            key = (entry["name"], "solve" if is_pairs else "total")
            (line,) = (line for line in lines if line.startswith(entry["name"] + " "))
            _, variant, cost, time, *gains = line.split()
            own = [r for r in rows if (r["set"], r["stage"], r["variant"]) == (*key, variant)]
            self.assertEqual(variant, choice["variant"])
            self.assertEqual(cost, "solve" if is_pairs else "solve+plan")
            median = statistics.median(row["ns_per_contact"] for row in own)
            self.assertAlmostEqual(float(time), median, delta=0.051)
            alone, threaded = choice["one_thread"], choice["threaded"]
            self.assertEqual((alone["threads"], threaded["threads"]), (1, 2))
            margins = [alone["over_plain"][key[1]], threaded["over_one_thread"]]
            for gain, margin in zip(gains, margins, strict=True):
                self.assertAlmostEqual(float(gain[:-1]), margin["median"], delta=0.0051)
        choice = results["sets"][2]["recommendation"]
        self.assertIn(f"Use {choice['variant']} ({choice['flags']}).", lines)
        self.assertIn(
            "On pile/100k, variants are ranked by the cost of a solve and its plan.", lines
        )
        solved = self.json("solve", "pile:100k", *choice["flags"].split())
        name = "{kernel}/{schedule}/threads:{threads}".format(**solved)
        self.assertEqual(name, choice["variant"])

    def test_run_bench_and_tune_price_a_solve_alike(self):
        flags = ["hex:300", "pairs:9", "pyramid:30", "--steps", "2", "--reuse", "4"]
        flags += ["--kernel", "scalar", "--threads", "1"]
        rounds = ["--repetitions", "3", "--min-time", "0"]
        ran = self.json("run", *flags, "--no-report", *rounds)
        benched = self.json("bench", *flags, "--no-limits", "--filter", "scalar", *rounds)
        tuned = self.json("tune", *flags, "--budget", "0")["sets"]
        costs = [("total", 4, "a solve and 1/4 of a plan"), ("solve", 1, "a solve alone")]
        costs.append(("step", 1, "a step of the moving scene with its hand-over"))
        for choices in [tuned] + [[s["recommendation"] for s in r["sets"]] for r in (ran, benched)]:
            self.assertEqual([tuple(choice["cost"].values()) for choice in choices], costs)
        choice = ran["sets"][0]["recommendation"]
        totals, solves = (
            [row["ns_per_contact"] for row in ran["benchmarks"] if row["name"] == name]
            for name in (f"hex/300/{stage}/{choice['variant']}" for stage in ("total", "solve"))
        )
        price = statistics.median((a + 3 * b) / 4 for a, b in zip(totals, solves, strict=True))
        self.assertAlmostEqual(choice["ns_per_contact"]["median"] / price, 1, 5)

    def test_one_round_decides_nothing(self):
        flags = ["--kernel", "scalar", "--no-report", "--repetitions", "1", "--min-time", "0"]
        text = self.carom("run", "hex:3k", *flags).stdout
        self.assertRegex(text, r"as fast as the runner-up, \S+: undecided\n")
        choice = self.results()["sets"][0]["recommendation"]
        self.assertEqual(choice["against_runner_up"], "undecided")

    def test_an_input_with_no_contacts_is_skipped_unless_all_are_so(self):
        apart = self.write("apart.csv", "x,y,radius\n0,0,1\n5,0,1\n")
        for command, *flags in [
            ("run", "--no-report", *QUICK),
            ("bench", "--no-limits", *QUICK),
            ("tune", "--budget", "0"),
        ]:
            flags += ["--kernel", "scalar", "--threads", "1", "--json"]
            done = self.carom(command, apart, "hex:30", "pile:0", *flags)
            self.assertEqual([s["name"] for s in json.loads(done.stdout)["sets"]], ["hex/30"])
            self.assertIn("apart.csv has no contacts to time, so it is skipped", done.stderr)
            done = self.carom(command, apart, "pile:0", *flags, status=2)
            self.assertIn("there are no contacts to time", done.stderr)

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
        text = self.carom("run", "pile:40", *flags, status=1).stdout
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
