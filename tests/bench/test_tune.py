"""`carom tune`, and the profile that it writes. Who wins is the machine's business."""

import fcntl
import os
import subprocess
import unittest

from command_case import CAROM, ROOT, CommandCase

SHORT = ("--budget", "0")


class Tune(CommandCase):
    def rows(self, name="carom.profile"):
        lines = (self.folder / name).read_text().splitlines()
        return [line for line in lines if line.startswith("work=")]

    def test_the_library_then_runs_the_winner_and_gives_the_same_bits(self):
        tuned = self.json("tune", "pile:3k", "pairs:500", "--reuse", "4", *SHORT)
        self.assertEqual((tuned["reuse"], len(self.rows())), (4, 2))
        for name, choice in zip(("pile:3k", "pairs:500"), tuned["sets"], strict=True):
            solved = self.json("solve", name, env={"CAROM_PROFILE": "carom.profile"})
            self.assertTrue(solved["choice"].startswith(choice["variant"] + " for"), solved)
            self.assertIn("kernel from the profile", solved["choice"])
            self.assertEqual(solved["checksum"], self.json("solve", name)["checksum"])
            self.assertIn(f'carom_set_kernel(solver, "{choice["kernel"]}");', choice["c"])
            self.assertGreater(choice["raced"], 2)
            self.assertIsNotNone(choice["over_runner_up"])

    def test_a_row_steers_only_sets_of_the_dimensions_that_it_was_tuned_in(self):
        def choice(name):
            return self.json("solve", name, "--profile", "carom.profile")["choice"]

        self.carom("tune", "spheres:300", "spheres:300,state=pairs", "--kernel", "scalar", *SHORT)
        for name in ["hex:300", "pairs:300"]:
            self.assertRegex(choice(name), "kernel by default.* has no row .* in 2D")
        self.carom("tune", "hex:300", "pairs:300", "--kernel", "autovec", *SHORT)
        for name, kernel in [
            ("spheres:300", "scalar"),
            ("boxes:300,state=pairs", "scalar"),
            ("hex:300", "autovec"),
            ("pairs:300", "autovec"),
        ]:
            self.assertRegex(choice(name), f"^{kernel}/.*kernel from the profile")
        key = self.json("info")["profile_key"]
        for row, dimensions in zip(self.rows(), (3, 3, 2, 2), strict=True):
            ending = f" dimensions={dimensions} cores={key['cores']} processor={key['processor']}"
            self.assertTrue(row.endswith(ending), row)

    def test_the_lists_bound_the_race_even_where_the_default_is_faster(self):
        lists = ["--kernel", "scalar", "--schedule", "tiled", "--tile", "64", "--threads", "1"]
        text = self.carom("tune", "hex:3k", *lists, *SHORT).stdout
        self.assertIn("hex/3k: scalar/tiled/threads:1/tile:64", text)
        self.assertIn("as fast as the default", text)
        self.assertIn("    carom_set_tile(solver, 64);\n", text)

    def test_tuning_again_replaces_its_own_row_and_keeps_every_other_line(self):
        kept = (ROOT / "tests/data/files/version1.profile").read_text()
        self.write("fleet", kept)
        for kernel in ("scalar", "autovec"):
            self.carom("tune", "hex:300", "--kernel", kernel, "-o", "fleet", *SHORT)
        self.assertTrue((self.folder / "fleet").read_text().startswith(kept))
        self.assertEqual(len(self.rows("fleet")), kept.count("work=") + 1)
        self.assertEqual(self.json("solve", "hex:300", "--profile", "fleet")["kernel"], "autovec")

    def test_many_at_once_on_one_profile_keep_every_row(self):
        """Each reads its set from a pipe, so that all go on together."""
        (self.folder / "link").symlink_to("fleet")
        for sizes in (range(2, 10), range(10, 18)):  # the file is new, and then it exists
            tunes = {}
            for size in sizes:
                line = [CAROM, "tune", "/dev/stdin", "--kernel", "scalar", "--threads", "1", *SHORT]
                line += ["-o", ["fleet", "link"][size % 2]]
                options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
                tunes[size] = subprocess.Popen(line, cwd=self.folder, **options)
            for size, tune in tunes.items():
                with tune.stdin as table:
                    table.write("x,y,radius\n" + "".join(f"{k},0,0.6\n" for k in range(size + 1)))
            self.assertEqual([tune.wait() for tune in tunes.values()], [0] * len(sizes))
        found = [row.split()[1] for row in self.rows("fleet")]
        self.assertCountEqual(found, [f"contacts={size}" for size in range(2, 18)])
        self.assertCountEqual(os.listdir(self.folder), ["fleet", "link"])

    def test_one_that_waited_for_another_adds_to_the_file_that_the_other_wrote(self):
        kept = (ROOT / "tests/data/files/version1.profile").read_text()
        line = [CAROM, "tune", "hex:300", "--kernel", "scalar", *SHORT, "-o", "fleet"]
        with open(self.folder / self.write("fleet", ""), "r+") as other:
            fcntl.flock(other, fcntl.LOCK_EX)
            tune = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.PIPE, text=True)
            self.addCleanup(tune.stdout.close)
            next(said for said in tune.stdout if "carom_set_threads" in said)  # it has a winner
            with self.assertRaises(subprocess.TimeoutExpired):
                tune.wait(0.3)
            (self.folder / self.write("next", kept)).rename(self.folder / "fleet")
        self.assertEqual(tune.wait(), 0)
        self.assertTrue((self.folder / "fleet").read_text().startswith(kept))
        self.assertEqual(len(self.rows("fleet")), kept.count("work=") + 1)

    def test_a_file_that_is_not_a_profile_is_left_alone(self):
        self.refused(["tune", "hex:300", "-o", self.write("notes", "mine\n")], "notes:1", "not a")
        self.assertEqual((self.folder / "notes").read_text(), "mine\n")
        self.refused(["solve", "hex:300", "--profile", "notes"], "notes:1")
        done = self.carom("solve", "hex:300", env={"CAROM_PROFILE": "notes", "CAROM_KERNEL": "z"})
        self.assertIn("the profile is ignored: notes:1", done.stderr)
        self.assertIn('CAROM_KERNEL is ignored: no kernel "z"', done.stderr)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "this takes two cores")
    def test_omp_num_threads_caps_a_profile_and_other_cores_do_not_use_it(self):
        if self.json("info")["topology"]["default_threads"] < 2:
            self.skipTest("this takes two cores")
        self.carom("tune", "hex:300", "--kernel", "scalar", "--threads", "2", *SHORT)
        solve = ["solve", "hex:300", "--profile", "carom.profile"]
        self.assertIn("/threads:2", self.json(*solve)["choice"])
        capped = self.json(*solve, env={"OMP_NUM_THREADS": "1"})
        self.assertEqual((capped["kernel"], capped["threads"]), ("scalar", 1))
        one_core = {min(os.sched_getaffinity(0))}
        alone = self.json(*solve, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
        self.assertIn("no row for this processor with cores=1", alone["choice"])

    def test_the_default_is_that_of_a_quiet_machine_however_its_threads_stall(self):
        one_core = {min(os.sched_getaffinity(0))}
        crowded = {"preexec_fn": lambda: os.sched_setaffinity(0, one_core)}
        lists = ["--kernel", "scalar", "--schedule", "colour", "--threads", "1", *SHORT]
        tuned = self.json(
            "tune", "hex:20k", "hex:21k", *lists, env={"OMP_NUM_THREADS": "2"}, **crowded
        )
        for choice in tuned["sets"]:
            self.assertTrue(choice["default"].endswith("/tiled/threads:2"), choice)

    def test_a_profile_cannot_mislabel_a_timing(self):
        self.carom("tune", "hex:3k", "--schedule", "tiled", "--tile", "64", *SHORT)
        named = ["--kernel", "scalar", "--schedule", "tiled", "--threads", "1"]
        solved = self.json("solve", "hex:3k", *named, env={"CAROM_PROFILE": "carom.profile"})
        self.assertTrue(solved["choice"].startswith("scalar/tiled/threads:1 for"))
