"""The stage `converge`: the time to a tolerance, for our solvers and for Siconos."""

import json
import subprocess

from command_case import QUICK, CommandCase, is_sanitised, need, read_csv

SET = "hex:120,state=rest"
TARGET = ("--relative-tolerance", "1e-3")
ONE = ("--kernel", "scalar", "--schedule", "colour", "--threads", "1")
BOTH = ("--method", "gauss-seidel,momentum", "--precision", "single,double")
OWN = "scalar/colour/threads:1"
WAYS = [(m, p) for p in ("single", "double") for m in ("gauss-seidel", "momentum")]


def rows_of(results, kernel, stage="converge"):
    return [
        row
        for row in results["benchmarks"]
        if (row["kernel"], row["stage"], row["repetition_index"]) == (kernel, stage, 0)
    ]


class Case(CommandCase):
    def bench(self, *arguments, only="converge/(plain|scalar)", status=0):
        flags = ["--filter", only, "--no-limits", *QUICK]
        return self.json("bench", *arguments, *flags, status=status)

    def captured(self):
        self.carom("generate", SET, "-o", "captured")
        self.write("captured/settings.csv", "sweeps,tolerance,check_every\n5000,1e-4,1\n")
        return "captured"


class Stage(Case):
    def test_each_method_and_precision_has_the_answer_that_solve_gives(self):
        rows = rows_of(self.bench(SET, *TARGET, *ONE, *BOTH, "--csv", "r.csv"), "scalar")
        self.assertEqual([(row["method"], row["precision"]) for row in rows], WAYS)
        table = {row["name"]: row for row in read_csv(self.folder / "r.csv")}
        for row, (method, precision) in zip(rows, WAYS, strict=True):
            solved = self.json("solve", SET, *TARGET, "--method", method, "--precision", precision)
            for key in ["checksum", "sweeps", "verdict"]:
                self.assertEqual(row[key], solved[key])
                self.assertEqual(table[row["name"]][key].lstrip("'"), str(solved[key]))
            self.assertLessEqual(row["relative_residual"], 1.25e-3)
            ending = f"/method:{method}" + "/precision:double" * (precision == "double")
            self.assertEqual(
                row["name"], f"hex/120/converge/{OWN}/state:rest/relative_tolerance:0.001{ending}"
            )
        paired = rows[3]["over_gauss_seidel"], rows[3]["over_single"]
        for ratio, other in zip(paired, (rows[2], rows[1]), strict=True):
            self.assertAlmostEqual(ratio, other["real_time"] / rows[3]["real_time"], 3)

    def test_a_tolerance_adds_cases_and_leaves_the_others_as_they_were(self):
        before = self.json("bench", SET, *ONE, "--list")["cases"]
        after = self.json("bench", SET, *ONE, *TARGET, "--sweeps", "900", "--list")["cases"]
        self.assertEqual([name for name in after if "/converge/" not in name], before)
        ending = "/state:rest/sweeps:900/relative_tolerance:0.001/method:momentum"
        self.assertIn(f"hex/120/converge/{OWN}{ending}", after)

    def test_one_that_does_not_get_there_has_a_verdict_and_no_time(self):
        flags = [SET, *TARGET, *ONE, "--sweeps", "8"]
        results = self.bench(*flags)
        self.assertEqual(results["benchmarks"], [])
        entry = results["sets"][0]
        self.assertEqual((entry["tolerance"], entry["relative_tolerance"]), (0, 1e-3))
        self.assertLessEqual({"plain", "scalar"}, {own["kernel"] for own in entry["unconverged"]})
        for own in entry["unconverged"]:
            self.assertEqual((own["verdict"], own["sweeps"]), ("unfinished", 8))
            self.assertGreater(own["relative_residual"], 1e-3)
        printed = self.carom("bench", *flags, "--filter", "converge/scalar", "--no-limits").stdout
        self.assertRegex(printed, r"No time: hex/120/converge/scalar.*unfinished after 8 sweeps")

    def test_under_a_captured_tolerance_plain_makes_its_own_count_of_sweeps(self):
        results = self.bench(self.captured(), *ONE, only="(converge|solve)/(plain|scalar)")
        counts = {}
        for kernel in ["plain", "scalar"]:
            (converged,), (solved,) = rows_of(results, kernel), rows_of(results, kernel, "solve")
            self.assertEqual(converged["method"], "gauss-seidel")
            self.assertLessEqual(converged["residual"], 1.25e-4)
            self.assertEqual(solved["sweeps"], converged["sweeps"])
            counts[kernel] = solved["sweeps"]
        self.assertNotEqual(counts["plain"], counts["scalar"])

    def test_plain_follows_a_moving_surface(self):
        self.write("belt/bodies.csv", "mass,inertia,vx,vy\ninf,inf,0,0\n1,0.5,0,-1\n")
        self.write("belt/contacts.csv", "a,b,nx,ny,ra,rb,friction,surface_speed\n1,0,0,1,1,1,1,2\n")
        for flags, stage in [(TARGET, "converge"), ((), "solve"), (("--pairs",), "solve")]:
            results = self.bench("belt/", *flags, *ONE, only=f"{stage}/(plain|scalar)")
            (plain,), (scalar,) = (rows_of(results, name, stage) for name in ("plain", "scalar"))
            self.assertEqual(plain["checksum"], scalar["checksum"])

    def test_every_kind_of_set_is_timed_in_double_precision(self):
        sets = ["pairs:99", "bricks:99", "heap:60"]
        flags = [*ONE, *BOTH, "--steps", "3", "--picture", "--filter", "sweep|solve|step"]
        results = self.json("bench", *sets, *flags, *QUICK)
        doubles = [row for row in results["benchmarks"] if row.get("precision") == "double"]
        self.assertEqual({row["set"].split("/")[0] for row in doubles}, {"pairs", "bricks", "heap"})
        self.assertEqual({row["kernel"] for row in doubles}, {"scalar"})
        self.assertFalse(any("limit_share" in row for row in doubles))
        self.assertIn("single precision", str(results["sets"][0]["skipped"]))
        alone = self.json("bench", *sets, *ONE, "--precision", "double", *flags[-5:], *QUICK)
        self.assertEqual(len(alone["pictures"]), 2)

    def test_curves_follow_the_named_variants_to_the_tolerance(self):
        flags = [
            "--kernel",
            "scalar,autovec",
            "--threads",
            "2",
            "--method",
            "gauss-seidel,momentum",
        ]
        results = self.bench(SET, *TARGET, *flags, "--convergence", only="converge/plain")
        ours = [c for c in results["error_curves"] if c["kernel"] not in ("plain", "siconos")]
        self.assertCountEqual(
            [(curve["kernel"], curve["threads"], curve["method"]) for curve in ours],
            [(k, 2, m) for k in ("scalar", "autovec") for m in ("gauss-seidel", "momentum")],
        )
        self.assertEqual(len(results["convergence"]), 2)
        self.assertIn("plain", [curve["kernel"] for curve in results["error_curves"]])
        for curve in results["error_curves"]:
            self.assertEqual(curve["set"], results["sets"][0]["name"])
            self.assertEqual([point["sweeps"] for point in curve["points"][:3]], [1, 2, 4])
            self.assertLessEqual(curve["points"][-1]["relative_residual"], 1.25e-3)

    def test_run_ends_with_the_fastest_answer(self):
        printed = self.carom("run", SET, *TARGET, *ONE, "--no-report", *QUICK).stdout
        self.assertRegex(printed, rf"to the tolerance:\n  {OWN}, momentum in single precision: ")
        self.assertIn("the cost of a whole solve to the tolerance with its plan", printed)

    def test_the_gate_checks_and_times_each_method(self):
        greeting = self.serve("")[0]
        names = [name for name in greeting["cases"] if "/converge/" in name]
        requests = "".join(f'{{"check":"{name}"}}\n{{"time":"{name}"}}\n' for name in names)
        answers = self.serve(requests)[1:]
        self.assertEqual(len({answer["checksum"] for answer in answers[::2]}), 4)
        self.assertTrue(all(answer["ns"] > 0 for answer in answers[1::2]))

    def serve(self, requests):
        printed = self.carom("serve", SET, *TARGET, *ONE, *BOTH, input=requests).stdout
        return [json.loads(line) for line in printed.splitlines()]


class Limits(Case):
    def test_past_the_time_limit_every_solver_has_failed_and_has_no_rounds(self):
        flags = [SET, "--relative-tolerance", "1e-12", "--time-limit", "1e-6", *ONE]
        results = self.bench(*flags, only="converge/(plain|scalar|siconos|siconos_admm)/")
        (entry,) = results["sets"]
        self.assertEqual((results["benchmarks"], entry["skipped"]), ([], []))
        self.assertEqual((entry["caps"]["sweeps"], entry["caps"]["seconds"]), (10000, 1e-6))
        self.assertLessEqual({"plain", "scalar"}, {own["kernel"] for own in entry["unconverged"]})
        for own in entry["unconverged"]:
            self.assertTrue(own["out_of_time"] and own["sweeps"] <= 8, own)

    def test_within_the_time_limit_the_answers_are_those_without_one(self):
        flags = [SET, *TARGET, *ONE[2:]]
        free, limited = (
            self.bench(*flags, *more, only="converge/[a-z0-9]*/colour")["benchmarks"]
            for more in ([], ["--time-limit", "1000"])
        )
        self.assertGreater(len(free), 2)
        self.assertEqual(*([(r["name"], r["checksum"]) for r in rows] for rows in (free, limited)))

    def test_a_refused_file_is_listed_and_the_race_goes_on(self):
        bad = self.write("bad.csv", "x,y,radius\n0,0,-1\n")
        for inputs in ([bad, SET], [SET, bad]):
            results = self.bench(*inputs, *TARGET, *ONE, status=1)
            self.assertEqual([own["input"] for own in results["refused"]], [bad])
            self.assertIn("radius", results["refused"][0]["reason"])
            self.assertEqual(len(rows_of(results, "scalar")), 1)
        flags = [*ONE, "--filter", "solve/scalar", "--no-limits", *QUICK]
        printed = self.carom("bench", bad, SET, *flags, status=1).stdout
        self.assertRegex(printed, "REFUSED bad.csv:.*radius")
        self.refused(["bench", bad, bad, *flags, "-o", "none.json"], "radius")
        self.assertFalse((self.folder / "none.json").exists())


class Collection(Case):
    def test_a_part_has_its_members_and_both_methods_on_the_stated_terms(self):
        results = self.json(
            "bench", "--collection", "hard:boxes,3k", "--time-limit", "1e-6", "--filter", "colour"
        )
        self.assertEqual(
            [entry["name"] for entry in results["sets"]],
            [f"boxes/3k{seed}/state:rest" for seed in ("", "/seed:2", "/seed:3")],
        )
        for entry in results["sets"]:
            self.assertEqual((entry["relative_tolerance"], entry["caps"]["sweeps"]), (1e-4, 10**6))
            self.assertEqual(
                [(own["method"], own["precision"], own["threads"]) for own in entry["unconverged"]],
                [("gauss-seidel", "double", 1), ("momentum", "double", 1)],
            )

    def test_an_unknown_name_or_part_is_refused(self):
        for name in ["", "easy", "hard:", "hard:5k", "hard:pile,hex"]:
            self.refused(["bench", "--collection", name], "collection")
        self.refused(["bench", SET, "--collection", "hard"], "takes no inputs")


class LocalProblems(Case):
    def test_every_stage_is_timed_and_the_answers_are_those_of_solve(self):
        for name in ["hex:60,state=rest,local=1", "spheres:40,state=rest,local=1"]:
            flags = [*TARGET, "--precision", "double"]
            results = self.bench(name, *flags, *ONE, *BOTH[:2], only="/(scalar|plain|chipmunk)/")
            stages = {row["stage"] for row in results["benchmarks"]}
            self.assertEqual(
                stages, {"plan", "load", "sweep", "store", "solve", "total", "converge"}
            )
            for row in rows_of(results, "scalar"):
                solved = self.json("solve", name, *flags, "--method", row["method"])
                self.assertEqual(row["checksum"], solved["checksum"])
            reasons = {own["reason"] for own in results["sets"][0]["skipped"]}
            self.assertEqual(reasons, {"it does not take local problems"})

    def test_run_ranks_the_variants_and_tune_refuses(self):
        name = "hex:60,state=rest,local=1"
        self.assertIn(f"Use {OWN}", self.carom("run", name, *ONE, "--no-report", *QUICK).stdout)
        self.refused(["tune", name], "local problem")


class Tune(Case):
    def test_it_races_to_the_tolerance_and_the_profile_opens(self):
        flags = [*TARGET, "--precision", "double"]
        (choice,) = self.json("tune", SET, *flags, *ONE, "--budget", "0", "-o", "p")["sets"]
        solved = self.json("solve", SET, *flags, "--profile", "p")
        self.assertEqual((choice["method"], choice["precision"]), ("momentum", "double"))
        self.assertEqual((choice["sweeps"], choice["kernel"]), (solved["sweeps"], solved["kernel"]))

    def test_it_says_so_if_no_variant_gets_there(self):
        printed = self.carom("tune", SET, *TARGET, "--sweeps", "8", "-o", "p", status=1).stdout
        self.assertIn("no variant reaches the tolerance", printed)
        self.assertFalse((self.folder / "p").exists())

    def test_it_never_chooses_a_method_or_a_precision(self):
        self.refused(["tune", SET, *BOTH[:2]], "--method", "not a list")
        self.refused(["tune", SET, *BOTH[2:]], "--precision", "not a list")
        self.refused(["tune", SET, "--precision", "single", "--precision", "double"], "one of each")


class Siconos(Case):
    def setUp(self):
        super().setUp()
        need("siconos" in self.json("info")["peers"], "Siconos")

    def test_it_is_timed_on_the_least_iterations_that_meet_our_tolerance(self):
        for name in [SET, "bricks:90,state=rest"]:
            flags = [name, *TARGET, "--check-every", "1"]
            results = self.bench(*flags, only="converge/(siconos|plain)/")
            (row,), (plain,) = rows_of(results, "siconos"), rows_of(results, "plain")
            self.assertLessEqual(row["relative_residual"], 1e-3)
            # Both are Gauss-Seidel in input order.
            self.assertAlmostEqual(row["sweeps"], plain["sweeps"], delta=2)
            short = self.bench(*flags, "--sweeps", row["sweeps"] - 1, only="siconos/")
            self.assertEqual(short["sets"][0]["unconverged"][0]["verdict"], "unfinished")

    def test_in_3d_it_is_not_charged_for_ending_just_off_the_cone(self):
        for name in ["spheres:60,state=rest", "boxes:12,state=rest"]:
            flags = [name, "--relative-tolerance", "1e-2", "--friction", "0.1"]
            (row,) = rows_of(self.bench(*flags, only="converge/siconos/"), "siconos")
            self.assertLessEqual(row["relative_residual"], 1e-2)
            short = self.bench(*flags, "--sweeps", row["sweeps"] - 1, only="siconos/")
            self.assertGreater(short["sets"][0]["unconverged"][0]["relative_residual"], 1e-2)

    def test_it_is_not_called_wrong_for_an_impulse_that_has_faded_to_a_subnormal(self):
        flags = ["heavy:600,seed=3,state=rest", "--relative-tolerance", "1e-4", "--sweeps", "3000"]
        entry = self.bench(*flags, "--precision", "double", only="converge/siconos/")["sets"][0]
        self.assertEqual([each["kernel"] for each in entry["unconverged"]], ["siconos"])

    def test_in_3d_it_takes_a_warm_start_in_world_axes(self):
        flags = ["--relative-tolerance", "1e-8", "--precision", "double", "--sweeps", "100k"]
        self.carom("solve", "boxes:12,state=rest", *flags, "-o", "solved")
        self.carom("generate", "boxes:12,state=rest", "-o", "warm")
        self.write("warm/contacts.csv", (self.folder / "solved/contacts.csv").read_text())
        (row,) = rows_of(self.bench("warm", *TARGET, only="converge/siconos/"), "siconos")
        self.assertEqual(row["sweeps"], 1)

    def test_in_3d_it_answers_a_set_where_nothing_approaches(self):
        self.write("apart/bodies.csv", "mass,inertia,vz\ninf,inf,0\n1,1,1\n")
        self.write("apart/contacts.csv", "a,b,nx,ny,nz,ra,rb\n1,0,0,0,1,1,0\n")
        (row,) = rows_of(self.bench("apart", *TARGET, only="converge/siconos/"), "siconos")
        self.assertEqual((row["verdict"], row["residual"]), ("converged", 0))

    def test_heavy_bodies_and_contacts_that_cannot_move_leave_it_quiet(self):
        bodies = "mass,inertia,vx,vy\ninf,inf,0,0\ninf,inf,0,-1\n1e12,1e12,0.3,-1\n"
        self.write("heavy/bodies.csv", bodies)
        self.write("heavy/contacts.csv", "a,b,nx,ny,ra,rb\n1,0,0,1,1,1\n2,0,0,1,1,1\n")
        flags = ["--friction", "0.5", "--restitution", "0", "--filter", "siconos/", "--no-limits"]
        done = self.carom("bench", "heavy/", *TARGET, *flags, *QUICK)
        self.assertRegex(done.stdout, r"siconos.* ms, 1 sweeps")
        self.assertNotIn("fc2d", done.stderr + done.stdout)

    def test_out_of_time_it_is_skipped_and_not_called_unconverged(self):
        flags = [SET, *TARGET, "--peer-time", "0"]
        entry = self.bench(*flags, only="converge/(siconos|plain)/")["sets"][0]
        self.assertEqual(entry["unconverged"], [])
        self.assertIn("--peer-time", entry["skipped"][0]["reason"])

    def test_each_solver_answers_the_exact_law_in_each_form_and_prints_nothing(self):
        bodies = "mass,inertia,vx,vy\ninf,inf,0,0\n2,1,3,-1\n5,2,0,-2\ninf,inf,0,-1\n"
        self.write("slide/bodies.csv", bodies)
        self.write("slide/contacts.csv", "a,b,nx,ny,ra,rb\n1,0,0,1,1,1\n2,1,0,1,1,1\n3,0,0,1,1,1\n")
        flags = ["--relative-tolerance", "1e-5", "--friction", "0.2", "--precision", "double"]
        flags += ["--no-limits", "--repetitions", "1", "--min-time", "0", "--json"]
        # A large penalty is slow to slide, and 4.4's interior point has the convex relaxation.
        exact = ["siconos", "siconos_admm", "siconos_newton"]
        for source, peers in [
            (["slide/"], exact),
            (["slide/", "--compliance", "0.3"], exact),
            (["spheres:6,local=1"], exact),
            (["boxes:8,state=rest"], ["siconos_admm_fixed", "siconos_ipm"]),
        ]:
            done = self.carom("bench", *source, *flags, "--filter", f"/({'|'.join(peers)})/")
            self.assertEqual(done.stderr, "")
            solved = [row["kernel"] for row in json.loads(done.stdout)["benchmarks"]]
            self.assertEqual(solved, peers, source)

    def test_one_that_cannot_resume_is_timed_on_a_count_that_only_just_serves(self):
        flags = ["spheres:20,state=rest", "--relative-tolerance", "1e-2"]
        (row,) = rows_of(self.bench(*flags, only="siconos_admm/"), "siconos_admm")
        self.assertLessEqual(row["relative_residual"], 1e-2)
        fewer = row["sweeps"] - max(1, row["sweeps"] // 64)
        short = self.bench(*flags, "--sweeps", fewer, only="siconos_admm/")
        self.assertEqual(short["sets"][0]["unconverged"][0]["sweeps"], fewer)

    def test_one_that_crashes_exits_or_hangs_has_failed_and_the_others_are_timed(self):
        if is_sanitised():
            self.skipTest("the sanitiser must be the first library")
        source = """
            #include <stdlib.h>
            #include <unistd.h>
            void gfc3d_ADMM_init(void) { abort(); }
            void fc3d_nonsmooth_Newton_AlartCurnier(void) { exit(3); }
            void fc2d_nsgs(void) { for (;;) pause(); }
            void fc2d_nsgs_sbm(void) { fc2d_nsgs(); }"""
        line = ["cc", "-shared", "-fPIC", self.write("faults.c", source), "-o", "faults.so"]
        subprocess.run(line, cwd=self.folder, check=True)
        flags = [SET, *TARGET, *ONE, "--time-limit", "0.5", "--no-limits", *QUICK]
        flags += ["--filter", "converge/(scalar|siconos|siconos_admm|siconos_newton)/"]
        results = self.json("bench", *flags, env={"LD_PRELOAD": str(self.folder / "faults.so")})
        reasons = {own["kernel"]: own["reason"] for own in results["sets"][0]["unconverged"]}
        self.assertIn("out of time", reasons["siconos"])
        self.assertIn("crashed", reasons["siconos_admm"])
        self.assertIn("exited with 3", reasons["siconos_newton"])
        self.assertEqual(len(rows_of(results, "scalar")), 1)

    def test_other_commands_do_not_load_it(self):
        loaded = self.carom("info", env={"LD_DEBUG": "files"}).stderr
        self.assertIn("libjansson", loaded)
        self.assertNotRegex(loaded, "siconos|blas")
