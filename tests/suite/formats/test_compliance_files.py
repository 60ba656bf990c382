"""The contacts' compliance in tables, in HDF5 and in the plain loop."""

from command_case import QUICK, ROOT, CommandCase, need, read_csv

BODIES = "mass (kg),inertia (kg m^2),vy (m/s)\n1,1,-2\ninf,inf,0\n"


class ComplianceFiles(CommandCase):
    def landing(self, heading, value):
        self.write("set/bodies.csv", BODIES)
        self.write("set/contacts.csv", f"a,b,nx,ny,ra,rb,{heading}\n0,1,0,1,1,0,{value}\n")
        return "set"

    def test_a_table_has_it_as_an_inverse_mass(self):
        self.carom("solve", self.landing("compliance (1/g)", 0.003), "-o", "solved")
        cells = read_csv(self.folder / "solved/contacts.csv")[0]
        self.assertEqual((cells["compliance"], cells["jn"]), ("3", "0.5"))
        self.refused(["solve", self.landing("compliance (m)", 1)], "compliance", '"m"')

    def test_a_bad_one_is_refused_with_its_line(self):
        for value in ("-1", "nan", "inf"):
            self.refused(
                ["solve", self.landing("compliance", value)],
                f"contacts.csv:2: compliance is {value}",
            )

    def test_a_step_refuses_it(self):
        self.carom("generate", "pyramid:20", "-o", "step")
        heading, *rows = (self.folder / "step/contacts.csv").read_text().splitlines()
        lines = [heading + ",compliance", *(row + ",1" for row in rows)]
        self.write("step/contacts.csv", "\n".join(lines))
        self.refused(["solve", "step"], "compliance is not for a step")

    def test_the_stored_file_of_version_5_is_read(self):
        """The file is as version 5 wrote it, and is never made again."""
        need(self.json("info")["hdf5"], "HDF5")
        stored = ROOT / "tests/data/files/version5.h5"
        self.assertEqual(self.json("solve", stored)["checksum"], "529163277d780d2a")
        self.carom("generate", stored, "-o", "tables")
        self.assertIn("compliance", read_csv(self.folder / "tables/contacts.csv")[0])
        self.assertEqual(self.json("solve", "tables")["checksum"], "529163277d780d2a")

    def test_the_plain_loop_honours_it(self):
        """A subject is timed only once it agrees with the reference."""
        names = [
            "pile:99",
            "bricks:99",
            "spheres:99",
            "boxes:99",
            "pairs:99",
            "boxes:99,state=pairs",
        ]
        sets = [name + ",compliant=1,varied=1" for name in names]
        done = self.carom("bench", *sets, "--filter", "solve/plain", "--no-limits", *QUICK)
        self.assertEqual(done.stdout.count("/solve/plain/"), len(sets), done.stdout)
