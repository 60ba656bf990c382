"""What bench and run report. No test here depends on how long anything takes."""

import json
import sys

from command_case import QUICK, ROOT, CommandCase

sys.path.insert(0, str(ROOT / "scripts"))
import figures  # noqa: E402


def by_name(results):
    return {row["name"]: row for row in results["benchmarks"]}


class Timing(CommandCase):
    def test_cases_are_named_for_every_setting(self):
        flags = ["--threads", "1,2", "--placement", "none,spread", "--sweeps", "4", "--tile", "64"]
        names = self.carom(
            "bench", "pile:1k,seed=3,shuffle=1", "pairs:1M", "--list", *flags
        ).stdout.split()
        self.assertEqual(len(names), len(set(names)))
        self.assertIn(
            "pile-shuffled/1k/sweep/scalar/tiled/threads:2/placement:spread/tile:64/seed:3/sweeps:4",
            names,
        )
        self.assertIn("pile-shuffled/1k/total/plain/input/threads:1/seed:3/sweeps:4", names)
        self.assertIn("pairs/1M/solve/autovec/stream/threads:1", names)
        self.assertFalse([name for name in names if "fma" in name])
        weak = self.json(
            "bench",
            "hex:1k",
            "--weak",
            "--list",
            "--threads",
            "1,4",
            "--filter",
            "sweep/scalar/col",
        )
        swept = [name for name in weak["cases"] if "/sweep/" in name]
        self.assertEqual(
            swept,
            ["hex/1000/sweep/scalar/colour/threads:1", "hex/4000/sweep/scalar/colour/threads:4"],
        )

    def test_bad_requests_are_refused(self):
        self.refused(["bench", "pile:1k", "--filter", "nothing"], "matches no case")
        self.refused(["bench", "pile:1k", "--filter", "("], "--filter")
        self.refused(["run", "pile:0"], "no contacts")
        self.refused(["run", "pile:9", "pile:9", *QUICK], "both give the case")

    def test_results_have_a_row_for_each_repetition(self):
        hostile = {
            "BENCHMARK_REPETITIONS": "5",
            "BENCHMARK_FORMAT": "x",
            "BENCHMARK_LIST_TESTS": "1",
            "BENCHMARK_OUT": "stray",
        }
        flags = [
            "--filter",
            "/(scalar|plain)/",
            "--threads",
            "1,2",
            "-o",
            "full.json",
            "--summary",
            "short.json",
        ]
        printed = self.json("bench", "pile:5k", *flags, *QUICK, env=hostile)
        self.assertEqual(
            sorted(path.name for path in self.folder.iterdir()), ["full.json", "short.json"]
        )
        full, short = (
            json.loads((self.folder / name).read_text()) for name in ["full.json", "short.json"]
        )
        self.assertEqual(len(printed["benchmarks"]), len(full["benchmarks"]))
        self.assertEqual(len(full["benchmarks"]), 2 * len(short["benchmarks"]))
        self.assertLessEqual(
            {"caches", "processor", "compiler", "flags", "commit", "warnings"}, set(full["context"])
        )
        self.assertEqual(sum(full["sets"][0]["colour_sizes"]), 5000)

        rows = by_name(full)
        for stage, sweeps in [
            ("plan", 1),
            ("load", 1),
            ("sweep", 8),
            ("store", 1),
            ("solve", 1),
            ("total", 1),
        ]:
            row = rows[f"pile/5k/{stage}/scalar/colour/threads:2"]
            self.assertAlmostEqual(row["real_time"] / row["ns_per_contact"] / 5000, sweeps, 3)
            self.assertEqual(row["checksum"], self.json("solve", "pile:5k")["checksum"])
            self.assertIn(row["limit"], ["bandwidth", "arithmetic"])

    def test_a_variant_that_falls_back_is_not_timed_under_its_name(self):
        results = self.json("run", "pile:40", "--kernel", "scalar", "--threads", "2", *QUICK)
        self.assertFalse([name for name in by_name(results) if "tiled" in name])
        self.assertIn("ran as colour", results["sets"][0]["skipped"][0]["reason"])

    def test_run_recommends_the_variant_with_the_least_time(self):
        text = self.carom("run", "hex:2k", "--summary", "short.json", *QUICK).stdout
        self.assertTrue((self.folder / "carom-results.json").exists())
        rows = by_name(json.loads((self.folder / "short.json").read_text()))
        solves = {
            name: row["real_time"]
            for name, row in rows.items()
            if "/solve/" in name and "plain" not in name
        }
        self.assertIn("Fastest: " + min(solves, key=solves.get).split("/", 3)[3], text)
        self.assertIn("times as fast as plain", text)

    def test_peers_find_the_same_contacts(self):
        peers = self.json("info")["peers"]
        if not peers:
            self.skipTest("no peer is installed")
        results = self.json(
            "bench",
            "hex:3k",
            "bricks:3k",
            "drum:3k",
            "--filter",
            "|".join(peers),
            "--threads",
            "1",
            *QUICK,
        )
        for peer in peers:
            found = {
                name.split("/")[0]: row for name, row in by_name(results).items() if peer in name
            }
            self.assertEqual(set(found), {"hex", "bricks"})
            self.assertAlmostEqual(found["hex"]["contacts"], 3000, delta=30)
            self.assertAlmostEqual(found["bricks"]["contacts"], 1500, delta=30)
            self.assertGreater(found["hex"]["ns_per_contact"], 0)

    def test_both_orders_converge(self):
        results = self.json(
            "bench", "islands:300", "--convergence", "--filter", "solve/plain", *QUICK
        )
        points = results["convergence"][0]["points"]
        solved = self.json("solve", "islands:300")
        self.assertAlmostEqual(points[3]["coloured_residual"], solved["residual"], 6)
        for order in ["coloured_residual", "input_residual"]:
            self.assertLess(points[-1][order], points[0][order] / 100)


class Figures(CommandCase):
    def test_the_documents_show_the_recorded_results(self):
        for path, text in figures.updated_documents(ROOT).items():
            self.assertEqual(path.read_text(encoding="utf-8"), text, "run scripts/figures.py")
