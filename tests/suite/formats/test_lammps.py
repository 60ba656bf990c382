"""LAMMPS's dump and data files. Those in files/ are its own output, with its own figures."""

import gzip
import math

from command_case import ROOT, CommandCase, read_csv

FILES = ROOT / "tests/data/files"
DATA = (FILES / "sheared.data").read_text()
DUMP = (FILES / "sheared.dump").read_text()
LOG = read_csv(FILES / "sheared.csv")


def frame(columns, *rows, bounds="pp pp pp\n0 10\n0 4\n-0.5 0.5", step=0):
    return (
        f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(rows)}\n"
        f"ITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {columns}\n" + "".join(f"{row}\n" for row in rows)
    )


def data(sections, header=""):
    return f"Title\n\n2 atoms\n2 atom types\n0 10 xlo xhi\n0 4 ylo yhi\n{header}\n{sections}"


ACROSS = ("id x y radius", "4 0.5 2 0.6", "9 9.5 2 0.6")
SPHERES = "Atoms # sphere\n\n4 1 1.2 3 0.5 2 0\n9 2 1.2 3 9.5 2 0 1 0 0\n"


class Lammps(CommandCase):
    def solve(self, content, *flags):
        return self.json("solve", self.write("file", content), *flags)

    def table(self, content, name, *flags):
        self.carom("generate", self.write("file", content), "-o", "out", *flags)
        return read_csv(self.folder / f"out/{name}.csv")

    def assert_as_logged(self, solved, logged):
        self.assertEqual((solved["bodies"], solved["contacts"]), (24, int(logged["contacts"])))
        self.assertAlmostEqual(solved["energy_before"] / float(logged["energy"]), 1, 6)

    def assert_refused(self, cases, *flags):
        for content, *words in cases:
            with self.subTest(words[-1]):
                self.refused(["solve", self.write("file", content), *flags], *words)


class Dumps(Lammps):
    def test_each_frame_has_the_contacts_and_energy_that_lammps_found(self):
        for flag, index in [("0", 0), ("1", 1), ("2", 2), ("-3", 0), ("-2", 1), ("last", 2)]:
            self.assert_as_logged(self.solve(DUMP, "--frame", flag), LOG[index])
        for flag in ["3", "-4"]:
            self.refused(["solve", "file", "--frame", flag], f"no frame {flag}", "0 to 2")

    def test_the_default_is_the_last_frame_and_says_so(self):
        self.assert_as_logged(self.solve(DUMP), LOG[2])
        self.assertIn("last of 3 frames, at timestep 200", self.carom("solve", "file").stderr)

    def test_a_frame_that_is_cut_short_does_not_count(self):
        start = DUMP.rindex("ITEM: TIME\n")
        for end in [*range(start + 1, start + 290, 7), len(DUMP) - 400, len(DUMP) - 40]:
            with self.subTest(DUMP[start:end][-20:]):
                self.assert_as_logged(self.solve(DUMP[:end]), LOG[1])
        self.assertIn("last frame is cut short", self.carom("solve", "file").stderr)
        self.refused(["solve", "file", "--frame", "2"], "cut short")
        self.assert_as_logged(self.solve(gzip.compress(DUMP.encode())[:-100]), LOG[1])

    def test_a_last_line_with_no_end_is_mentioned(self):
        for content in [DUMP, DATA]:
            said = self.carom("solve", self.write("file", content[:-3])).stderr
            self.assertIn("last value may be cut short", said)

    def test_a_long_dump_is_read_from_a_file_from_gzip_and_from_a_pipe(self):
        long = DUMP * 400 + frame(*ACROSS)
        for content in [long, gzip.compress(long.encode(), 1), long.replace("\n", "\r\n")]:
            self.assertEqual(self.solve(content)["bodies"], 2)
            self.assert_as_logged(self.solve(content, "--frame", "-3"), LOG[1])
        self.assertEqual(self.json("solve", "/dev/stdin", input=long)["bodies"], 2)
        self.assert_as_logged(self.json("solve", "/dev/stdin", "--frame=1198", input=long), LOG[1])

    def test_every_way_of_giving_a_position_gives_the_same(self):
        tilted = "xy xz yz pp pp pp\n1 13 2\n-1 3 0\n-0.5 0.5 0"
        general = "abc origin pp pp pp\n10 0 0 1\n2 4 0 -1\n0 0 1 -0.5"
        for columns, row in [
            ("x y radius", "7.5 2 0.5"),
            ("diameter ysu xsu", "1 0.75 0.5"),
            ("xs y radius v_x", "0.5 2 0.5 99"),
            ("xu yu x y zs diameter radius", "17.5 2 7.5 2 0.5 1 0.5"),
        ]:
            for bounds in [tilted, general]:
                (body,) = self.table(frame(columns, row, bounds=bounds), "bodies")
                found = [body[name] for name in ("x", "y", "radius", "vx")]
                self.assertEqual(found, ["7.5", "2", "0.5", "0"])
                (box,) = read_csv(self.folder / "out/box.csv")
                self.assertEqual(list(box.values()), ["1", "-1", "10", "4", "2", "1", "1"])

    def test_contacts_cross_only_the_periodic_edges(self):
        walled = frame(*ACROSS, bounds="fs pp pp\n0 10\n0 4\n-0.5 0.5")
        self.assertEqual(self.solve(frame(*ACROSS))["contacts"], 1)
        self.assertEqual(self.solve(frame(*ACROSS), "--periodic", "y")["contacts"], 0)
        self.assertEqual(self.solve(walled)["contacts"], 0)
        self.assertEqual(self.solve(walled, "--periodic", "x")["contacts"], 1)
        self.assertEqual(self.solve(frame(*ACROSS, bounds="\n0 10\n0 4\n0 1"))["contacts"], 1)
        self.assertIn("assumed periodic", self.carom("solve", "file").stderr)

    def test_the_trajectory_of_a_simulation_ends_where_its_last_state_does(self):
        rods = "x,y,radius,length,angle,vx,omega\n1,1,0.5,0,0,3,1\n5,2,0.2,2,0.3,0,2\n"
        flags = ["--box=9,6,1", "--steps=20", "--trajectory=steps", "-o", "run"]
        self.carom("simulate", self.write("rods.csv", rods), *flags)
        found = self.table((self.folder / "steps").read_text(), "bodies")
        for body, wanted in zip(found, read_csv(self.folder / "run/bodies.csv"), strict=True):
            for name in ["x", "y", "radius", "length", "angle", "vx", "vy", "omega"]:
                self.assertAlmostEqual(float(body[name]), float(wanted[name]), 5)
        self.assertEqual(*(read_csv(self.folder / name / "box.csv") for name in ["out", "run"]))

    def test_a_box_that_is_being_deformed_is_mentioned(self):
        def boxes(*shapes):
            bounds = "xy xz yz pp pp pp\n0 {0} {1}\n0 4 0\n-0.5 0.5 0"
            rows = ("x y radius vx", "1 1 0.6 1", "2 1 0.6 0")
            return "".join(frame(*rows, bounds=bounds.format(lx + xy, xy)) for lx, xy in shapes)

        for content, flags, words in [
            (boxes((10, 0), (10, 0.1)), [], "is being sheared, for"),
            (boxes((10, 0), (10, 0.1)), ["--frame=0"], "is being sheared, for"),
            (boxes((10, 0), (9, 0)), [], "changes its size"),
            (boxes((10, 1)), [], "if it is being sheared"),
            (DATA, [], "if it is being sheared"),
            (boxes((10, 0), (10, 0.1)), ["--periodic=x"], None),
            (DUMP, [], None),
        ]:
            said = self.carom("solve", self.write("file", content), *flags).stderr
            self.assertEqual("box's own velocity" in said, words is not None)
            self.assertIn(words or "", said)

    def test_other_columns_are_carried_under_names_that_mean_nothing_else(self):
        (body,) = self.table(frame("x y radius type c_pe v_x", "1 1 1 2 -0.5 9"), "bodies")
        self.assertEqual([body[name] for name in ("type", "c_pe", "atom_v_x")], ["2", "-0.5", "9"])

    def test_bad_dumps_are_refused_with_their_line(self):
        good = frame(*ACROSS)
        self.assert_refused(
            [
                (frame("x y z radius", "1 1 0 1", "3 1 0.5 1"), "file:11: z is 0.5", "3D"),
                (frame("x y vz radius", "1 1 2 1"), "file:10: vz is 2", "3D"),
                (frame(*ACROSS, bounds="xy xz yz\n0 9 0\n0 9 1\n0 9 0"), "file:8:", "3D"),
            ],
            "--dimensions=2",
        )
        self.assert_refused(
            [
                (frame("id x y", "1 1 1"), "file:9:", "--radius"),
                (frame("id x radius", "1 1 1"), "file:9:", "no column y"),
                (good.replace("9.5", "-nan"), "file:11: x is -nan", "(column 2)"),
                (good.replace("9 9.5", "4 9.5"), "file:11: id is 4", "line 10"),
                (good.replace("0.5 2", "0.5"), "file:10: the row has 3 fields"),
                (good.replace("0 4\n", "4 0\n"), "ends before it begins"),
                (good.replace("ATOMS\n2", "ATOMS\n3") + good, "file:12:", "2 of the 3 atoms"),
                (good.replace("ATOMS\n2", "ATOMS\n1"), "file:11:", "more rows"),
                (good.replace("ATOMS\n2", "ATOMS\n134217729"), "file:4:", "limit is 134217728"),
                (good.replace("OF ATOMS", "OF ENTRIES"), "file:3:", "dumps of atoms"),
                (good.replace("BOUNDS", "BOUNS"), "file:9:", 'line 5, "ITEM: BOX BOUNS'),
                (good.replace("ITEM: BOX", "BOX"), "no ITEM: BOX BOUNDS", 'line 5, "BOX BOUNDS'),
                (good + good.replace("NUMBER", "NUMBR"), "starts at line 12", "line 14, "),
                (good[:60], "cut short"),
            ]
        )


class DataFiles(Lammps):
    def masses(self, content, *flags):
        bodies = self.table(content, "bodies", *flags)
        return [1 / float(body[name]) for body in bodies for name in ("inv_mass", "inv_inertia")]

    def assert_close(self, found, wanted):
        for one, other in zip(found, wanted, strict=True):
            self.assertAlmostEqual(one / other, 1, 6)

    def test_it_has_the_contacts_and_energy_that_lammps_found(self):
        for content in [
            DATA,
            gzip.compress(DATA.encode()),
            DATA.encode("utf-16"),
            DATA.replace(" # sphere", ""),
            DATA.replace("Atoms #", "Pair Coeffs # hooke\n\n1 a b\n\nAtoms #") + "\nExtra\n\n1 2\n",
            DATA.replace("\n", " # note\r\n").replace("sphere # note", "sphere/kk"),
        ]:
            self.assert_as_logged(self.solve(content), LOG[2])

    def test_mass_and_inertia_are_a_spheres_unless_a_flag_says_disc(self):
        ball, disc = 3 * 4 / 3 * math.pi * 0.6**3, 3 * math.pi * 0.6**2
        for flags, mass, shape in [
            ([], ball, 0.4),
            (["--inertia-as", "disc"], ball, 0.5),
            (["--mass-as", "disc"], disc, 0.4),
        ]:
            self.assert_close(self.masses(data(SPHERES), *flags), [mass, shape * mass * 0.36] * 2)

    def test_assumptions_are_stated_until_flags_settle_them(self):
        said = self.carom("solve", self.write("file", data(SPHERES))).stderr
        for flag in ["--periodic", "--mass-as", "--inertia-as"]:
            self.assertIn(flag, said)
        flags = ["--periodic=xy", "--mass-as=sphere", "--inertia-as=sphere"]
        self.assertEqual(self.carom("solve", "file", *flags).stderr, "")

    def test_masses_by_type_may_come_before_or_after_and_by_label(self):
        masses, atoms = "Masses\n\n2 5\n1 2\n\n", "Atoms\n\n4 2 0.5 2 0\n9 1 9.5 2 0\n\n"
        full = "Atoms # full\n\n4 1 O -1 0.5 2 0\n9 1 H 1 9.5 2 0\n"
        labelled = "Atom Type Labels\n\n2 O\n1 H\n\nMasses\n\nH 2\nO 5\n\n" + full
        for sections in [masses + atoms, atoms + masses, labelled]:
            self.assert_close(self.masses(data(sections), "--radius", "0.5"), [5, 0.5, 2, 0.2])

    def test_columns_name_any_other_style(self):
        hybrid = "Atoms # hybrid\n\n4 1 0.5 2 0 1.2 3 7\n9 2 9.5 2 0 1.2 3 7\n"
        self.refused(["solve", self.write("file", data(hybrid))], "file:8:", "hybrid", "--columns")
        named = self.table(data(hybrid), "bodies", "--columns=id,type,x,y,z,diameter,density,-")
        self.assertEqual(named, self.table(data(SPHERES), "bodies"))

    def test_a_style_that_only_has_the_same_width_is_refused(self):
        for style, rest in [
            ("", "0 1.0 900.0 1"),
            ("", "0 1 900 1"),
            ("", "0 1 2 1"),
            (" # atomic", "0 0.5 2.5 0"),
            ("", "0 1.2 900"),
        ]:
            atoms = f"Atoms{style}\n\n4 1 0.5 2 {rest}\n9 2 9.5 2 {rest}\n"
            flags = ["solve", self.write("file", data(atoms)), "--radius=0.6"]
            self.refused(flags, "file:10:", "some other style", "--columns")
        atoms = "Atoms\n\n4 1 0.5 2 0 -1 2 0\n9 2 9.5 2 0 0.0 0.0 0.0\n"
        self.assertEqual(self.solve(data(atoms), "--radius=0.6")["contacts"], 1)

    def test_a_mass_is_checked_only_if_an_atom_takes_it(self):
        masses, atoms = "Masses\n\n1 2\n2 0\n\n", "Atoms\n\n4 1 0.5 2 0\n9 1 9.5 2 0\n"
        self.assertEqual(self.solve(data(masses + SPHERES)), self.solve(data(SPHERES)))
        self.assert_close(self.masses(data(masses + atoms), "--radius=0.5"), [2, 0.2] * 2)
        self.write("file", data(masses + atoms.replace("9 1", "9 2")))
        self.refused(["solve", "file", "--radius=0.5"], "file:11: mass is 0")

    def test_a_point_has_its_density_for_a_mass(self):
        point = self.table(data(SPHERES.replace("4 1 1.2 3", "4 1 0 4")), "bodies")[0]
        self.assertEqual((point["inv_mass"], point["inv_inertia"]), ("0.25", "0"))

    def test_bad_data_files_are_refused_with_their_line(self):
        moving = SPHERES + "\nVelocities\n\n9 1 0 0 0 0 2\n4 1 0 0 0 0 2\n"
        unnamed, masses = SPHERES.replace(" # sphere", ""), "\nMasses\n\n1 1\n2 1\n\n"
        self.assert_refused(
            [
                (data(SPHERES.replace("9.5 2 0", "9.5 2 1")), "file:11: z is 1", "3D"),
                (data(moving.replace("0 0 2\n4", "3 0 2\n4")), "file:15: omega_x is 3", "3D"),
                (data(SPHERES, "0 0 1 xy xz yz"), "file:7:", "3D"),
            ],
            "--dimensions=2",
        )
        self.assert_refused(
            [
                (data(SPHERES, "2 ellipsoids"), "file:7:", "round atoms"),
                (data(moving.replace("\n9 1 0", "\n8 1 0")), "file:15: id is 8", "no atom"),
                (data(SPHERES.replace("1.2 3", "1.2 0")), "file:10: density is 0", "(column 4)"),
                (data(SPHERES + "5 1 1 1 1 1 0\n"), "file:12:", "more rows"),
                (data(moving).replace("2 atoms", "3 atoms"), "file:13:", "2 of the 3 atoms"),
                (data(moving)[:-14], "cut short"),
                (data(SPHERES).replace("2 atoms", "99999999 atoms"), "too small"),
                (data(SPHERES).replace("2 atoms", "5000000000 atoms"), "file:3:", "limit"),
                (data(masses + unnamed), "several have 7 columns"),
                (data(unnamed + masses), "sphere or full"),
                (data(masses), "no section of Atoms"),
                (gzip.compress(DATA.encode())[:-4], "gzip data is cut short"),
            ]
        )
