"""Other people's packings, which are not part of the project. Skipped where they are absent."""

import os
import unittest
from collections import Counter
from pathlib import Path

from command_case import QUICK, ROOT, CommandCase, read_csv

DATA = ROOT.parent / "shared/data"
POWER_LAW = Path("/usr/share/lammps/examples/multi/data.powerlaw")
TRACKED = "rigidlibrary/DSC05410_solved_Tracke_ParticleData.dlm"
PACKINGS = [
    ("rigidlibrary/shear", "", 1024, 1928),
    ("rigidlibrary/shear.dump", "", 1024, 1928),
    (TRACKED, "--columns id,x,y,radius,- --gap 0.05 --shake 1", 826, 1168),
    (TRACKED, "--columns id,x,y,radius,- --shake 1", 826, 61),
    ("informs/400_Sol.txt", "--columns x,y --radius 1 --gap 1e-6 --shake 1", 400, 984),
    ("pymattersim/2ddump.s.v.atom", "--radius 0.5 --frame 0", 1000, 1537),
    ("pymattersim/2d_triclinic.atom", "--radius 0.5 --shake 1", 8192, 2981),
]
needs_data = unittest.skipUnless(
    DATA.is_dir(), "../shared/data is absent, so its packings were not read"
)


class RealData(CommandCase):
    def assert_verified_and_timed(self, path, flags, counts):
        arguments = [path, *flags.split(), "--friction", "0.3"]
        self.assertTrue(self.json("verify", *arguments, "--threads", "2")["passed"])
        results = self.json("bench", *arguments, *QUICK, "--filter", "/solve/.*threads:1")
        (result,) = results["sets"]
        self.assertEqual((result["bodies"], result["contacts"], result["failed"]), (*counts, []))
        self.assertGreater(min(row["real_time"] for row in results["benchmarks"]), 0)

    def pairs(self, path, first_id):
        self.carom("generate", path, "-o", "out")
        return {
            frozenset(int(row[end]) - first_id for end in "ab")
            for row in read_csv(self.folder / "out/contacts.csv")
        }

    @needs_data
    def test_a_sheared_packing_is_given_a_variant(self):
        (result,) = self.json("run", DATA / "rigidlibrary/shear", *QUICK)["sets"]
        self.assertIn(result["recommendation"]["schedule"], ["colour", "tiled"])

    @needs_data
    def test_each_packing_has_its_known_counts_and_is_verified_and_timed(self):
        for name, flags, *counts in PACKINGS:
            with self.subTest(name):
                self.assert_verified_and_timed(DATA / name, flags, counts)

    @needs_data
    def test_the_contacts_found_in_a_sheared_box_are_those_that_its_authors_list(self):
        shear = DATA / "rigidlibrary/shear"
        self.assertEqual(self.pairs(shear.with_suffix(".dump"), 1), self.pairs(shear, 0))

    @unittest.skipUnless(
        POWER_LAW.exists() or os.environ.get("CI") == "true", "lammps-examples is not installed"
    )
    def test_the_power_law_packing_has_its_known_counts_and_is_verified_and_timed(self):
        self.assert_verified_and_timed(POWER_LAW, "", (10_000, 21_945))
        ends = Counter(end for pair in self.pairs(POWER_LAW, 1) for end in pair)
        self.assertEqual(max(ends.values()), 232)
