"""What `carom_capture_advance` writes, `carom solve` replays."""

import struct
import subprocess

from command_case import BUILD, ROOT, CommandCase, read_csv

BODY_COLUMNS = {
    2: "vx vy omega step_dx step_dy step_turn",
    3: "vx vy vz omega_x omega_y omega_z step_dx step_dy step_dz "
    "step_turn_x step_turn_y step_turn_z",
}
POINT_COLUMNS = {2: "step_jn jn jt", 3: "step_jn jn jt_x jt_y jt_z"}


class AdvanceCapture(CommandCase):
    def engine(self, dimensions, precision):
        """Its counts, and each body's and each point's row of results, sorted."""
        engine = BUILD / "tests/suite/formats/advancing_engine"
        command = [engine, "captured", str(dimensions), precision, "80"]
        counts, *lines = subprocess.check_output(command, cwd=self.folder, text=True).splitlines()
        rows = [
            (table, body, *map(float.fromhex, values))
            for table, body, *values in map(str.split, lines)
        ]
        return [int(count) for count in counts.split()], sorted(rows)

    def replayed(self, table, key, columns, precision):
        code = "f" if precision == "single" else "d"
        return [
            (row[key], *(struct.unpack(code, struct.pack(code, float(row[k])))[0] for k in columns))
            for row in read_csv(self.folder / f"solved/{table}.csv")
        ]

    def test_the_command_gives_the_bits_of_the_step_that_followed(self):
        for dimensions, precision in [(2, "single"), (3, "single"), (2, "double"), (3, "double")]:
            with self.subTest(f"{dimensions}D in {precision}"):
                (overflow, manifolds), due = self.engine(dimensions, precision)
                result = self.json("solve", "captured", "-o", "solved")
                self.assertEqual(result["ordering"], "given")
                self.assertTrue(min(overflow, manifolds, result["overflow"]) > 0)
                held = {row[1] for row in due if row[0] == "body"}
                bodies = self.replayed("bodies", "id", BODY_COLUMNS[dimensions].split(), precision)
                points = self.replayed(
                    "contacts", "a", POINT_COLUMNS[dimensions].split(), precision
                )
                found = [("body", *row) for row in bodies if row[0] in held]
                self.assertEqual(sorted(found + [("point", *row) for row in points]), due)
                inelastic = self.json("solve", "captured", "--bounce-speed", "inf")
                self.assertNotEqual(inelastic["checksum"], result["checksum"])
                verify = ["verify", "captured", "--kernel", "scalar", "--threads", "1"]
                self.assertTrue(self.json(*verify)["passed"])

    def test_the_stored_capture_keeps_its_bits(self):
        """The folder is as the first release with carom_advance wrote it."""
        result = self.json("solve", ROOT / "tests/data/files/advance")
        self.assertEqual(result["checksum"], "603086c9f970280c")
