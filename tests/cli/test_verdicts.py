"""How `solve` ends, and `verify` by the answer."""

import re
import shlex

from command_case import CommandCase, read_csv

METHODS = ["gauss-seidel", "momentum"]
ONE_VARIANT = ["--kernel", "scalar", "--schedule", "colour", "--threads", "1"]
FORMS = ["compliant", "local"]
STATES_3D = ["", ",state=pairs", ",state=step"]
WEDGED = (
    "id,mass,inertia,vx\ndisc,1,0.5,1\nwall,inf,inf,0\n",
    "a,b,nx,ny,ra,rb,friction,restitution\n"
    "disc,wall,0,1,1,0,0.5,0.5\ndisc,wall,0.8,-0.6,1,0,0.5,0.5\ndisc,wall,-0.8,-0.6,1,0,0.5,0.5\n",
)
FAR_BODY = (
    "id,mass,inertia,vy\nfloor,inf,inf,0\nlower,1,0.5,0\nupper,100,50,-1\nfar,1,0.5,1e6\n",
    "a,b,nx,ny,ra,rb\nlower,floor,0,1,1,0\nupper,lower,0,1,1,1\n",
)


def between_walls(column, left, right, wall_speed=0):
    return (
        f"id,mass,inertia,vx\ndisc,1,0.5,1\nleft,inf,inf,{wall_speed}\nright,inf,inf,0\n",
        f"a,b,nx,ny,ra,rb,{column}\ndisc,left,1,0,1,0,{left}\ndisc,right,-1,0,1,0,{right}\n",
    )


def on_a_floor(mass, speed):
    return f"mass,inertia,vy\n{mass},1,{speed}\ninf,inf,0\n", "a,b,nx,ny,ra,rb,jn\n0,1,0,1,1,0,0\n"


class SetCase(CommandCase):
    def folder_of(self, tables):
        self.write("set/bodies.csv", tables[0])
        self.write("set/contacts.csv", tables[1])
        return "set"


class Solve(SetCase):
    def test_a_sphere_wedged_along_z_is_diagnosed(self):
        bodies = "id,mass,inertia,vz\nball,1,0.4,1\nfloor,inf,inf,{}\nroof,inf,inf,0\n"
        contacts = (
            "a,b,nx,ny,nz,ra,rb,restitution\nball,floor,0,0,1,1,0,0\nball,roof,0,0,-1,1,0,{}\n"
        )
        for speed, e, cause in [(1, 0, "a moving fixed body"), (0, 0.5, "unequal restitutions")]:
            folder = self.folder_of((bodies.format(speed), contacts.format(e)))
            done = self.carom("solve", folder, "--tolerance", "1e-6", status=1)
            self.assertIn(cause, done.stderr)

    def test_a_tolerance_brings_momentum_unless_a_method_is_named(self):
        solve = ["solve", "hex:600,state=rest", "--relative-tolerance", "1e-4"]
        for kernel in ["scalar", "reference"]:
            fast = self.json(*solve, "--kernel", kernel)
            plain = self.json(*solve, "--kernel", kernel, "--method", "gauss-seidel")
            self.assertEqual([plain["method"], fast["method"]], METHODS)
            self.assertLess(2 * fast["sweeps"], plain["sweeps"])
            for result in (fast, plain):
                self.assertEqual((result["verdict"], result["converged"]), ("converged", True))
                self.assertLessEqual(result["relative_residual"], 1e-4)
                self.assertAlmostEqual(
                    result["relative_residual"] * result["residual_scale"], result["residual"], 12
                )
                self.assertNotIn("growing_contact", result)
        self.assertEqual(self.json("solve", "hex:600")["method"], "gauss-seidel")

    def test_an_experiment_has_both_methods_and_only_single_precision(self):
        kernels = {kernel["name"]: kernel for kernel in self.json("info")["kernels"]}
        if not kernels.get("avx2_soa", {}).get("available"):
            self.skipTest("this processor runs no experiment")
        result = self.json("solve", "islands:99", "--kernel", "avx2_soa", "--tolerance", "1e-3")
        self.assertEqual(result["method"], "momentum")
        lists = ["--method", ",".join(METHODS), "--precision", "single,double", "--threads", "1"]
        verified = self.json("verify", "hex:99", "--kernel", "avx2_soa", *lists)
        self.assertEqual({row["method"] for row in verified["results"]}, set(METHODS))
        (skip,) = verified["skipped"]
        self.assertIn("only single precision", skip["reason"])

    def test_the_cap_is_unfinished_and_suggests_momentum_if_it_was_not_used(self):
        for method in METHODS:
            flags = ["--tolerance", "1e-5", "--sweeps", "16", "--method", method]
            done = self.carom("solve", "hex:600,state=rest", *flags, status=1)
            self.assertIn("verdict   unfinished", done.stdout)
            self.assertEqual("--method momentum" in done.stderr, method != "momentum")

    def test_single_precision_stalls_where_double_converges(self):
        solve = ["solve", "hex:200,state=rest", "--relative-tolerance", "1e-10"]
        done = self.carom(*solve, status=1)
        self.assertIn("verdict   stalled", done.stdout)
        self.assertIn("--precision double", done.stderr)
        result = self.json(*solve, "--precision", "double")
        self.assertEqual((result["verdict"], result["precision"]), ("converged", "double"))

    def test_fixed_sweeps_that_drift_from_their_impulses_are_not_converged(self):
        solve = ["solve", "drum:500,state=rest", "--sweeps", "20000"]
        self.assertEqual(self.json(*solve)["verdict"], "stalled")
        self.assertEqual(self.json(*solve, "--precision", "double")["verdict"], "converged")

    def test_a_wedged_disc_diverges_and_the_advice_works(self):
        solve = ["solve", self.folder_of(WEDGED), "--tolerance", "1e-5"]
        for method in METHODS:
            result = self.json(*solve, "--method", method, status=1)
            self.assertEqual((result["verdict"], result["converged"]), ("diverging", False))
            message = self.carom(*solve, "--method", method, status=1).stderr
            self.assertIn(f"set/contacts.csv:{result['growing_contact'] + 2}:", message)
            self.assertIn('bodies "disc" and "wall"', message)
            self.assertIn("restitution with friction", message)
            self.carom(*solve, "--method", method, "--tangential-restitution", "0.5")

    def test_each_cause_of_divergence_is_told_from_the_others(self):
        for tables, flags, cause in [
            (between_walls("restitution", 0, 1), [], "unequal restitutions"),
            (between_walls("bias", -0.1, 0), ["--restitution", "0.5"], "a bias"),
            (between_walls("friction", 0.3, 0.3, 2), ["--restitution", "0.5"], "moving fixed body"),
            (between_walls("restitution", 1, 1), ["--bounce-below", "0"], "bounce_below"),
        ]:
            solve = ["solve", self.folder_of(tables), "--tolerance", "1e-5", *flags]
            for method in METHODS:
                self.assertIn(cause, self.carom(*solve, "--method", method, status=1).stderr)

    def test_a_fast_body_that_touches_nothing_does_not_make_it_converged(self):
        for kernel in ["scalar", "reference"]:
            result = self.json("solve", self.folder_of(FAR_BODY), "--kernel", kernel)
            self.assertEqual((result["verdict"], result["converged"]), ("unfinished", False))
            self.assertEqual(result["residual_scale"], 1)
            self.assertAlmostEqual(result["relative_residual"], 0.92348, 4)

    def test_impulses_that_underflow_are_not_converged(self):
        for precision, tiny in [("single", 1e-30), ("double", 1e-300)]:
            solve = ["solve", self.folder_of(on_a_floor(1e-30, -tiny)), "--precision", precision]
            self.assertFalse(self.json(*solve)["converged"])
            result = self.json(*solve, "--relative-tolerance", "1e-3", status=1)
            self.assertAlmostEqual(result["relative_residual"], 1, 4)

    def test_where_nothing_approaches_no_impulse_is_converged(self):
        bodies, contacts = on_a_floor(1, 1)
        warm = self.folder_of((bodies, contacts.replace("1,0,0\n", "1,0,5\n")))
        for kernel in ["scalar", "reference"]:
            for flags in [[], ["--relative-tolerance", "1e-6"]]:
                result = self.json("solve", warm, "--kernel", kernel, *flags, "-o", "out")
                self.assertEqual((result["verdict"], result["relative_residual"]), ("converged", 0))
                self.assertEqual(float(read_csv(self.folder / "out/contacts.csv")[0]["jn"]), 0)

    def test_a_step_has_no_verdict_and_takes_no_method(self):
        self.assertIsNone(self.json("solve", "pyramid:50", "--precision", "double")["verdict"])
        self.refused(["solve", "pyramid:50", "--method", "momentum"], "soft step")
        self.refused(["solve", "pyramid:50", "--relative-tolerance", "1e-3"], "soft step")


class Advice(SetCase):
    def advice(self, *arguments):
        """The message, and each option that it suggests with a value."""
        message = self.carom("solve", *arguments, "--threads", "1", status=1).stderr
        return message, dict(re.findall(r"(--[a-z-]+) ([\w.+-]+)", message.partition("Try")[2]))

    def test_each_remedy_for_a_short_cap_works(self):
        solve = ["--precision", "double", "--threads", "1"]
        given = {"--relative-tolerance": "1e-6", "--sweeps": "400", "--method": "gauss-seidel"}
        for name in ["hex:600,state=rest", "hex:600,state=rest,local=1"]:
            message, remedies = self.advice(name, *solve[:2], *sum(given.items(), ()))
            self.assertIn("still falling", message)
            self.assertEqual(set(remedies), set(given))
            for option, value in remedies.items():
                self.carom("solve", name, *solve, *sum({**given, option: value}.items(), ()))

    def test_double_precision_is_named_only_where_the_tolerance_needs_it(self):
        for tolerance, needs_it in [("1e-4", False), ("1e-9", True)]:
            flags = ["--relative-tolerance", tolerance, "--sweeps", "40"]
            _, remedies = self.advice("hex:600,state=rest", *flags)
            self.assertEqual("--precision" in remedies, needs_it)

    def test_a_stall_names_a_tolerance_that_can_be_met_and_no_more_sweeps(self):
        _, remedies = self.advice("hex:200,state=rest", "--tolerance", "1e-12")
        self.assertEqual(set(remedies), {"--precision", "--tolerance"})
        self.carom("solve", "hex:200,state=rest", "--tolerance", remedies["--tolerance"])

    def test_masses_are_blamed_only_where_they_differ(self):
        for name in ["heavy", "pile"]:
            flags = ["--relative-tolerance", "1e-5", "--sweeps", "64"]
            message, _ = self.advice(f"{name}:300,state=rest", *flags)
            self.assertEqual("100000-fold in mass" in message, name == "heavy")

    def test_a_pile_that_slips_is_told_from_a_lattice_that_stands(self):
        flags = ["--relative-tolerance", "1e-12", "--precision", "double", "--friction", "0.1"]
        flags += ["--method", "gauss-seidel", "--sweeps", "1000"]
        self.assertRegex(self.advice("pile:600,state=rest", *flags)[0], r"slips at \d+ of its")
        self.assertNotIn("slips", self.advice("bricks:2k,state=rest", *flags)[0])

    def test_a_time_limit_names_the_sweeps_that_repeat_the_run(self):
        for kernel in ["scalar", "reference"]:
            solve = ["solve", "hex:600,state=rest", "--tolerance", "1e-6", "--kernel", kernel]
            done = self.carom(*solve, "--time-limit", "1e-9", status=1)
            (sweeps,) = re.findall(r"time limit came first.* --sweeps (\d+) repeats", done.stderr)
            self.assertEqual(self.carom(*solve, "--sweeps", sweeps, status=1).stdout, done.stdout)


class Verify(SetCase):
    LISTS = ("--method", ",".join(METHODS), "--precision", "single,double")

    def test_every_method_and_precision_passes_by_bits(self):
        sets = ["bricks:301", "pairs:99", "pyramid:50"]
        results = self.json("verify", *sets, *self.LISTS, "--threads", "1,2")["results"]
        kinds = {(row["set"], row["method"], row["precision"], row["checksum"]) for row in results}
        self.assertEqual(len(kinds), 4 + 2 + 2)
        self.assertEqual(len({kind[3] for kind in kinds}), len(kinds))
        self.assertEqual(
            {(row["bits"], row["answer"]) for row in results}, {("pass", "not checked")}
        )

    def test_3d_sets_of_every_kind_pass_by_bits_as_they_are_and_from_files(self):
        sets = [f"{kind}:101{state}" for kind in ("spheres", "boxes") for state in STATES_3D]
        stored = [name for name in sets if "pairs" not in name]
        for number, name in enumerate(stored):
            self.carom("generate", name, "-o", f"set{number}")
        generated = self.json("verify", *sets, *self.LISTS, "--threads", "1,2")["results"]
        self.assertEqual(len({row["checksum"] for row in generated}), 2 * (4 + 2 + 2))
        for check in ("bits", "balance", "cone", "reference"):
            self.assertEqual({row[check] for row in generated}, {"pass"})
        folders = [f"set{number}" for number in range(len(stored))]
        read = self.json("verify", *folders, *ONE_VARIANT)["results"]
        self.assertEqual(len(read), len(stored))
        self.assertLess({row["checksum"] for row in read}, {row["checksum"] for row in generated})

    def test_compliant_sets_and_local_problems_pass_by_bits(self):
        sets = [f"{name}:101,varied=2,{form}=1" for name in ("pile", "boxes") for form in FORMS]
        results = self.json("verify", *sets, *self.LISTS, "--threads", "1,2")["results"]
        self.assertEqual(len({row["checksum"] for row in results}), 4 * len(sets))
        for check in ("bits", "balance", "cone", "reference"):
            self.assertEqual({row[check] for row in results}, {"pass"})

    def test_what_a_step_or_a_local_problem_cannot_have_is_refused(self):
        for form in FORMS:
            self.refused(["verify", f"heap:50,{form}=1"], "soft step")
        for command in (["verify"], ["solve", "--kernel", "reference"]):
            self.refused([*command, "hex:50,local=1", "--ordering", "hashed"], "greedy")

    def test_the_reference_solves_a_3d_set_to_the_same_energy(self):
        for name in ["spheres:101", "boxes:101", "boxes:101,state=pairs"]:
            solve = ["solve", name, "--precision", "double"]
            ours, reference = self.json(*solve), self.json(*solve, "--kernel", "reference")
            for key in ("energy_before", "energy_after"):
                self.assertAlmostEqual(ours[key], reference[key], delta=1e-10 * ours[key])

    def test_corners_that_jam_pass_by_the_answer_at_any_friction(self):
        for friction in ("2", "100", "inf"):
            flags = ["--friction", friction, "--precision", "single,double", "--threads", "1"]
            self.carom("verify", "boxes:4k,state=pairs", "--by", "answer", *flags)

    def test_the_usual_sets_pass_by_the_answer(self):
        results = self.json("verify", "--by", "answer", *self.LISTS, *ONE_VARIANT)["results"]
        for row in results:
            self.assertEqual((row["bits"], row["answer"]), ("not checked", "pass"))
            self.assertLess(row["relative_residual"], 1.25e-5)
        self.assertEqual({row["method"] for row in results}, set(METHODS))

    def test_options_for_bodies_leave_out_the_usual_local_problems(self):
        for flags in (["--ordering", "red-black"], ["--restitution", "0"]):
            skipped = self.json("verify", "--by", "answer", *flags, *ONE_VARIANT)["skipped"]
            self.assertEqual({"local=1" in skip["what"] for skip in skipped}, {True})

    def test_a_tolerance_adds_the_answer_to_the_bits(self):
        verify = ["verify", "bricks:301,state=rest", "--tolerance", "1e-3", *ONE_VARIANT]
        (row,) = self.json(*verify, "--ordering", "manifold")["results"]
        self.assertEqual([row[check] for check in ("bits", "reference", "answer")], ["pass"] * 3)
        self.assertEqual((row["method"], row["verdict"]), ("gauss-seidel", "converged"))
        self.assertRegex(self.carom(*verify).stdout, r"bits .* residual .* verdict")

    def test_a_solver_that_does_not_get_there_is_shown_with_its_verdict(self):
        verify = ["verify", self.folder_of(WEDGED), "--by", "answer", *ONE_VARIANT]
        verify += ["--method", "momentum", "--precision", "double"]
        self.assertRegex(self.carom(*verify, status=1).stdout, r"FAIL .* diverging")
        (row,) = self.json(*verify, status=1)["results"]
        self.assertEqual(self.json(*shlex.split(row["repeat"])[1:], status=1)["results"], [row])

    def test_a_step_has_no_answer_and_mistakes_are_named(self):
        printed = self.carom("verify", "pyramid:50", "--by", "answer", status=1).stdout
        self.assertIn("Skipped: pyramid:50 is a soft step", printed)
        self.refused(["verify", "--by", "eye"], '"eye"', "bits, answer")
