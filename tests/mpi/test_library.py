"""libcarom-mpi and its example, under the launcher."""

import os
import subprocess
import unittest

from command_case import BUILD, need


def launch(ranks, program):
    need(os.environ.get("CAROM_MPIEXEC"), "MPI")
    line = [os.environ["CAROM_MPIEXEC"], "-n", str(ranks), BUILD / program]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Library(unittest.TestCase):
    def test_the_example_prints_one_line_on_any_number_of_ranks(self):
        alone = launch(1, "examples/slabs")
        self.assertRegex(alone, r"\Aconverged after \d+ sweeps, .* checksum \w{16}\n\Z")
        for ranks in (2, 3, 4, 7):
            self.assertEqual(launch(ranks, "examples/slabs"), alone, ranks)

    def test_a_solver_lives_beside_the_callers_own_use_of_mpi(self):
        self.assertEqual(launch(4, "tests/mpi/test_library"), "passed\n" * 4)
