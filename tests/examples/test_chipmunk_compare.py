"""The program that compares the drop-in step with Chipmunk's own."""

import csv
import subprocess
import unittest

from command_case import BUILD


def compare(*words):
    program = BUILD / "examples/chipmunk/chipmunk_compare"
    return subprocess.run([program, *words], capture_output=True, text=True, check=False)


class Compare(unittest.TestCase):
    def test_the_csv_has_both_steps_of_each_scene_and_nothing_else(self):
        done = compare("--bodies", "10", "--csv")
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = list(csv.DictReader(done.stdout.splitlines()))
        self.assertEqual(
            [(row["scene"], row["bodies"], row["step"]) for row in rows],
            [
                (scene, "10", step)
                for scene in ("pyramid", "tumbler", "chain")
                for step in ("cpSpaceStep", "carom_space_step")
            ],
        )
        for row in rows:
            for name in ("ms_per_step", "speedup", "mean_overlap", "deepest_overlap"):
                self.assertGreater(float(row[name]), 0)
            self.assertEqual(row["sinking"] != "", row["scene"] == "pyramid")
            self.assertEqual(row["jitter"] != "", row["scene"] != "tumbler")
            self.assertEqual(row["joint_gap"] != "", row["scene"] == "chain")

    def test_the_table_is_aligned(self):
        lines = compare("--bodies", "10").stdout.split("\n\n")[0].splitlines()
        self.assertEqual([len(line) for line in lines], [len(lines[0])] * 7)

    def test_bad_options_are_refused(self):
        for words in ("--bodies 9", "--bodies 10x", "--threads 0", "--bodies", "--fast", "100"):
            done = compare(*words.split())
            self.assertEqual((done.returncode, done.stdout), (2, ""), words)
            self.assertIn("chipmunk_compare", done.stderr)
