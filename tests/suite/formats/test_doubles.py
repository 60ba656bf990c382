"""Sets in double precision, and the settings and columns that go with reaching an answer."""

import math

from command_case import CommandCase, need, read_csv

DOUBLE = ("--precision", "double")
THIRD = 1 / 3
BODIES = "mass,inertia,vy\n1,0.5,-1\ninf,inf,0\n"
CONTACTS = "a,b,nx,ny,ra,rb\n0,1,0,1,1,0\n"


class Precision(CommandCase):
    def table(self, name):
        rows = read_csv(self.folder / f"{name}.csv")
        return [{key: float(text) for key, text in row.items()} for row in rows]

    def settings(self, name):
        return read_csv(self.folder / name / "settings.csv")

    def bodies_of(self, name, content, *options):
        self.carom("generate", self.write(name, content), *DOUBLE, *options, "-o", "out")
        return self.table("out/bodies")

    def make_set(self, settings=None, bodies=BODIES, contacts=CONTACTS):
        self.write("in/bodies.csv", bodies)
        self.write("in/contacts.csv", contacts)
        if settings:
            self.write("in/settings.csv", settings)
        return "in"


class Reading(Precision):
    def test_a_table_and_what_is_worked_out_from_it_are_not_rounded(self):
        text = "x (m),y (m),radius (m),mass,vx (mm/s)\n0,0,0.6,3,0.1\n0.3,0.4,0.6,7,0\n"
        first = self.bodies_of("discs.csv", text, "--friction", "0.1")[0]
        self.assertEqual((first["inv_mass"], first["vx"]), (THIRD, 0.1 / 1000))
        self.assertAlmostEqual(first["inv_inertia"], THIRD / 0.18, delta=1e-15)
        (contact,) = self.table("out/contacts")
        self.assertEqual(contact["friction"], 0.1)
        for key, wanted in [("nx", 0.6), ("ny", 0.8), ("ra", 0.25)]:
            self.assertAlmostEqual(contact[key], wanted, delta=1e-15)

    def test_files_of_atoms_are_not_rounded(self):
        files = {
            "a.dump": "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS ff ff pp\n"
            "0 9\n0 9\n-1 1\nITEM: ATOMS id x y radius mass vx\n1 2 2 1 3 0.1\n",
            "a.data": "t\n\n1 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n\nMasses\n\n1 3\n\n"
            "Atoms # atomic\n\n1 1 2 2 0\n\nVelocities\n\n1 0.1 0 0\n",
            "a.xyz": "1\nProperties=pos:R:3:masses:R:1:velo:R:3\n2 2 0 3 0.1 0 0\n",
        }
        for name, content in files.items():
            with self.subTest(name):
                (body,) = self.bodies_of(name, content, "--radius", "1")
                self.assertEqual((body["inv_mass"], body["vx"]), (THIRD, 0.1))

    def test_the_radii_of_pairs_become_arms_without_rounding(self):
        contacts = "a,b,nx,ny,ra,rb,rax,ray,rbx,rby\n0,1,0.6,0.8,0.1,0.7,,,,\n"
        self.carom("generate", self.make_set("pairs\n1\n", contacts=contacts), *DOUBLE, "-o", "out")
        (row,) = self.table("out/contacts")
        arms = [row[key] for key in ("rax", "ray", "rbx", "rby")]
        self.assertEqual(arms, [-0.1 * 0.6, -0.1 * 0.8, 0.7 * 0.6, 0.7 * 0.8])

    def test_ranges_follow_the_precision_but_for_masses(self):
        fast = "x,y,radius,vx\n0,0,1,1e50\n"
        self.refused(["solve", self.write("fast.csv", fast)], "fast.csv:2", "--precision double")
        self.assertEqual(self.bodies_of("fast.csv", fast)[0]["vx"], 1e50)
        heavy = self.write("heavy.csv", "x,y,radius,mass\n0,0,1,1e50\n")
        self.refused(["solve", heavy, *DOUBLE], "heavy.csv:2", "2^100")

    def test_a_generated_set_is_the_same_problem_in_both(self):
        for recipe in ["bricks:60,shuffle=1", "pile:60,state=rest", "heap:60"]:
            with self.subTest(recipe):
                single = self.json("generate", recipe, "-o", "single")
                self.carom("generate", recipe, *DOUBLE, "-o", "double")
                back = self.json("generate", "double", "--precision", "single", "-o", "back")
                self.assertEqual(back["checksum"], single["checksum"])
                for row in self.table("double/contacts"):
                    self.assertEqual(math.ldexp(math.frexp(row["ny"])[0], 24) % 1, 0)


class Replaying(Precision):
    def assert_replays(self, ending):
        for recipe in ["pile:200", "pyramid:60"]:
            self.carom("solve", recipe, "--shake", "0.3", *DOUBLE, "-o", f"a{ending}")
            written = self.json("generate", recipe, "--shake", "0.3", *DOUBLE, "-o", f"b{ending}")
            again = self.json("generate", f"b{ending}", "-o", f"c{ending}")
            self.assertEqual(again["checksum"], written["checksum"])
            solved = self.json("solve", recipe, "--shake", "0.3", *DOUBLE)
            self.assertEqual(self.json("solve", f"c{ending}")["checksum"], solved["checksum"])
            self.carom("generate", f"a{ending}", "-o", "copy")
            self.carom("solve", f"c{ending}", "-o", "solved")
            self.assertEqual(self.table("copy/bodies"), self.table("solved/bodies"))

    def test_a_folder_replays(self):
        self.assert_replays("")

    def test_hdf5_replays(self):
        built = "without HDF5" not in self.carom("generate", "no", "-o", "a.h5", status=2).stderr
        need(built, "HDF5")
        self.assert_replays(".h5")

    def test_a_set_in_single_precision_takes_the_old_settings_away(self):
        self.carom("generate", "hex:9", *DOUBLE, "-o", "out")
        self.assertEqual(self.settings("out"), [{"precision": "double"}])
        self.carom("solve", "out", "--precision", "single", "-o", "out")
        self.assertFalse((self.folder / "out/settings.csv").exists())

    def test_another_programs_precision_is_left_alone(self):
        self.make_set("precision\n3\n")
        self.refused(["generate", "hex:9", "-o", "in"], "settings.csv is in the way")


class Settings(Precision):
    def test_the_new_settings_are_written_back(self):
        self.make_set("sweeps,relative_tolerance,method,precision\n50,1e-9,momentum,double\n")
        self.carom("generate", "in", "-o", "out")
        wanted = {"relative_tolerance": "1e-09", "method": "momentum", "precision": "double"}
        self.assertLessEqual(wanted.items(), self.settings("out")[0].items())

    def test_an_old_capture_gains_no_column(self):
        self.carom("generate", self.make_set("sweeps\n5\n"), "-o", "out")
        names = ["sweeps", "tolerance", "check_every", "bounce_below", "pairs"]
        self.assertEqual(list(self.settings("out")[0]), names)

    def test_bad_settings_are_refused_by_name(self):
        for name, value in [("precision", "half"), ("method", "sor"), ("relative_tolerance", "-1")]:
            self.make_set(f"{name}\n{value}\n")
            self.refused(["solve", "in"], "settings.csv:2", f"{name} is {value}")

    def test_a_capture_keeps_its_method_and_the_precision_alone_pins_nothing(self):
        self.carom("generate", "hex:200,state=rest", *DOUBLE, "-o", "in")
        tolerance = ("--relative-tolerance", "1e-3")
        sums = {
            method: self.json("solve", "in", *tolerance, "--method", method)["checksum"]
            for method in ["gauss-seidel", "momentum"]
        }
        self.assertNotEqual(sums["gauss-seidel"], sums["momentum"])
        self.assertEqual(self.json("solve", "in", *tolerance)["checksum"], sums["momentum"])
        # This tolerance would stop the solve at once, if the option did not replace it.
        self.write("in/settings.csv", "sweeps,tolerance,precision\n9999,10,double\n")
        self.assertEqual(self.json("solve", "in", *tolerance)["checksum"], sums["gauss-seidel"])


class SurfaceSpeed(Precision):
    def test_a_belt_drives_a_disc_in_a_rigid_set(self):
        self.make_set(contacts="a,b,nx,ny,ra,rb,friction\n0,1,0,1,1,0,9\n")
        still = self.json("generate", "in", "-o", "out")
        self.make_set(contacts="a,b,nx,ny,ra,rb,friction,surface_speed\n0,1,0,1,1,0,9,3\n")
        self.assertNotEqual(self.json("generate", "in", "-o", "out")["checksum"], still["checksum"])
        self.carom("solve", "out", "-o", "solved")
        self.assertEqual(self.table("solved/contacts")[0]["surface_speed"], 3)
        disc = self.table("solved/bodies")[0]
        self.assertAlmostEqual(disc["vx"], 1, delta=1e-6)
        self.assertAlmostEqual(disc["omega"], 2, delta=1e-6)
