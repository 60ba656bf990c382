"""From a dump to its static forces, against closed forms and LAMMPS's own numbers."""

import math
import shutil
import subprocess

from command_case import ROOT, CommandCase, read_csv

POURS = ROOT / "tests/data/pours"
TIGHT = ("--relative-tolerance", "1e-11")
COLUMN = "x,y,radius,mass\n0,1,1,2\n0,3,1,3\n0,5,1,5\n"
ON_FLOOR = ("--gravity", "10", "--floor", "0", "--friction", "0.5")
IN_BOX = ("--gravity", "1", "--rest", "--walls", "--friction", "0.5")


def dump(flags, bounds, columns, rows):
    head = ["TIMESTEP\n0", f"NUMBER OF ATOMS\n{len(rows)}", f"BOX BOUNDS {flags}\n{bounds}"]
    return "".join(f"ITEM: {item}\n" for item in [*head, "\n".join([f"ATOMS {columns}", *rows])])


def numbers(rows, name):
    return [float(row[name]) for row in rows]


class Statics(CommandCase):
    def forces(self, *arguments, **options):
        """The summary, the bodies and the contacts."""
        result = self.json("solve", *arguments, "--threads", "1", "-o", "out", **options)
        tables = (read_csv(self.folder / f"out/{name}.csv") for name in ("bodies", "contacts"))
        return result["forces"], *tables

    def near(self, got, wanted, within=1e-7):
        for one, other in zip(got, wanted, strict=True):
            self.assertAlmostEqual(one, other, delta=within)

    def test_each_contact_of_a_column_bears_the_weight_above_it(self):
        for time in ((), ("--dt", "1/60")):
            summary, bodies, contacts = self.forces(
                self.write("column.csv", COLUMN), *ON_FLOOR, *TIGHT, *time
            )
            self.near(numbers(contacts, "force_n"), [80, 50, 100])
            self.near(numbers(contacts, "force_y"), [80, 50, -100])  # the floor is body a
            self.near(numbers(contacts, "point_y"), [2, 4, 0])
            self.assertEqual({row["regime"] for row in contacts}, {"stick"})
            self.near(numbers(bodies, "stress_yy"), [-f / math.pi for f in (180, 130, 50, 0)])
            self.assertEqual(numbers(bodies, "loaded_contacts"), [2, 2, 1, 1])
            self.near([summary["weight"], summary["support"]], [100, 100])
            self.assertTrue(summary["at_rest"])

    def test_forces_are_converged_in_double_precision_by_default(self):
        result = self.json("solve", POURS / "pour.dump", *IN_BOX)
        self.assertEqual((result["precision"], result["method"]), ("double", "momentum"))
        self.assertLessEqual(result["relative_residual"], 1e-6)

    def test_isostatic_spheres_have_the_forces_that_lammps_found(self):
        flags = ("--gravity", "1", "--walls", "--floor", "0", "--friction", "0", *TIGHT)
        _, _, contacts = self.forces(POURS / "smooth.dump", *flags)
        lines = (POURS / "smooth.pairs").read_text().splitlines()[9:]
        theirs = {frozenset((a, b)): float(force) for a, b, force in map(str.split, lines)}
        ours = {frozenset((row["a"], row["b"])): float(row["force_n"]) for row in contacts}
        self.assertEqual({pair for pair in ours if max(map(int, pair)) <= 40}, set(theirs))
        # They have 6 digits, and are below 10.
        self.near([ours[pair] for pair in theirs], theirs.values(), 1e-5)

    def test_the_stresses_add_up_as_the_virial_says(self):
        flags = ("--gravity", "2", "--floor", "0", "--friction", "0.5", *TIGHT)
        summary, bodies, contacts = self.forces(POURS / "smooth.dump", *flags)
        self.assertTrue(summary["at_rest"])
        grains = bodies[:-1]
        weights = [2 / inverse for inverse in numbers(grains, "inv_mass")]
        vertical = sum(float(row["volume"]) * float(row["stress_zz"]) for row in grains)
        self.near(
            [vertical],
            [-math.fsum(w * float(b["z"]) for w, b in zip(weights, grains, strict=True))],
            1e-6,
        )
        floor = [row for row in contacts if row["a"] == bodies[-1]["id"]]
        totals = [sum(numbers(floor, f"force_{axis}")) for axis in "xyz"]
        self.near(totals, [0, 0, -sum(weights)], 1e-6)
        self.near(numbers(floor, "point_z"), [0] * len(floor))

    def test_a_disc_on_a_slope_sticks_or_slides_by_the_friction_of_the_wall(self):
        self.write("slope.csv", "x,y,radius,mass,kick_x,kick_y\n0,1,1,1,0.6,-0.8\n")
        flags = ("slope.csv", "--dt", "1", "--floor", "0", "--friction", "1")
        for wall, regime, force in ((), "stick", 0.2), (("--wall-friction", "0.1"), "slide", 0.08):
            summary, bodies, (contact,) = self.forces(*flags, *wall)
            self.assertEqual(contact["regime"], regime)
            self.near(numbers([contact], "force_t") + numbers([contact], "force_x"), [force] * 2)
            self.near(numbers(bodies[:1], "stress_xy"), [force / 2 / math.pi])
            self.assertEqual(summary["sliding_contacts"], regime == "slide")
            self.assertEqual((summary["moving_bodies"], summary["unheld_bodies"]), (1, 0))

    def test_a_grain_in_flight_is_counted_and_its_weight_is_not_borne(self):
        self.write("flight.csv", COLUMN + "9,9,1,10\n9,11,1,5\n")
        summary, _, contacts = self.forces("flight.csv", *ON_FLOOR, *TIGHT)
        self.assertEqual((summary["at_rest"], summary["unheld_bodies"]), (False, 2))
        self.near([summary["weight"], summary["support"]], [250, 100])
        self.assertEqual([row["regime"] for row in contacts].count("open"), 1)
        self.assertIn("at rest   no: 2 of 5", self.carom("solve", "flight.csv", *ON_FLOOR).stdout)

    def test_walls_stand_at_the_faces_that_are_not_periodic(self):
        # Each sphere is in a corner of the box, and one of them crosses its top.
        rows = ["7 1 0.5 0.5 0.5", "8 3.5 3.5 2 0.5"]
        self.write("a.dump", dump("pp ff fs", "0 4\n0 4\n0 2.0002", "id x y z radius", rows))
        _, bodies, contacts = self.forces("a.dump", *IN_BOX)
        walls = [tuple(float(row[name]) for name in ("id", "ny", "nz")) for row in bodies[2:]]
        self.assertEqual(walls, [(9, 0, 1), (10, 1, 0), (11, -1, 0)])
        self.assertEqual([row["a"] + row["b"] for row in contacts], ["97", "107", "118"])

    def test_a_tilted_face_makes_a_tilted_wall(self):
        # It leans out at 45 degrees, and the disc rests between it and the upright of another.
        rows = [f"1 {math.sqrt(2) - 5!r} 5 1 1", f"2 {math.sqrt(2) - 3!r} 5 1 inf"]
        bounds = "-10 10 -10\n0 10 0\n-1 1 0"
        self.write("a.dump", dump("xy xz yz ff ff pp", bounds, "id x y radius mass", rows))
        _, _, contacts = self.forces("a.dump", *IN_BOX, "--friction", "0", *TIGHT)
        self.near(numbers(contacts, "force_n"), [1, math.sqrt(2)])

    def test_a_periodic_floor_meets_a_disc_once_wherever_it_lies(self):
        rows = ["1 0.001 0.99 1", "2 35 0.99 1"]
        self.write("a.dump", dump("pp ff pp", "0 10\n0 10\n-1 1", "id x y radius", rows))
        _, _, contacts = self.forces("a.dump", *IN_BOX)
        self.assertEqual(numbers(contacts, "ny"), [-1, -1])
        self.assertEqual(self.carom("solve", "out").stderr, "")

    def test_contacts_that_six_digits_opened_are_closed_again(self):
        rows = [row.split() for row in (POURS / "smooth.dump").read_text().splitlines()[9:]]
        flags = ("--gravity", "1", "--floor", "0", "--friction", "0")
        for names, sizes, corner in ("x y z", (1, 1, 1), 0), ("xs ys zs", (3, 3, 16), -2):
            places = [
                [float(text) - low for text, low in zip(row[2:5], (0, 0, corner), strict=True)]
                for row in rows
            ]
            lines = [
                " ".join([*(f"{x / size:g}" for x, size in zip(place, sizes, strict=True)), row[5]])
                for place, row in zip(places, rows, strict=True)
            ]
            self.write("a.dump", dump("pp pp ff", "0 3\n0 3\n-2 14", names + " radius", lines))
            self.assertLess(self.json("solve", "a.dump", *flags, "--gap", "0")["contacts"], 118)
            self.assertEqual(self.json("solve", "a.dump", *flags)["contacts"], 118)
            self.assertIn("too few digits", self.carom("solve", "a.dump", *flags).stderr)
        self.assertNotIn("digits", self.carom("solve", POURS / "smooth.dump", *flags).stderr)

    def test_with_a_compliance_both_methods_give_the_same_forces(self):
        flags = (POURS / "smooth.dump", "--gravity", "1", "--floor", "0", "--friction", "0.3")
        found = {}
        for compliance in ("0", "0.003"):
            for method in ("momentum", "gauss-seidel"):
                own = ("--compliance", compliance, "--method", method)
                summary, _, contacts = self.forces(*flags, *own)
                self.assertEqual(summary["settled_by_compliance"], compliance != "0")
                found[compliance, method] = numbers(contacts, "force_n")
        within = 2 * 0.02 * summary["mean_normal_force"]  # each is within 2% of the mean
        self.near(found["0.003", "momentum"], found["0.003", "gauss-seidel"], within)
        self.assertGreater(math.dist(found["0", "momentum"], found["0", "gauss-seidel"]), 0.1)
        self.assertIn("give --compliance auto", self.carom("solve", *flags).stdout)
        loose = ("--compliance", "0.003", "--relative-tolerance", "1e-3")
        self.assertIn("only at --tolerance", self.carom("solve", *flags, *loose).stdout)

    def test_a_spring_gives_way_by_its_compliance_and_the_summary_says_so(self):
        flags = (self.write("one.csv", "x,y,radius,mass\n0,1,1,2\n"), *ON_FLOOR, "--compliance")
        self.near([self.forces(*flags, "0.125")[0]["support"]], [20 / 1.25])
        self.assertIn("give way", self.carom("solve", *flags, "0.125").stdout)
        self.assertNotIn("give way", self.carom("solve", *flags, "auto").stdout)

    def test_the_chosen_springs_share_the_whole_weight_equally_in_any_units(self):
        # A ball rests on two others, or three. Rigid ones could also squeeze it.
        for mass, count, up in (1e-6, 2, "y"), (1e3, 3, "z"):
            turns = [2 * math.pi * k / count for k in range(count)]
            rows = [(math.cos(turn), math.sin(turn), 0, "inf") for turn in turns]
            rows.append((0, 0, math.sqrt(3), mass))
            lines = (f"{x},{y},{z},{m}" if count == 3 else f"{x},{z},{m}" for x, y, z, m in rows)
            self.write("heap.csv", "\n".join([f"{'x,y,z'[: 2 * count - 1]},mass", *lines]))
            flags = ("--radius", "1", "--gravity", "1", "--friction", "1", "--compliance", "auto")
            summary, _, contacts = self.forces("heap.csv", *flags, *TIGHT)
            self.near([f / mass for f in numbers(contacts, "force_x")], [0] * count, 0.02 / count)
            self.near(
                [f / mass for f in numbers(contacts, f"force_{up}")],
                [1 / count] * count,
                0.02 / count,
            )
            self.near([summary["support"] / mass], [1], 1e-3)
            self.assertTrue(summary["at_rest"] and summary["settled_by_compliance"])
            again = self.json("solve", "out", "--gravity", "1", "--rest")["forces"]
            self.near([again["support"] / mass], [1], 1e-3)

    def test_a_compliance_is_added_to_the_diagonal_of_a_local_problem(self):
        for name in ("hex:60,state=rest", "hex:60,state=rest,local=1"):
            flags = ("--compliance", "0.1", "--precision", "double", *TIGHT)
            printed = self.carom("solve", name, *flags, "-o", name[-1]).stdout
        self.assertIn("a local problem", printed)
        self.assertNotIn("energy", printed)
        local, own = read_csv(self.folder / "1/impulses.csv"), self.folder / "t/contacts.csv"
        self.near(numbers(local, "rn"), numbers(read_csv(own), "jn"), 1e-6)

    def test_the_output_reads_back_quietly_and_loses_its_stale_columns(self):
        flags = (POURS / "smooth.dump", "--gravity", "1", "--floor", "0", "--friction", "0.3")
        for path in ("out", "out.h5"):
            self.carom("solve", *flags, "-o", path)
            self.assertEqual(self.carom("solve", path, "-o", "again").stderr, "")
            bodies, contacts = (
                self.folder / f"again/{name}.csv" for name in ("bodies", "contacts")
            )
            self.assertIn("type", read_csv(bodies)[0])
            self.assertNotRegex(bodies.read_text() + contacts.read_text(), "stress|force|regime")
        self.assertEqual(self.carom("solve", "out", "--gravity", "1", "--rest").stderr, "")

    def test_a_users_column_with_the_name_of_a_result_is_kept(self):
        self.write("own.csv", "x (m),y (m),radius (m),mass (kg),stress_xx,frame\n0,1,1,1,42,3\n")
        _, bodies, _ = self.forces("own.csv", *ON_FLOOR)
        self.assertEqual(numbers(bodies, "own_stress_xx")[0], 42)
        self.assertEqual(numbers(bodies, "frame"), [3, 3])
        self.carom("generate", "own.csv", "-o", "copy")
        self.assertEqual(numbers(read_csv(self.folder / "copy/bodies.csv"), "stress_xx"), [42])

    def test_a_run_that_its_time_limit_cuts_short_is_stored_and_can_be_repeated(self):
        flags = ("solve", "hex:3k,state=rest", "--tolerance", "1e-30", "--threads", "1")
        cut = self.json(*flags, "--time-limit", "1e-4", "-o", "cut", status=1)
        again = self.json(*flags, "--sweeps", cut["sweeps"], status=1)
        self.assertEqual((cut["timed_out"], again["timed_out"]), (True, False))
        self.assertEqual(cut["checksum"], again["checksum"])
        self.assertTrue((self.folder / "cut/contacts.csv").exists())

    def test_other_commands_take_the_same_set(self):
        flags = (self.write("column.csv", COLUMN), *ON_FLOOR, "--compliance", "0.01")
        self.carom("verify", *flags, "--threads", "1")
        self.carom("generate", *flags, "-o", "made")
        stored = self.json("solve", "made", "--dt", "1")
        self.assertEqual(stored["checksum"], self.json("solve", *flags)["checksum"])
        self.refused(["simulate", "made"], "compliance")
        self.carom("simulate", "column.csv", "--floor", "-1", "--steps", "900", "-o", "fallen")
        self.near(numbers(read_csv(self.folder / "fallen/bodies.csv"), "y"), [0, 2, 4, -1], 0.01)

    def test_what_would_give_wrong_forces_is_refused_with_the_remedy(self):
        self.write("column.csv", COLUMN)
        shutil.copy(POURS / "pour.dump", self.folder)
        for flags, words in {
            "column.csv --gravity 1 --floor 0": "give --friction",
            "pour.dump --gravity 1 --friction 1 --walls": "give --rest",
            "column.csv --gravity 1 --friction 1 --floor -1": "end at a height of 0",
            "column.csv --floor 2": "the body at (0, 1) crosses",
            "column.csv --walls": "needs a box",
            "column.csv --walls --box 9,9": "periodic along every axis",
            "column.csv --floor 0 --box 9,9": "periodic along y",
            "column.csv --compliance -1": "0 or more",
            "column.csv --time-limit 0": "above 0",
            "hex:60 --floor 0": "lists its contacts",
            "heap:60 --gravity 1": "a soft step",
            "heap:60 --compliance 1": "a soft step",
            "hex:60,local=1 --gravity 1": "a local problem",
        }.items():
            with self.subTest(flags):
                self.refused(["solve", *flags.split(), "-o", "out"], words)
        self.assertFalse((self.folder / "out").exists())

    def test_the_tutorials_pour_settles_in_lammps(self):
        if not shutil.which("lmp"):
            self.skipTest("LAMMPS is not installed, so only its stored dumps are solved")
        script = ROOT / "examples/pour/in.pour"
        subprocess.run(["lmp", "-in", script], cwd=self.folder, check=True, capture_output=True)
        summary, _, _ = self.forces("pour.dump", *IN_BOX, "--relative-tolerance", "1e-3")
        self.near([summary["support"] / summary["weight"]], [1], 0.01)
