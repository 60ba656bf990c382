"""--plugin, with the example and with copies of it that each have one fault."""

import csv
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

from command_case import BUILD, QUICK, ROOT, CommandCase, read_csv

ONE = ("--kernel", "scalar", "--schedule", "colour", "--threads", "1")
AT_REST = ("hex:60,state=rest", "--relative-tolerance", "1e-3")
SCRATCH = tempfile.TemporaryDirectory()


def tearDownModule():
    SCRATCH.cleanup()


@functools.cache
def library():
    made = Path(SCRATCH.name) / "faulty.so"
    source = ["-D_GNU_SOURCE", f"-I{ROOT}/src/include", ROOT / "tests/bench/faulty_plugin.c"]
    links = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lcarom", "-ldl", "-lm"]
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", *source, *links, "-o", made], check=True)
    return made


def rows_of(results, kernel):
    return {row["stage"]: row for row in results["benchmarks"] if row["kernel"] == kernel}


def reasons(results, key):
    entries = [entry for one in results["sets"] for entry in one[key]]
    return {entry["variant"].split("/")[0]: entry["reason"] for entry in entries}


class Case(CommandCase):
    def plugins(self, *names):
        for name in names:
            shutil.copy(library(), self.folder / f"{name}.so")
        return [f"--plugin={name}.so" for name in names]

    def bench(self, *arguments, status=0):
        only = ["--filter", "/(plugin|plain|scalar)/", "--no-limits"]
        return self.json("bench", *ONE, *only, *QUICK, *arguments, status=status)

    def assert_named(self, found, causes):
        self.assertEqual(set(found), set(causes))
        for name, cause in causes.items():
            self.assertIn(cause, found[name])

    def assert_refused(self, causes, *arguments):
        results = self.bench(*arguments, *self.plugins(*causes), status=1)
        self.assert_named(reasons(results, "failed"), causes)
        timed = {row["kernel"] for row in results["benchmarks"]}
        self.assertEqual(timed - {"plain", "good"}, {"scalar"})
        return results


class GoodAnswers(Case):
    def test_only_one_that_says_so_is_given_compliance_or_a_local_problem(self):
        plugins = self.plugins("spatial", "spatial_any_law")
        for source, lacked in [
            (["spheres:30,state=rest,local=1"], "local problems"),
            (["spheres:30,state=rest", "--compliance", "0.1"], "compliance"),
        ]:
            results = self.bench(*source, *AT_REST[1:], *plugins)
            self.assertEqual(reasons(results, "skipped")["spatial"], f"it does not take {lacked}")
            self.assertLessEqual(
                rows_of(results, "spatial_any_law")["converge"]["relative_residual"], 1.25e-3
            )

    def test_it_has_every_stage_and_the_residual_of_the_plain_loop(self):
        results = self.bench("pile:300", *self.plugins("good", "noisy"), "--csv", "rows.csv")
        own, plain = rows_of(results, "good"), rows_of(results, "plain")
        self.assertEqual(list(own), ["plan", "load", "sweep", "store", "solve", "total"])
        self.assertEqual(own["sweep"]["name"], "pile/300/sweep/good/plugin/threads:1")
        # Both are Gauss-Seidel in input order.
        self.assertAlmostEqual(own["sweep"]["residual"], plain["sweep"]["residual"], 4)
        solved = self.json("solve", "pile:300")
        ours = rows_of(results, "scalar")["sweep"]
        self.assertAlmostEqual(ours["residual"], solved["residual"], 4)
        self.assertEqual(results["context"]["plugins"][0], {"file": "good.so", "name": "good"})
        row = next(row for row in read_csv(self.folder / "rows.csv") if row["kernel"] == "good")
        self.assertAlmostEqual(float(row["residual"]), own["sweep"]["residual"], 5)

    def test_one_that_prints_and_changes_the_rounding_disturbs_nothing(self):
        results = self.bench("pile:300", "hex:300", *self.plugins("noisy"))
        ours = rows_of(results, "scalar")["sweep"]
        self.assertEqual(ours["checksum"], self.json("solve", "hex:300")["checksum"])

    def test_it_is_timed_on_the_least_sweeps_that_meet_the_tolerance(self):
        flags = [*AT_REST, "--check-every", "1", *self.plugins("good")]
        results = self.bench(*flags, "--convergence", "--csv", "rows.csv")
        row = rows_of(results, "good")["converge"]
        self.assertLessEqual(row["relative_residual"], 1e-3)
        self.assertEqual((row["method"], row["precision"]), ("own", "double"))
        (curve,) = [curve for curve in results["error_curves"] if curve["kernel"] == "good"]
        self.assertEqual(curve["points"][-1]["sweeps"], row["sweeps"])
        self.assertTrue(any(row["over_good"] for row in read_csv(self.folder / "rows.csv")))
        short = self.bench(*flags, "--sweeps", row["sweeps"] - 1)
        self.assertNotIn("converge", rows_of(short, "good"))
        self.assertIn("good", [entry["kernel"] for entry in short["sets"][0]["unconverged"]])

    def test_an_honest_solver_passes_on_hard_sets(self):
        self.carom("solve", "pile:300", "-o", "warm")
        sets = ["pairs:300", "hex:300,state=rest", "chain:300", "drum:300", "heavy:300", "warm"]
        for flags in [(), ("--friction", "inf"), ("--restitution", "1", "--sweeps", "1")]:
            results = self.json("verify", *sets, *ONE, *flags, *self.plugins("good"))
            self.assertEqual(sum("plugin" in row for row in results["results"]), len(sets))

    def test_solvers_that_differ_from_ours_pass(self):
        def passed(sets, *names):
            results = self.json("verify", *sets, *ONE, *self.plugins(*names))["results"]
            return sum("plugin" in row for row in results)

        for flags in [(), ("--sweeps", "1"), ("--friction", "2"), ("--friction", "0")]:
            self.assertEqual(passed(["pile:300", "heavy:300", *flags], "jacobi"), 2)
        # These take a step as one rigid solve.
        self.assertEqual(passed(["heap:30"], "step", "step_jacobi"), 2)
        steps = ["heap:300,varied=1", "pyramid:300,varied=1", "boxes:300,state=step,varied=1"]
        self.assertEqual(passed(steps, "stepper_impulses", "spatial_impulses"), 3)

    def test_with_no_input_verify_gives_it_steps_and_networks(self):
        results = self.json("verify", *ONE, *self.plugins("good", "stepper", "spatial"))["results"]
        self.assertEqual(len({row["plugin"] for row in results if "plugin" in row}), 3)

    def test_a_step_is_set_against_ours_on_each_count_of_threads(self):
        results = self.bench("heap:100", "--steps", "5", "--threads", "2", *self.plugins("stepper"))
        rows = {row["threads"]: row for row in results["benchmarks"] if row["kernel"] == "stepper"}
        self.assertEqual(set(rows), {1, 2})
        self.assertLess(rows[2]["deviation"], 0.5)

    def test_an_engine_is_timed_on_the_same_last_steps_in_every_round(self):
        flags = ["--steps", "16", "--filter", "step/engine", *self.plugins("engine_clocked")]
        results = self.bench("heap:100", "tumbler:100", *flags)
        times = [round(row["real_time"]) for row in results["benchmarks"]]
        self.assertEqual(times, [(13000 + 16000) // 2] * 2)
        self.assert_named(reasons(results, "skipped"), {"engine_clocked": "no driven walls"})

    def test_a_set_that_it_does_not_take_is_skipped_by_name(self):
        plugins = self.plugins("good", "solid", "stepper")
        causes = {"good": "only round contacts", "solid": "in 2D", "stepper": "networks"}
        self.assert_named(reasons(self.bench("bricks:99", *plugins), "skipped"), causes)
        self.assertIn("took none", self.carom("verify", "hex:99", *ONE, *plugins, status=1).stdout)

    def test_only_one_that_takes_3d_is_given_it(self):
        sets = ["spheres:200", "boxes:200", "spheres:200,state=pairs", "boxes:200,state=step"]
        results = self.bench(*sets, *self.plugins("spatial", "crash"))
        for entry in results["sets"]:
            self.assert_named(reasons({"sets": [entry]}, "skipped"), {"crash": "sets in 3D"})
            rows = {"benchmarks": [r for r in results["benchmarks"] if r["set"] == entry["name"]]}
            own, ours = rows_of(rows, "spatial"), rows_of(rows, "scalar")
            if "step" in own:
                self.assertEqual(own["step"]["deviation"], 0)
            else:
                self.assertAlmostEqual(own["solve"]["residual"], ours["solve"]["residual"], 5)
        at_rest = ["spheres:60,state=rest", "--relative-tolerance", "1e-2", "--plugin=spatial.so"]
        row = rows_of(self.bench(*at_rest), "spatial")["converge"]
        self.assertLessEqual(row["relative_residual"], 1e-2)

    def mixed_copy(self, name, axes):
        """Every third contact has arms, and the normals are as rough as the law allows."""
        self.carom("generate", name, "-o", axes)
        rows = read_csv(self.folder / axes / "contacts.csv")
        for k, row in enumerate(rows):
            row |= {f"n{x}": 1.00008 * float(row[f"n{x}"]) for x in axes}
            for end, sign in [("a", -1), ("b", 1)]:
                radius = 0 if k % 3 else float(row[f"r{end}"])
                row |= {f"r{end}{x}": "" if k % 3 else sign * radius * row[f"n{x}"] for x in axes}
                row[f"r{end}"] = float(row[f"r{end}"]) - radius
        with (self.folder / axes / "contacts.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])
        return axes

    def test_a_set_that_mixes_kinds_comes_as_arms(self):
        results = self.bench(self.mixed_copy("pile:300", "xy"), *self.plugins("good"))
        self.assert_named(reasons(results, "skipped"), {"good": "only round contacts"})
        self.assertIn("total", rows_of(results, "plain"))
        results = self.bench(self.mixed_copy("spheres:200", "xyz"), *self.plugins("spatial"))
        own, ours, plain = (rows_of(results, k)["solve"] for k in ["spatial", "scalar", "plain"])
        self.assertAlmostEqual(own["residual"], ours["residual"], 3)
        unmixed = rows_of(self.bench("spheres:200", "--plugin=spatial.so"), "plain")["solve"]
        self.assertAlmostEqual(plain["residual"], unmixed["residual"], 3)

    def test_an_engine_is_told_that_a_table_of_contacts_is_in_the_way(self):
        self.carom("generate", "hex:99", "-o", "listed")
        results = self.bench("listed", *self.plugins("engine"))
        self.assertIn("table of bodies alone", reasons(results, "skipped")["engine"])
        self.assertIn(
            "sweep", rows_of(self.bench("listed/bodies.csv", "--plugin=engine.so"), "engine")
        )

    def test_tune_races_it_and_writes_only_a_kernel(self):
        plugins = self.plugins("good", "nan")
        (choice,) = self.json("tune", "pile:300", *ONE, "--budget", "0", *plugins, status=1)["sets"]
        good, wrong = choice["plugins"]
        self.assertGreater(good["over_choice"]["median"], 0)
        self.assertGreater(good["residual"], 0)
        self.assertEqual((set(wrong), choice["failed"]), ({"variant", "reason"}, [wrong]))
        profile = (self.folder / "carom.profile").read_text()
        self.assertIn("scalar", profile)
        self.assertNotIn("good", profile)

    def test_run_shows_it_on_the_screen_and_on_the_page(self):
        plugins = [*self.plugins("good"), "--plugin=absent.so"]
        screen = self.carom("run", "pile:300", *ONE, *QUICK, "--no-report", *plugins, status=1)
        self.assertRegex(screen.stdout, r"good/plugin/threads:1 on pile/300: total .*, residual ")
        self.carom("report", "carom-results.json", "-o", "page.html")
        page = (self.folder / "page.html").read_text()
        for words in ["good/plugin/threads:1", ">residual<", "absent.so was left out"]:
            self.assertIn(words, page)


class Faults(Case):
    def test_a_wrong_answer_gets_no_time_and_the_others_keep_theirs(self):
        causes = {
            "nan": "is NaN",
            "silent": "not written",
            "idle": "no work",
            "gain": "gains energy",
            "pull": "cone",
            "unbalanced": "balance",
            "forgetful": "restore leaves something out",
            "scribbler": "wrote to the set's input",
            "failing": "its solve failed: no [0m luck",
            "late": "failed while it was timed",
            "crash": "crashed in its solve",
            "quitter": "exited with 0 in its solve",
            "engine_nan": "is NaN",
            "engine_idle": "no work",
            "engine_gain": "gains energy",
        }
        results = self.assert_refused(causes, "pile:300", *self.plugins("good"))
        self.assertIn("total", rows_of(results, "good"))

    def test_every_kind_of_set_is_checked(self):
        self.assert_refused({"rough": "must solve pairs"}, "pairs:300")
        self.assert_refused(
            {"nan": "NaN", "idle": "no work", "crash": "crashed"}, *AT_REST, "--convergence"
        )
        causes = {"engine": "no body has moved", "engine_falling": "falling freely"}
        causes |= {"engine_rising": "gains energy", "step_gain": "as far from Carom's"}
        causes |= {"engine_far": "moves a body by 1e+06"}
        self.assert_refused(causes, "heap:100", "--steps", "5")

    def test_the_third_axis_is_checked(self):
        causes = {"spatial_flat": "jt_z of contact 0", "spatial_idle": "no work"}
        causes |= {"spatial_spinning": "balance", "spatial_rough": "cone"}
        for name in ["spheres:200", "boxes:200"]:
            self.assert_refused(causes, name)
        causes = {"spatial_engine": "no body has moved", "spatial_engine_falling": "falling freely"}
        causes |= {"spatial_engine_rising": "gains energy"}
        self.assert_refused(causes, "spheres:100,state=step", "--steps", "5")

    def test_returning_the_warm_start_is_no_work(self):
        self.carom("solve", "pile:300", "--precision", "double", "-o", "warm")
        self.assert_refused({"idle": "those that it was given"}, "warm")

    def assert_refused_by_verify_too(self, causes, *arguments):
        self.assert_refused(causes, *arguments)
        flags = [f"--plugin={name}.so" for name in causes]
        results = self.json("verify", arguments[0], *ONE, *flags, status=1)["results"]
        self.assertEqual({row["plugin"][:-3] for row in results if "fault" in row}, set(causes))

    def test_a_step_at_rest_does_not_pass_on_its_warm_start_or_on_wild_outputs(self):
        causes = {"lazy": "simple impacts", "scaled": "velocities are", "short": "simple impacts"}
        causes |= {"wild": "moves body 0 by 1e+06", "hasty": "movements are", "hot": "warm start"}
        steps = {
            "heap:200": "stepper",
            "pyramid:100": "stepper",
            "spheres:100,state=step": "spatial",
        }
        for step, kind in steps.items():
            with self.subTest(step):
                named = {f"{kind}_{fault}": cause for fault, cause in causes.items()}
                self.assert_refused_by_verify_too(named, step)

    def test_a_solve_with_scaled_impulses_or_no_friction_is_refused(self):
        flat = ["scaled", "frictionless", "engine_scaled", "engine_frictionless"]
        self.assert_refused_by_verify_too(dict.fromkeys(flat, "simple impacts"), "pile:300")
        causes = dict.fromkeys(["spatial_scaled", "spatial_short"], "simple impacts")
        for name in ["spheres:200", "boxes:200"]:
            self.assert_refused_by_verify_too(causes | {"spatial_lazy": "no work"}, name)

    def test_one_that_hangs_is_stopped(self):
        self.assert_refused({"hang": "did not return within 1 s"}, "pile:99", "--peer-time", "0")

    def test_verify_gives_the_fault_and_a_command_that_repeats_it(self):
        results = self.json("verify", "pile:300", *ONE, *self.plugins("pull", "good"), status=1)
        _, wrong, good = results["results"]
        self.assertEqual((wrong["cone"], good["answer"], results["failed"]), ("fail", "pass", 1))
        self.assertIn(wrong["fault"], self.carom(*wrong["repeat"].split()[1:], status=1).stdout)

    def test_a_file_that_cannot_serve_is_named_with_the_cause(self):
        causes = {
            "future": "for version 2",
            "hollow": "solve is null",
            "stillborn": "crashed in its loading",
            "Scalar": "taken by Carom",
            "plain": "taken by Carom",
            "GOOD": "taken by good.so",
            "=a,<b>\n": r'its name is "=a,<b>\n"',
            "x" * 25: "it must be a letter",
        }
        plugins = self.plugins("good", *causes)
        self.write("text.so", "not a library")
        shutil.copy(BUILD / "src/libcarom.so", self.folder / "other.so")
        others = {"text": "will not load", "other": "does not define", "absent": "No such file"}
        results = self.bench("pile:99", *plugins, *(f"--plugin={n}.so" for n in others), status=1)
        listed = results["context"]["plugins"]
        self.assert_named({p["file"][:-3]: p["error"] for p in listed[1:]}, causes | others)
        self.assertIn("total", rows_of(results, "good"))
        for command in [("verify",), ("tune", "--budget", "0")]:
            done = self.carom(*command, "pile:99", *ONE, "--plugin=absent.so", status=1)
            self.assertIn("absent.so", done.stderr)


class OwnCode(Case):
    def build(self, name, *flags):
        source = [f"-I{ROOT}/src/include", ROOT / "tests/bench/engine_plugin.cpp"]
        (self.folder / name).parent.mkdir(exist_ok=True)
        command = ["c++", "-shared", "-fPIC", "-fopenmp", *source, *flags, "-o", name]
        subprocess.run(command, check=True, cwd=self.folder)

    def build_on_library(self, name, library_name):
        soname = f"-Wl,-soname,{library_name}"
        self.build(f"{name}/{library_name}", f'-DENGINE="{name}"', soname)
        links = [f"{name}/{library_name}", f"-Wl,-rpath,$ORIGIN/{name}"]
        self.build(f"{name}.so", f'-DNAME="{name}"', *links)

    def assert_each_runs_its_own(self, *names, prefix=()):
        plugins = [f"--plugin={name}.so" for name in names]
        done = self.carom("verify", "hex:9", "pile:9", *ONE, *plugins, status=1, prefix=prefix)
        for name in names:
            self.assertIn(f"{name} on pile/9: it ran {name} on 2 threads", done.stdout)
            self.assertIn(f"{name} prints", done.stderr)

    def test_its_own_functions_and_libraries_come_before_the_commands(self):
        self.build("inside.so", '-DNAME="inside"', '-DENGINE="inside"')
        self.build_on_library("beside", "libengine.so")
        self.build_on_library("second", "libengine.so")
        self.build_on_library("namesake", "libz.so.1")
        self.assert_each_runs_its_own("inside", "beside", "second", "namesake")

    def test_they_do_under_a_sanitiser_too(self):
        self.build("plainly.so", '-DNAME="plainly"', '-DENGINE="plainly"')
        self.build("checked.so", '-DNAME="checked"', '-DENGINE="checked"', "-fsanitize=address")
        found = subprocess.check_output(["c++", "-print-file-name=libasan.so"], text=True).strip()
        prefix = ("env", f"LD_PRELOAD={found}", "ASAN_OPTIONS=detect_leaks=0")
        self.assert_each_runs_its_own("plainly", "checked", prefix=prefix)
