"""A table of contacts in which some rows have radii, and others have arms."""

import subprocess

from command_case import CAROM, ROOT, CommandCase, need, read_csv

BODIES = "vx,vy,omega,mass,inertia\n1,0.5,1,1,0.5\n0,0,-2,2,1\n-1,-1,0,4,2\n0,0,0,inf,inf\n"
HEADER = "a,b,nx,ny,ra,rb,rax,ray,rbx,rby,friction\n"
MIXED = HEADER + "1,0,1,0,0.5,0.75,,,,,0.25\n2,3,0,1,,,0.25,-0.5,1,2,0.5\n"
ARMS = "a,b,nx,ny,rax,ray,rbx,rby,friction\n1,0,1,0,-0.5,0,0.75,0,0.25\n2,3,0,1,0.25,-0.5,1,2,0.5\n"
BOTH = HEADER + "1,0,1,0,RADII,-0.5,0,0.75,0,0.25\n2,3,0,1,RADII,0.25,-0.5,1,2,0.5\n"
BODIES_3D = "vx,vz,mass,inertia\n1,-1,1,0.5\n2,-2,2,1\n0,0,inf,inf\n"
MIXED_3D = (
    "a,b,nx,ny,nz,ra,rb,rax,ray,raz,rbx,rby,rbz,mu\n"
    "0,2,0,0,1,0.5,0,,,,,,,0.5\n1,2,0,0,1,,,0.25,0.5,-0.5,1,2,0,0.5\n"
)
CONVERGED = ("--precision=double", "--sweeps=2000")


class MixedKinds(CommandCase):
    def write_set(self, contacts=MIXED, bodies=BODIES):
        self.write("set/bodies.csv", bodies)
        self.write("set/contacts.csv", contacts)
        return "set"

    def checksum(self, source, output="copy"):
        return self.json("generate", source, "-o", output)["checksum"]

    def velocities(self, source, *flags):
        """Of the bodies that can move."""
        self.carom("solve", source, *(flags or CONVERGED), "-o", "solved")
        rows = [
            row for row in read_csv(self.folder / "solved/bodies.csv") if float(row["inv_mass"])
        ]
        return [float(row[key]) for row in rows for key in row if key.startswith(("v", "omega"))]

    def assert_close(self, found, wanted):
        for one, other in zip(found, wanted, strict=True):
            self.assertAlmostEqual(one, other, 9)

    def need_hdf5(self):
        command = [CAROM, "solve", ROOT / "tests/data/files/version1.h5"]
        said = subprocess.run(command, capture_output=True, check=False).stderr
        need(b"without HDF5" not in said, "HDF5")

    def test_a_round_row_is_solved_as_if_its_arms_lay_along_its_normal(self):
        wanted = self.velocities(self.write_set(ARMS))
        self.assert_close(self.velocities(self.write_set()), wanted)

    def test_each_row_keeps_its_kind_and_leaves_the_other_cells_empty(self):
        for contacts, bodies in [(MIXED, BODIES), (MIXED_3D, BODIES_3D)]:
            first = self.checksum(self.write_set(contacts, bodies))
            written = (self.folder / "copy/contacts.csv").read_text()
            self.assertEqual(written, contacts.replace("mu", "friction"))
            self.assertEqual(self.checksum("copy", "again"), first)

    def test_zeros_may_stand_for_empty_radii(self):
        zeros = MIXED.replace("1,,,0.25", "1,0,0,0.25")
        self.assertEqual(self.checksum(self.write_set(zeros)), self.checksum(self.write_set()))
        self.assertEqual(self.carom("solve", self.write_set(zeros)).stderr, "")

    def test_arms_of_0_are_arms_as_in_the_last_release_but_get_a_warning(self):
        wanted = self.checksum(self.write_set(ARMS.replace("-0.5,0,0.75,0", "0,0,0,0")))
        self.assertEqual(self.checksum(self.write_set(MIXED.replace(",,,,,", ",0,0,0,0,"))), wanted)
        self.assertIn("contacts.csv:2: the row has a radius", self.carom("solve", "set").stderr)

    def test_a_row_with_radii_and_arms_uses_its_arms(self):
        """As 0.2.0 did, which gave this checksum too."""
        for radii in ["0.5,0.75", "0,9", ",", "-1,none"]:
            both = BOTH.replace("RADII", radii)
            self.assertEqual(self.checksum(self.write_set(both)), "774420b876240c7f")
        self.assertEqual(self.checksum(self.write_set(ARMS)), "774420b876240c7f")
        beside_round = self.checksum(self.write_set(MIXED.replace("1,,,0.25", "1,3,4,0.25")))
        self.assertEqual(beside_round, self.checksum(self.write_set()))

    def test_a_row_with_a_part_of_one_kind_is_refused_with_its_line(self):
        for geometry, *words in [
            ("0,0.5,,0.25,0,0", "rax is empty", "(column 7)"),
            ("0.5,,,,,", "rb is empty"),
            (",,1,2,3,", "rby is empty"),
            (",,,,,", "ra is empty"),
        ]:
            self.write_set(f"{MIXED}2,1,0,1,{geometry},0\n")
            self.refused(["solve", "set"], "set/contacts.csv:4:", *words)

    def test_pairs_all_get_arms(self):
        pairs = MIXED.replace("2,3,0,1", "3,2,0,1"), ARMS.replace("2,3,0,1", "3,2,0,1")
        self.assertEqual(*(self.velocities(self.write_set(text), "--pairs") for text in pairs))

    def test_hdf5_gives_back_the_same_bits(self):
        self.need_hdf5()
        for contacts, bodies in [(MIXED, BODIES), (MIXED_3D, BODIES_3D)]:
            first = self.checksum(self.write_set(contacts, bodies), "set.h5")
            self.assertEqual(self.checksum("set.h5", "set.h5"), first)

    def test_the_stored_file_of_version_3_is_read(self):
        """The file is as version 3 wrote it, and is never made again."""
        self.need_hdf5()
        self.checksum(ROOT / "tests/data/files/version3.h5")
        self.assertEqual((self.folder / "copy/contacts.csv").read_text(), MIXED)

    def test_fclib_holds_the_same_problem(self):
        self.need_hdf5()
        for contacts, bodies in [(MIXED, BODIES), (MIXED_3D, BODIES_3D)]:
            self.write_set(contacts, bodies)
            self.carom("generate", "set", "--precision=double", "-o", "set.fclib")
            self.assert_close(self.velocities("set.fclib"), self.velocities("set"))
