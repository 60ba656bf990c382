"""Limits, ids and colours in a set's files, and the ordering that a set names."""

import random

from command_case import ROOT, CommandCase, need, read_csv

FILES = ROOT / "tests/data/files"
NO_CONTACTS = "a,b,nx,ny,ra,rb,separation\n"
CHAIN = "a,b,nx,ny,ra,rb,colour\n0,1,1,0,1,1,{}\n1,2,1,0,1,1,{}\n"


class StepColumns(CommandCase):
    def solved(self, source, *options):
        self.carom("solve", source, "-o", "solved", *options)
        return read_csv(self.folder / "solved/bodies.csv")

    def checksum(self, *arguments):
        return self.json("solve", *arguments)["checksum"]

    def copies(self, source):
        for copy in ("copy", *["copy.h5"] * self.json("info")["hdf5"]):
            self.carom("generate", source, "-o", copy)
            yield copy

    def write_step(self, bodies):
        self.write("step/bodies.csv", bodies)
        self.write("step/contacts.csv", NO_CONTACTS)
        self.write("step/settings.csv", "dt,substeps\n0.5,1\n")
        return "step"

    def write_chain(self, *colours):
        self.write("chain/bodies.csv", "vx,mass,inertia\n-1,1,1\n0,1,1\n1,1,1\n")
        self.write("chain/contacts.csv", CHAIN.format(*colours))
        return "chain"

    def write_rows(self, name, rows):
        lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
        self.write(name, "\n".join(lines) + "\n")

    def test_each_limit_acts_in_the_units_of_its_heading(self):
        step = self.write_step(
            "vx (m/s),vy (m/s),omega (rad/s),mass,inertia (kg m2),linear_damping (1/min),"
            "angular_damping (1/s),max_speed (cm/s),max_spin (deg/s),locks\n"
            "8,0,8,1,1,120,6,0,0,0\n0,8,8,1,1,0,0,50,90,0\n8,8,8,1,1,0,0,inf,0,33\n"
        )
        found = [[float(row[k]) for k in ("vx", "vy", "omega")] for row in self.solved(step)]
        self.assertEqual([found[0], found[1][:2], found[2]], [[4, 0, 2], [0, 0.5], [0, 8, 0]])
        self.assertAlmostEqual(found[1][2], 1.5707963, places=6)

    def test_a_bad_limit_is_refused_at_its_line(self):
        for name, value in [
            ("locks", 64),
            ("locks", 1.5),
            ("max_spin", -1),
            ("linear_damping", ""),
        ]:
            step = self.write_step(f"mass,inertia,{name}\n1,1,0\n1,1,{value}\n")
            self.refused(["solve", step], f"bodies.csv:3: {name} is {value}")

    def test_outside_a_step_a_limit_is_the_users_own_column_and_a_warning_says_so(self):
        self.write("own.csv", "x,y,radius,vx,MAX_SPEED,locks\n0,0,1,5,0.5,none\n")
        said = self.carom("solve", "own.csv", "-o", "solved").stderr
        self.assertRegex(said, "MAX_SPEED .* does not act; only a soft step")
        (row,) = read_csv(self.folder / "solved/bodies.csv")
        self.assertEqual((row["vx"], row["MAX_SPEED"], row["locks"]), ("5", "0.5", "none"))

    def test_the_soft_scheme_takes_the_limits_of_bodies_that_are_no_step_yet(self):
        self.write("free.csv", "x,y,radius,vx,linear_damping\n0,0,1,8,2\n")
        step = ["--scheme", "soft", "--steps", "1", "--dt", "0.5", "--substeps", "1"]
        self.carom("simulate", "free.csv", *step, "-o", "moved")
        (row,) = read_csv(self.folder / "moved/bodies.csv")
        self.assertEqual((row["vx"], row["linear_damping"]), ("4", "2"))
        self.write("free.csv", "x,y,radius,locks\n0,0,1,64\n")
        self.refused(["simulate", "free.csv", *step], "locks is 64")

    def test_limits_ids_and_colours_are_copied_with_their_bits(self):
        for source in ("pyramid:200,varied=2", "boxes:200,state=step,varied=2"):
            due = [self.checksum(source, "--ordering", name) for name in ("hashed", "given")]
            for copy in self.copies(source):
                found = [self.checksum(copy), self.checksum(copy, "--ordering", "given")]
                self.assertEqual(found, due, copy)

    def test_the_stored_file_of_version_4_is_read(self):
        """The file is as version 4 wrote it, and is never made again."""
        need(self.json("info")["hdf5"], "HDF5")
        result = self.json("solve", FILES / "version4.h5", "-o", "solved")
        self.assertEqual((result["ordering"], result["checksum"]), ("given", "58cd502249de709b"))
        limits = {"linear_damping", "angular_damping", "max_speed", "max_spin", "locks"}
        self.assertLess(limits, set(read_csv(self.folder / "solved/bodies.csv")[0]))

    def test_with_both_tables_shuffled_each_body_gets_the_same_bits(self):
        for source, options, name in [
            ("pyramid:300,varied=2", [], "{}"),
            ("boxes:300,state=step,varied=2", [], "crate {}"),
            ("pile:300,varied=1", ["--ordering", "hashed"], "-{}1"),
        ]:
            self.carom("generate", source, "-o", "set")
            tables = {k: read_csv(self.folder / f"set/{k}.csv") for k in ("bodies", "contacts")}
            for row in tables["bodies"] + tables["contacts"]:
                row.update({k: name.format(row[k]) for k in ("id", "a", "b") if k in row})
            hashed, greedy = [], []
            for seed in range(2):
                for table, rows in tables.items():
                    random.Random(seed).shuffle(rows)
                    self.write_rows(f"set/{table}.csv", rows)
                for found, flags in [(hashed, options), (greedy, ["--ordering", "greedy"])]:
                    found.append({row["id"]: row for row in self.solved("set", *flags)})
            self.assertEqual(*hashed, source)
            self.assertNotEqual(*greedy, source)

    def test_ids_that_are_the_rows_in_any_spelling_are_no_ids(self):
        self.carom("generate", "heap:200", "-o", "set")
        rows = read_csv(self.folder / "set/bodies.csv")
        self.write_rows("set/bodies.csv", [row | {"id": f"00{row['id']}.0"} for row in rows])
        self.assertEqual(self.checksum("set"), self.checksum("heap:200"))

    def test_the_default_is_hashed_for_a_step_and_greedy_for_a_solve(self):
        for source, name in [("heap:60", "hashed"), ("pile:60", "greedy")]:
            self.assertIn(f"ordering  {name}\n", self.carom("solve", source).stdout)
            self.assertEqual(self.checksum(source), self.checksum(source, "--ordering", name))
            for kernel in ("scalar", "reference"):
                self.assertEqual(self.json("solve", source, "--kernel", kernel)["ordering"], name)

    def test_a_stored_step_that_names_no_ordering_keeps_its_bits(self):
        """The folder and the checksum are from when greedy was a step's default."""
        for source in (FILES / "greedy-step", *self.copies(FILES / "greedy-step")):
            result = self.json("solve", source)
            self.assertEqual(
                (result["ordering"], result["checksum"]), ("greedy", "375e4c2e258c4b43")
            )
        self.assertEqual(read_csv(self.folder / "copy/settings.csv")[0]["ordering"], "greedy")

    def test_given_sweeps_the_overflow_and_then_the_colours(self):
        for colours, first in [((0, 1), 0), ((31, 2), 1), ((0, -1), 1), ((0, 2**40), 1)]:
            for kernel in ("scalar", "reference"):
                flags = ["--ordering", "given", "--sweeps", "1", "--kernel", kernel]
                speeds = [row["vx"] for row in self.solved(self.write_chain(*colours), *flags)]
                due = [["-0.5", "0.25", "0.25"], ["-0.25", "-0.25", "0.5"]][first]
                self.assertEqual(speeds, due, colours)

    def test_colours_that_given_cannot_take_are_refused_at_their_line(self):
        for command in (["solve"], ["solve", "--kernel", "reference"], ["verify"]):
            given = [*command, "--ordering", "given"]
            self.refused([*given, self.write_chain(3, 3)], "contacts.csv:3: ", "colour")
            self.refused([*given, self.write_chain(3, "red")], "contacts.csv:3: colour is red")
            self.refused([*given, "pile:9"], "colour")

    def test_with_any_other_ordering_the_colour_is_the_users_own(self):
        self.carom("solve", self.write_chain("red", "03"), "--ordering", "hashed", "-o", "solved")
        rows = read_csv(self.folder / "solved/contacts.csv")
        self.assertEqual([row["colour"] for row in rows], ["red", "03"])
