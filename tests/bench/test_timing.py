"""What bench and run report. No test here depends on how long anything takes."""

import json
import math
import os
import statistics
import subprocess

from command_case import BUILD, ENGINES_2D, QUICK, ROOT, CommandCase, need, read_csv

RANK_ONLY = ("--no-report", *QUICK)
NO_PYTHON = {"CAROM_PYTHON": "false"}
COMPARE_PY = "/usr/share/benchmark/compare.py"
PEER_HEADERS = {
    "chipmunk": "/usr/include/chipmunk/chipmunk_private.h",
    "box2d2": "/usr/include/box2d/b2_world.h",
}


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
        twice = self.carom("run", "pile:9", "pile:9", "--no-report", *QUICK, status=1)
        self.assertIn("both give the case", twice.stderr)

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
        results = self.json("run", "pile:40", "--kernel", "scalar", "--threads", "2", *RANK_ONLY)
        self.assertFalse([name for name in by_name(results) if "tiled" in name])
        self.assertIn("ran as colour", results["sets"][0]["skipped"][0]["reason"])

    def test_run_quotes_medians_on_one_team_and_means_between_teams(self):
        flags = ["--no-report", "--repetitions", "3", "--min-time", "0"]
        text = self.carom("run", "hex:2k", "pile:30", "pairs:9", *flags).stdout
        self.assertEqual([path.name for path in self.folder.iterdir()], ["carom-results.json"])
        results = json.loads((self.folder / "carom-results.json").read_text())
        rounds = {}
        for row in results["benchmarks"]:
            rounds.setdefault(row["name"], []).append(row)
        self.assertEqual({name.split("/")[2] for name in rounds}, {"sweep", "solve", "total"})
        for entry in results["sets"]:
            choice = entry["recommendation"]
            self.assertRegex(text, f"\n{entry['name']} +{choice['variant']} ")
            stage = entry["name"] + ("/solve" if entry["name"] == "pairs/9" else "/total")
            for rival in filter(choice.get, ["runner_up", "default"]):
                sides = [rounds[f"{stage}/{choice[k]}"] for k in (rival, "variant")]
                times = [[row["real_time"] for row in side] for side in sides]
                margins = [sum(times[0]) / sum(times[1])]  # each turn has one call
                if sides[0][0]["threads"] == sides[1][0]["threads"]:
                    margins.append(statistics.median(a / b for a, b in zip(*times, strict=True)))
                quoted = choice[f"over_{rival}"]["median"]
                self.assertLess(min(abs(quoted / margin - 1) for margin in margins), 1e-5)
        self.assertIn("times as fast as plain", text)

    def test_what_run_times_only_for_the_report_is_not_ranked(self):
        """With four threads by default, it ranks one and four, and adds two for the plots."""
        env = {**NO_PYTHON, "OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"}
        flags = ["--kernel", "scalar", "--schedule", "colour", *QUICK]
        results = self.json("run", "hex:2k", *flags, env=env)
        stages = {entry["variant"]: {"sweep"} for entry in results["sets"][0]["skipped"]}
        for row in results["benchmarks"]:
            stages.setdefault(row["variant"], set()).add(row["stage"])
        ranked = {"scalar/colour/threads:1", "scalar/colour/threads:4"}
        solved = {variant for variant, own in stages.items() if "solve" in own}
        self.assertEqual(solved, ranked | {"plain/input/threads:1"})
        for extra in ["threads:2", "threads:4/placement:compact", "threads:2/placement:spread"]:
            self.assertEqual(stages[f"scalar/colour/{extra}"], {"sweep"})
        choice = results["sets"][0]["recommendation"]
        self.assertEqual({choice["variant"], choice["runner_up"]}, ranked)

    def test_the_csv_has_the_rows_of_the_results(self):
        name = '=1+1,"x"'
        self.carom("generate", "hex:500", "-o", name)
        flags = ["--filter", "/(scalar|plain)/|ladder.*lanes:1/", "--sweeps", "3", "--tile", "64"]
        results = self.json("bench", name, *flags, "--threads", "1", "--csv", "t.csv", *QUICK)
        rows = read_csv(self.folder / "t.csv")
        self.assertEqual(len(rows), len(results["benchmarks"]))
        for row, recorded in zip(rows, results["benchmarks"], strict=True):
            self.assertEqual(row["name"].removeprefix("'"), recorded["name"])
            self.assertEqual(row["processor"], results["context"]["processor"])
            for key in ["real_time", "repetition_index", "ns_per_contact", "bytes_per_second"]:
                value = float(row[key] or -1)
                self.assertAlmostEqual(value, recorded.get(key, -1), delta=1e-6 * abs(value))
        row = next(row for row in rows if "/sweep/scalar/tiled" in row["name"])
        expected = {"set": f"'{name}/500", "contacts": "500", "stage": "sweep", "kernel": "scalar"}
        expected |= {"schedule": "tiled", "threads": "1", "placement": "none", "tile": "64"}
        expected |= {"sweeps": "3", "operations_per_contact": "43"}
        self.assertEqual({key: row[key] for key in expected}, expected)
        schema = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("schema/*.json"))
        manual = (ROOT / "docs/timing.md").read_text(encoding="utf-8").replace("`", '"') + schema
        named = [column for column in row if not column.startswith(("over_", "equal_quality_"))]
        self.assertEqual([column for column in named if f'"{column}"' not in manual], [])

    def test_files_that_cannot_be_written_are_refused_before_the_work(self):
        self.refused(["bench", "pile:10M", "--csv", "nowhere/t.csv"], "cannot write nowhere/t.csv")
        self.refused(["bench", "pile:10M", "--csv", "t", "-o", "./t"], "are both")
        self.refused(["run", "pile:10M", "--report", "carom-results.json"], "are both")
        self.refused(["run", "pile:10M", "--report", "a.html", "-o", "/dev/null"], "ordinary file")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_picture_is_a_bounded_window_on_the_solved_set(self):
        flags = ["--filter", "solve/plain", "--picture", *QUICK]
        results = self.json("bench", "drum:400", "hex:5k", "pairs:9", *flags)
        whole, window = results["pictures"]
        self.carom("solve", "drum:400", "-o", "solved")
        bodies, contacts = (
            read_csv(self.folder / f"solved/{t}.csv") for t in ["bodies", "contacts"]
        )
        for shown, row in zip(whole["contacts"]["jn"], contacts, strict=True):
            self.assertAlmostEqual(shown, float(row["jn"]), 6)
        for shown, row in zip(whole["bodies"]["x"], bodies, strict=True):
            self.assertAlmostEqual(shown + whole["origin"][0], float(row["x"]), 6)
        sizes, colours = results["sets"][0]["colour_sizes"], whole["contacts"]["colour"]
        self.assertEqual([colours.count(c) for c in sorted(set(colours) - {-1})], sizes)
        self.assertEqual(colours.count(-1), results["sets"][0]["overflow"])

        def points(table, x, y):
            return {(round(a, 3), round(b, 3)) for a, b in zip(table[x], table[y], strict=True)}

        self.assertEqual({len(column) for column in window["contacts"].values()}, {1200})
        ends = points(window["contacts"], "ax", "ay") | points(window["contacts"], "bx", "by")
        self.assertLessEqual(ends, points(window["bodies"], "x", "y"))
        self.assertLess(len(window["bodies"]["x"]), 600)

    def test_a_3d_set_has_every_stage_and_the_plain_loop_solves_it(self):
        sets = ["spheres:200", "boxes:200", "boxes:200,state=pairs", "boxes:200,state=step"]
        flags = ["--kernel", "scalar", "--schedule", "colour", "--threads", "1", "--no-limits"]
        flags += ["--precision", "single,double", "--filter", "/(scalar|plain)/", "--convergence"]
        flags += ["--steps", "4"]
        results = self.json("bench", *sets, *flags, *QUICK, "--repetitions", "1")
        network = ["plan", "load", "sweep", "store", "solve", "total"]
        stages = [network, network, ["solve"], ["plan", "step"]]
        for name, entry, expected in zip(sets, results["sets"], stages, strict=True):
            rows = [row for row in results["benchmarks"] if row["set"] == entry["name"]]
            for precision in ["single", "double"]:
                own = [r for r in rows if (r["kernel"], r["precision"]) == ("scalar", precision)]
                self.assertEqual([row["stage"] for row in own], expected)
                solved = self.json("solve", name, "--precision", precision)
                self.assertEqual(own[-1]["checksum"] == solved["checksum"], "step" not in name)
            plain = [row["stage"] for row in rows if row["kernel"] == "plain"]
            self.assertEqual(plain, [] if "step" in name else [s for s in expected if s != "plan"])
        at_rest = ["spheres:60,state=rest", "--relative-tolerance", "1e-2", "--no-limits"]
        row, _ = self.json("bench", *at_rest, "--filter", "converge/plain", *QUICK)["benchmarks"]
        self.assertLessEqual(row["relative_residual"], 1e-2)

    def test_the_picture_of_a_3d_set_is_an_upright_slice(self):
        flags = ["--filter", "solve/plain", "--picture", "--no-limits", *QUICK]
        (picture,) = self.json("bench", "spheres:2k", *flags)["pictures"]
        self.carom("generate", "spheres:2k", "-o", "set")
        x0, z0 = picture["origin"]
        sections = [
            (float(row["x"]) - x0, float(row["z"]) - z0, squared**0.5)
            for row in read_csv(self.folder / "set/bodies.csv")
            if (squared := float(row["radius"]) ** 2 - (float(row["y"]) - picture["slice_y"]) ** 2)
            > 0
        ]
        columns = (picture["bodies"][key] for key in ["x", "y", "radius", "fixed"])
        shown = [circle for *circle, fixed in zip(*columns, strict=True) if not fixed]
        self.assertGreater(len(shown), 0.9 * len(sections))
        for circle in shown:
            self.assertLess(min(math.dist(circle, section) for section in sections), 1e-3)

    def test_compare_py_reads_what_run_writes(self):
        ready = subprocess.run(["sh", "-c", "/usr/bin/python3 -c 'import scipy'"], check=False)
        need(ready.returncode == 0 and os.path.exists(COMPARE_PY), "compare.py, or SciPy,")
        self.carom("run", "hex:300", "--kernel", "scalar", "-o", "r.json", *QUICK, env=NO_PYTHON)
        command = ["/usr/bin/python3", "-B", COMPARE_PY, "benchmarks", "r.json", "r.json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertIn("hex/300/sweep/scalar/colour/threads:1_pvalue", done.stdout)

    def test_peers_find_the_same_contacts(self):
        peers = [peer for peer in self.json("info")["peers"] if peer in ENGINES_2D]
        options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
        if ("peers", "disabled") in [(option["name"], option["value"]) for option in options]:
            self.skipTest("this build leaves the peers out")
        for peer, header in PEER_HEADERS.items():
            if os.path.exists(header) and "CONDA_PREFIX" not in os.environ:
                self.assertIn(peer, peers, f"{header} is there, and the build left it out")
        need(peers, "a peer")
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
