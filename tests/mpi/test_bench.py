"""`carom bench` under mpiexec."""

import json
import os

from command_case import QUICK, ROOT, CommandCase, need, read_csv

ONE_WAY = ("--kernel", "scalar", "--schedule", "colour", *QUICK)
FOUR_CORES = ("env", "HWLOC_SYNTHETIC=core:4 pu:1", "HWLOC_COMPONENTS=synthetic,stop")
SCHEMA = json.loads((ROOT / "schema/results.schema.json").read_text())["$defs"]
CLOSENESS = {"residual", "relative_residual"}  # in the common schema


class Bench(CommandCase):
    def setUp(self):
        super().setUp()
        need(os.environ.get("CAROM_MPIEXEC"), "MPI")

    def bench(self, ranks, *arguments, through=(), status=0):
        launcher = [os.environ["CAROM_MPIEXEC"], "-n", str(ranks), *through]
        env = {"OMP_WAIT_POLICY": "passive"}
        return self.carom("bench", *arguments, prefix=launcher, env=env, status=status)

    def read(self, name):
        results = json.loads((self.folder / name).read_text())
        for key, kind in [("sets", SCHEMA["set"]), ("benchmarks", SCHEMA["row"])]:
            for entry in results[key]:
                self.assertLessEqual(set(kind["required"]), set(entry))
                self.assertLessEqual(set(entry) - CLOSENESS, set(kind["properties"]))
        return results

    def checksum(self, *arguments):
        return self.json("solve", *arguments, "--ordering", "hashed")["checksum"]

    def test_every_count_of_ranks_and_threads_is_timed_with_the_bits_of_one_process(self):
        files = ["-o", "all.json", "--summary", "medians.json", "--csv", "all.csv"]
        flags = ["hex:600", "heap:300", "--threads", "1,2", *ONE_WAY, *files]
        printed = self.bench(3, *flags, through=FOUR_CORES).stdout
        summary = self.read("medians.json")
        rows = {row["name"]: row for row in summary["benchmarks"]}
        cores = summary["context"]["topology"]["default_threads"]  # fewer under a quota
        threaded = {"2": 2, "2/ranks:2": 4, "2/ranks:3": 6}
        crowded = {team for team, needed in threaded.items() if needed > cores}
        teams = {"1", "1/ranks:2", "1/ranks:3", *threaded} - crowded
        works = [("hex/600", stage, "") for stage in ("plan", "solve", "total")]
        works += [("heap/300", stage, "/steps:0") for stage in ("plan", "step")]
        names = {
            f"{label}/{stage}/scalar/colour/threads:{team}{end}/ordering:hashed"
            for label, stage, end in works
            for team in teams
        }
        self.assertEqual(set(rows), names)
        checksums = {"hex": self.checksum("hex:600"), "heap": self.checksum("heap:300")}
        for name, row in rows.items():
            self.assertEqual(row["checksum"], checksums[name.split("/")[0]], name)
            self.assertEqual(printed.count(name + " "), 2, name)  # its time, and its scaling
            self.assertEqual("over_threads" in row, "threads:1/ranks:2" in name and cores > 1)
            self.assertGreater(row["solver_bytes"], 0)
            self.assertEqual("bytes_sent" in row, row["ranks"] > 1)
            if row["ranks"] > 1:
                self.assertTrue(0 < row["waiting"] < 1, row)
                self.assertGreater(min(row["bytes_sent"], row["messages"], row["collectives"]), 0)
        for entry in summary["sets"]:
            self.assertNotIn("ranks", json.dumps(entry["recommendation"]))
            skipped = {case["variant"].split("threads:")[1] for case in entry["skipped"]}
            self.assertEqual(skipped, crowded)
        self.assertEqual({row["ranks"] for row in read_csv(self.folder / "all.csv")}, set("123"))
        self.assertEqual({row["name"] for row in self.read("all.json")["benchmarks"]}, names)

    def test_a_weak_case_converges_on_a_set_that_no_rank_holds(self):
        tolerance = ["--relative-tolerance", "1e-2"]
        flags = ["--weak", "--ranks", "1,3", "--threads", "1", "--filter", "converge", *ONE_WAY]
        flags += [*tolerance, "--time-limit", "60", "--summary", "weak.json"]
        self.bench(3, "hex:200,state=rest", *flags)
        results = self.read("weak.json")
        sets = [(entry["contacts"], "checksum" in entry) for entry in results["sets"]]
        self.assertEqual(sets, [(600, False), (200, True)])
        three, one = results["benchmarks"]
        self.assertEqual((three["weak"], three["verdict"]), ("hex:200,state=rest", "converged"))
        self.assertEqual(three["checksum"], self.checksum("hex:600,state=rest", *tolerance))
        self.assertAlmostEqual(three["real_time"] / three["ns_per_contact"], 600, places=1)
        self.assertEqual(one["efficiency"], 1)
        self.assertAlmostEqual(
            three["efficiency"], three["scaling"] / 3, delta=1e-5 * three["scaling"]
        )

    def test_on_one_core_threads_are_skipped_and_ranks_are_marked(self):
        one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        flags = ["--threads", "1,2", "--filter", "solve", *ONE_WAY, "--summary", "bound.json"]
        printed = self.bench(2, "hex:100", "pairs:100", *flags, through=one_core, status=1).stdout
        self.assertRegex(printed, r"Skipped: scalar/colour/threads:2: .* --bind-to none")
        self.assertIn("Warning: 2 ranks run up to 2 to a usable core", printed)
        self.assertIn("REFUSED pairs", printed)
        rows = self.read("bound.json")["benchmarks"]
        found = [(row["ranks"], row["threads"], "oversubscribed" in row) for row in rows]
        self.assertEqual(found, [(1, 1, False), (2, 1, True)])

    def test_what_cannot_run_on_ranks_is_refused_by_name(self):
        self.assertIn("--picture does not work", self.bench(2, "--picture", status=2).stderr)
        self.assertIn("mpiexec started 2", self.bench(2, "--ranks", "3", status=2).stderr)
        self.refused(["bench", "--ranks", "2"], "--ranks needs mpiexec")
