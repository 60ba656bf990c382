"""Other people's packings, which are not part of the project. Skipped where they are absent."""

import unittest

from command_case import QUICK, ROOT, CommandCase

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), "../shared/data is absent, so no real packing was read")
class RealData(CommandCase):
    def test_a_sheared_packing_is_verified_timed_and_given_a_variant(self):
        (result,) = self.json("run", DATA / "rigidlibrary/shear", *QUICK)["sets"]
        self.assertEqual((result["bodies"], result["contacts"], result["failed"]), (1024, 1928, []))
        self.assertIn(result["recommendation"]["schedule"], ["colour", "tiled"])

    def test_tables_of_discs_have_their_known_contacts(self):
        tracked = DATA / "rigidlibrary/DSC05410_solved_Tracke_ParticleData.dlm"
        for path, flags, counts in [
            (tracked, "--columns id,x,y,radius,- --gap 0.05", (826, 1168)),
            (tracked, "--columns id,x,y,radius,-", (826, 61)),
            (DATA / "informs/400_Sol.txt", "--columns x,y --radius 1 --gap 1e-6", (400, 984)),
        ]:
            arguments = [path, *flags.split(), "--shake", "1", "--friction", "0.3"]
            solved = self.json("solve", *arguments)
            self.assertEqual((solved["bodies"], solved["contacts"]), counts)
            self.assertTrue(self.json("verify", *arguments)["passed"])
