"""read_set gives what the command reads, or refuses the file."""

import csv
import gzip
import importlib.util
import pickle
import shlex
import shutil
import sys
from unittest import mock

import carom
import numpy as np
from command_case import ROOT, need
from problems import PackageCase, tangle

DATA = ROOT / "tests/data"
PACKINGS = ROOT.parent / "shared/data/packings"
IDS = ["=1+1", "'=x", "#7", "-5", "'-5", "1e3", "007", 'a,"b"', "two\nlines", "é", "+", "2.5"]


class SetCase(PackageCase):
    def setUp(self):
        super().setUp()
        need(importlib.util.find_spec("h5py"), "h5py")

    def write_table(self, name, table):
        (self.folder / name).parent.mkdir(exist_ok=True)
        with open(self.folder / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([table, *zip(*table.values(), strict=True)])

    def check_bits(self, path, *words, status=0, **options):
        """Against the command's answer, as h5py reads it."""
        import h5py

        found = carom.read_set(self.folder / path)
        answer = found.solve(threads=1, **options)
        self.carom("solve", path, "--threads", 1, *words, "-o", "answer.h5", status=status)
        with h5py.File(self.folder / "answer.h5") as file:
            for part, table in ("bodies", answer.bodies), ("contacts", answer.contacts):
                for name, column in table.items():
                    if found.dt and not name.startswith(("v", "omega")):
                        name = name[5:] if name.startswith("warm_") else "step_" + name
                    stored = file[part][name][()] if name in file[part] else 0
                    np.testing.assert_array_equal(column, stored, f"{path}: {name}")
        return found


class Reading(SetCase):
    def test_each_stored_set_gives_the_commands_bits(self):
        folders = [each.parent for each in DATA.glob("[fr]*/*/contacts.csv")]
        paths = [*folders, *DATA.glob("*/*.h5")]
        self.assertGreaterEqual(len(paths), 17)
        for path in paths:
            with self.subTest(path):
                self.check_bits(path)

    def test_a_real_packing_gives_the_commands_bits(self):
        if not PACKINGS.exists():
            self.skipTest("the packings are not here")
        for path in PACKINGS.glob("*.h5"):
            self.check_bits(path)

    def test_options_act_as_the_commands_do(self):
        self.carom("generate", "hex:200,state=rest", "-o", "hex")
        self.check_bits("hex", "--precision", "double", precision="double")
        self.check_bits("hex", "--relative-tolerance", 1e-3, relative_tolerance=1e-3)
        for options in dict(sweeps=3), dict(sweeps=900, tolerance=10):
            found = carom.read_set(self.folder / "hex")
            carom.Solver(**options).capture(found.bodies, found.contacts, self.folder / "captured")
            self.check_bits("captured", "--relative-tolerance", 1e-2, relative_tolerance=1e-2)

    def test_mixed_kinds_compliance_and_the_world_keep_their_bits_in_each_form(self):
        for dimensions in 2, 3:
            bodies, contacts = tangle(dimensions)
            contacts["b"][-1], contacts["compliance"] = -1, 0.1
            solver = carom.Solver(world=-1, bounce_below=-0.1)
            solver.capture(bodies, contacts, self.folder / f"capture{dimensions}")
            solver.solve(bodies, contacts)
            for path in "tables", "set.h5":
                self.carom("generate", f"capture{dimensions}", "-o", path)
            for path in f"capture{dimensions}", "tables", "set.h5":
                found = carom.read_set(self.folder / path)
                self.assertEqual(found.contacts["b"][-1], len(bodies["vx"]))
                found.solver().solve(found.bodies, found.contacts)
                np.testing.assert_array_equal(*np.float32([found.bodies["vx"][:-1], bodies["vx"]]))
                self.assertTrue(found.contacts["jn"].any())

    def test_ids_become_rows_and_order_a_hashed_solve_as_in_the_command(self):
        bodies, contacts = tangle(2)
        contacts = carom.columns(contacts, ignore=["ra", "rb"])
        for ids in IDS, [2**63 + 9 - k for k in range(12)], [50 - 7 * k for k in range(12)]:
            cells = np.array(ids, object)
            cells[:3] = ["'" + each if ids is IDS else each for each in ids[:3]]
            self.write_table("own/bodies.csv", dict(id=cells) | bodies)
            self.write_table("own/contacts.csv", contacts | {k: cells[contacts[k]] for k in "ab"})
            self.write("own/settings.csv", "ordering\nhashed\n")
            for path in "tables", "set.h5":
                self.carom("generate", "own", "-o", path)
                found = self.check_bits(path)
                self.assertEqual([*map(str, found.bodies["id"])], [*map(str, ids)])
                for end in "ab":
                    np.testing.assert_array_equal(found.contacts[end], contacts[end])

    def test_other_columns_are_there_and_a_solver_passes_over_them(self):
        discs = dict(x=[0, 2], y=[0, 0], radius=[1, 1], vx=[1, 0], vz=[0, 0], type=[1, 2])
        self.write_table("discs.csv", discs | dict(note=["'=A1", "b"], used=["no", "no"]))
        for path in "tables", "set.h5":
            self.carom("generate", "discs.csv", "--box", "9,8", "-o", path)
            found = pickle.loads(pickle.dumps(carom.read_set(self.folder / path)))
            shown = {
                name: found.bodies[name].tolist() for name in ("x", "type", "note", "own_used")
            }
            self.assertEqual([*shown.values()], [[0, 2], [1, 2], ["=A1", "b"], ["no", "no"]])
            self.assertEqual((found.box["lx"], found.box["ly"]), (9, 8))
            carom.Solver().solve(found.bodies.copy(), found.contacts | dict(restitution=1))
            self.assertEqual(found.bodies["vx"].tolist(), [0, 1])
            self.refusal(
                "did you mean friction",
                found.solver().solve,
                found.bodies,
                found.contacts | dict(fiction=1),
            )

    def test_a_set_that_was_solved_in_place_keeps_its_comments_and_units(self):
        heading = "x (mm),y (cm),radius (mm),vx (m/s),mass (g),heat (K)"
        self.write("set/bodies.csv", f'# 5" discs\n{heading}\n0,0,1,1,2,300\n2,0,1,0,2,300\n')
        self.carom("solve", "set", "-o", "set")
        self.assertIn("vx (mm/s)", (self.folder / "set/bodies.csv").read_text())
        self.assertEqual(self.check_bits("set").bodies["vx"].tolist(), [500, 500])

    def test_before_version_5_a_compliance_is_the_users_own(self):
        import h5py

        path = shutil.copy(DATA / "files/version5.h5", self.folder)
        compliance = carom.read_set(path).contacts["compliance"]
        with h5py.File(path, "r+") as file:
            file.attrs["format_version"] = 3
        np.testing.assert_array_equal(self.check_bits(path).contacts["own_compliance"], compliance)

    def test_the_forces_that_the_command_writes_are_there_beside_the_bodies(self):
        self.write("stack.csv", "id,x,y,radius,mass\ntop,0,3,1,2\nlow,0,1,1,1\n")
        for path in "tables", "set.h5":
            self.carom(
                "solve", "stack.csv", "--gravity", 8, "--floor", 0, "--friction", 1, "-o", path
            )
            found = self.check_bits(path)
            ids = found.bodies["id"][np.minimum(found.contacts["a"], found.contacts["b"])]
            forces = dict(zip(ids, found.contacts["force_n"].round(2), strict=True))
            self.assertEqual(forces, dict(top=16, low=24))

    def test_a_set_may_have_no_contacts(self):
        self.write("lone.csv", "x,y,radius,kick_y\n0,0,1,-1\n")
        for path in "tables", "set.h5":
            self.carom("generate", "lone.csv", "-o", path)
            self.assertEqual(self.check_bits(path).residual([]), (0, 0))


class Refusals(SetCase):
    BODIES = dict(
        id=[0, 1], vx=[1, 0], vy=[0, 0], omega=[0, 0], inv_mass=[1, 1], inv_inertia=[2, 2]
    )
    CONTACTS = dict(a=[0], b=[1], nx=[-1], ny=[0], ra=[1], rb=[1])

    def check_conversion(self, path, cause):
        """The message has a command that works."""
        error = self.refusal(cause, carom.read_set, self.folder / path)
        self.assertEqual(error.status, carom.Status.BAD_FILE)
        words = shlex.split(str(error).partition("convert it with: carom ")[2])
        self.carom(*words)
        carom.read_set(self.folder / words[-1])

    def test_a_table_that_needs_converting_is_refused_with_the_command_for_that(self):
        cases = [
            ({new if name == old else name: each for name, each in self.BODIES.items()}, {}, old)
            for old, new in [("inv_mass", "mass"), ("vx", "VX"), ("id", "name")]
        ]
        for name in "Kick Y", "kick_y_mm_s", "kickY":
            cases.append((self.BODIES | {name: [1, 1]}, {}, "may stand for kick_y"))
        for name, cause in ("mu", "friction"), ("e", "restitution"), ("friction (%)", "is in %"):
            cases.append((self.BODIES, {name: [0.5]}, cause))
        cases.append((self.BODIES | {"kick_omega (rpm)": [1, 1]}, {}, "is in rpm"))
        cases.append((self.BODIES, dict(b=["1.0"]), "no body has the id 1.0"))
        cases.append((self.BODIES, dict(friction=["0,5"]), "0,5"))
        for bodies, more, cause in cases:
            with self.subTest(cause):
                self.write_table("my set/bodies.csv", bodies)
                self.write_table("my set/contacts.csv", self.CONTACTS | more)
                self.refusal(f"{cause}.*carom generate", carom.read_set, self.folder / "my set")
        self.check_conversion("my set", "0,5")

    def test_other_files_are_refused_with_the_command_for_them(self):
        import h5py

        self.write("set/bodies.csv", "x,y,radius\n0,0,1\n2,0,1\n")
        self.check_conversion("set", "no table of contacts")
        self.check_conversion("set/bodies.csv", "neither a folder nor")
        self.check_conversion(DATA / "release-0.2.0/set.fclib", "no format_version")
        shutil.copytree(self.folder / "converted", self.folder / "packed")
        (self.folder / "packed/settings.csv").unlink(missing_ok=True)
        self.write("packed/settings.csv.gz", gzip.compress(b"sweeps\n1\n"))
        self.check_conversion("packed", "settings.csv.gz")
        shutil.copy(DATA / "files/version3.h5", self.folder)
        with h5py.File(self.folder / "version3.h5", "r+") as file:
            file["contacts/e"] = np.ones(len(file["contacts/a"]))
        self.check_conversion("version3.h5", "/contacts/e lacks Carom's checksum")

    def test_a_damaged_set_is_refused(self):
        import h5py

        for bodies, contacts, cause in [
            (dict(id=[1, 1]), {}, "two bodies have one id"),
            ({}, dict(a=[2]), "no body has the id 2, of contact 0"),
            (dict(vx=[1, ""]), {}, "vx"),
            (dict(vz=[0, 1]), {}, "vz"),
            (dict(mass=[5, 5]), {}, "mass may stand for inv_mass"),
            (dict(id=[0, "#1"]), dict(b=[0]), "a comment or sums"),
            (dict(id=[0, "Total"]), dict(b=[0]), "a comment or sums"),
        ]:
            self.write_table("set/bodies.csv", self.BODIES | bodies)
            self.write_table("set/contacts.csv", self.CONTACTS | contacts)
            self.refusal(cause, carom.read_set, self.folder / "set")
        path = shutil.copy(DATA / "files/version3.h5", self.folder)
        with h5py.File(path, "r+") as file:
            file["bodies/vx"][0] += 1
        self.refusal("/bodies/vx .* checksum", carom.read_set, path)
        with h5py.File(path, "r+") as file:
            file.attrs["format_version"] = 99
        self.refusal("version 99; use a newer carom", carom.read_set, path)
        with h5py.File(path, "r+") as file:
            file.create_group("fclib_local")
        self.refusal("give its W, q and mu to solve_local", carom.read_set, path)
        self.write("short.h5", (DATA / "files/version3.h5").read_bytes()[:900])
        self.refusal("cannot read .*short.h5", carom.read_set, self.folder / "short.h5")
        self.refusal("absent: No such file", carom.read_set, self.folder / "absent")

    def test_without_scipy_and_h5py_only_what_needs_them_is_refused(self):
        with mock.patch.dict(sys.modules, dict.fromkeys(["h5py", "scipy", "scipy.sparse"])):
            found = carom.read_set(DATA / "release-0.2.0/set")
            self.assertLess(found.residual(found.solve().contacts).relative, 1)
            self.refusal("pip install scipy", found.matrices)
            self.refusal("pip install h5py", carom.read_set, DATA / "files/version1.h5")
