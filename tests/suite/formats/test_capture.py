"""What `carom_capture` writes, `carom solve` replays."""

import os
import resource
import signal
import struct
import subprocess

from command_case import BUILD, QUICK, CommandCase, is_sanitised, read_csv


class Capture(CommandCase):
    def engine(self, kind, folder="captured", status=0, env=None, **options):
        done = subprocess.run(
            [BUILD / "tests/suite/formats/capturing_engine", folder, kind],
            cwd=self.folder,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        sweeps, point, *bits = done.stdout.split()
        return {"sweeps": int(sweeps), "point": point, "bits": bits, "error": done.stderr}

    def replay(self, source="captured"):
        result = self.json("solve", source, "-o", "solved")
        tables = {"bodies": ("vx", "vy", "omega"), "contacts": ("jn", "jt")}
        return result["sweeps"], [
            struct.pack(">f", float(row[column]) + 0.0).hex()
            for table, columns in tables.items()
            for row in read_csv(self.folder / f"solved/{table}.csv")
            for column in columns
        ]

    def test_the_command_gives_the_engines_own_bits(self):
        for kind in ("round", "general", "mixed", "pairs", "empty"):
            ran = self.engine(kind)
            self.assertEqual(self.replay(), (ran["sweeps"], ran["bits"]), kind)
        self.assertEqual(len(os.listdir(self.folder / "captured")), 3)

    def test_a_step_is_replayed_verified_and_copied_with_its_bits(self):
        for kind in ("step", "default", "given"):
            with self.subTest(kind):
                self.check_step(self.engine(kind))

    def check_step(self, ran):
        world = 3 * (len(read_csv(self.folder / "captured/bodies.csv")) - 1)
        ran["bits"][world:world] = ["00000000"] * 3
        self.assertEqual(self.replay(), (3, ran["bits"]))
        for copy in ("copy", *["copy.h5"] * self.json("info")["hdf5"]):
            self.carom("generate", "captured", "-o", copy)
            self.assertEqual(self.replay(copy), (3, ran["bits"]))
        self.assertGreater(self.json("solve", "captured")["manifolds"], 50)
        self.assertTrue(self.json("verify", "captured", "--kernel", "scalar")["passed"])
        self.assertNotEqual(
            *(
                self.json("solve", "captured", *options)["checksum"]
                for options in ([], ["--hertz", "9"])
            )
        )
        self.refused(["solve", "captured", "--sweeps", "3"], "is a soft step")
        self.refused(["solve", "pile:9", "--substeps", "3"], "is not a soft step")

    def test_a_solved_step_has_its_totals_and_movements_once(self):
        self.engine("step")
        self.carom("solve", "captured", "-o", "solved")
        for _ in range(2):
            self.assertEqual(self.carom("solve", "solved", "-o", "solved").stderr, "")
        header = (self.folder / "solved/bodies.csv").read_text().splitlines()[0].split(",")
        self.assertEqual(header[-4:], ["kick_y", "step_dx", "step_dy", "step_turn"])
        rows = read_csv(self.folder / "solved/contacts.csv")
        self.assertGreater(*(sum(float(row[key]) for row in rows) for key in ("step_jn", "jn")))

    def test_outside_a_step_a_column_named_separation_is_the_users_own(self):
        self.write("own/bodies.csv", "vy,mass,inertia\n-1,1,1\n0,inf,inf\n")
        self.write("own/contacts.csv", "a,b,nx,ny,ra,rb,separation\n0,1,0,1,1,0,wide\n")
        self.carom("solve", "own", "-o", "solved")
        (row,) = read_csv(self.folder / "solved/contacts.csv")
        self.assertEqual((row["jn"], row["separation"]), ("1", "wide"))

    def test_a_capture_replaces_no_file_of_the_users(self):
        for name in ("settings", "bodies", "contacts"):
            own = self.write(f"{name}/{name}.csv", "name,value\nmine,1\n")
            self.assertIn(f"its {name}.csv is not", self.engine("round", name, status=1)["error"])
            self.assertEqual(os.listdir(self.folder / name), [f"{name}.csv"])
            self.assertIn("mine", (self.folder / own).read_text())

    def test_so_it_does_from_a_german_engine(self):
        ran = self.engine("round", env=self.german())
        self.assertEqual((ran["point"], ran["bits"]), (",", self.replay()[1]))

    def test_an_inexact_kernel_is_asked_for_again(self):
        kernels = self.json("info")["kernels"]
        inexact = [each["name"] for each in kernels if each["available"] and not each["exact"]]
        if not inexact:
            self.skipTest("no inexact kernel runs here")
        exact = self.engine("round")
        ran = self.engine("round", env={"CAROM_KERNEL": inexact[0]})
        self.assertTrue(ran["bits"] != exact["bits"] or is_sanitised())  # -O1 does not fuse
        for copy in ("copy", *["copy.h5"] * self.json("info")["hdf5"]):
            self.carom("generate", "captured", "-o", copy)
            self.assertEqual(self.replay(copy)[1], ran["bits"])

    def test_options_outrank_the_settings_and_timing_takes_the_sweeps_that_they_come_to(self):
        sweeps = self.engine("round")["sweeps"]
        self.assertTrue(sweeps % 3 == 0 and 3 < sweeps < 500, sweeps)
        self.assertEqual(self.json("solve", "captured", "--tolerance", "0")["sweeps"], 500)
        self.assertEqual(self.json("solve", "captured", "--sweeps", "2", status=1)["sweeps"], 2)
        self.assertEqual(
            self.json("tune", "captured", "--budget", "0")["sets"][0]["sweeps"], sweeps
        )
        timed = self.json(
            "bench", "captured", "--filter", "solve/scalar/col", "--no-limits", *QUICK
        )
        self.assertIn(f"/sweeps:{sweeps}/bounce_below:-0.1", timed["benchmarks"][0]["name"])

    def test_another_set_in_the_same_folder_does_not_inherit_the_settings(self):
        self.engine("round")
        self.carom("generate", "hex:99", "-o", "captured")
        self.assertEqual(self.json("solve", "captured")["sweeps"], 8)

    def test_a_bad_value_is_captured_for_the_command_to_point_at(self):
        self.assertIn("row 7: friction is -1", self.engine("bad", status=1)["error"])
        self.refused(["solve", "captured"], "contacts.csv:9: friction is -1")

    def test_bad_settings_are_refused(self):
        self.engine("round")
        for text, words in [
            ("sweeps\n1.5\n", "settings.csv:2: sweeps is 1.5"),
            ("sweeps\n1\n2\n", "exactly one row"),
            ("sweeps,kernel\n1,retired\n", 'no kernel "retired"'),
        ]:
            self.write("captured/settings.csv", text)
            self.refused(["solve", "captured"], words)

    def test_a_failure_leaves_the_earlier_capture_as_it_was(self):
        def small_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

        ran = self.engine("round")
        for folder in ("captured", "fresh"):
            failed = self.engine("general", folder, status=1, preexec_fn=small_disk)
            self.assertIn(f"cannot write {folder}: File too large", failed["error"])
        self.assertIn("No such file", self.engine("round", "no/such", status=1)["error"])
        self.assertEqual(os.listdir(self.folder), ["captured"])
        self.assertEqual(len(os.listdir(self.folder / "captured")), 3)
        self.assertEqual(self.replay()[1], ran["bits"])
