"""The command under mpiexec, against one process under the ordering hashed."""

import json
import os
import signal
import subprocess
import time

from command_case import CAROM, ROOT, CommandCase, need

MPIEXEC = os.environ.get("CAROM_MPIEXEC")
# Each rank notes its own status, which mpiexec would not show.
NOTING = ("sh", "-c", '"$@"; echo $? >> statuses', "sh")
HASHED = ("--ordering", "hashed")
AT_REST = ("hex:300,state=rest", "--relative-tolerance", "1e-4")
ONE = ("--kernel", "scalar", "--threads", "1", "--schedule", "colour")
OF_RANK_0 = ("ranks", "kernel", "choice", "schedule", "threads")
WEDGED = {
    "bodies": "id,mass,inertia,vx\nfar,1,1,0\nfloor,inf,inf,0\ndisc,1,0.5,1\nwall,inf,inf,0\n",
    "contacts": "a,b,nx,ny,ra,rb,friction,restitution\nfar,floor,0,1,1,0,0,0\n"
    "disc,wall,0,1,1,0,0.5,0.5\ndisc,wall,0.8,-0.6,1,0,0.5,0.5\ndisc,wall,-0.8,-0.6,1,0,0.5,0.5\n",
}


def files_in(path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file.read_bytes() for file in files]


class Launchers(CommandCase):
    """These need no MPI."""

    def test_a_batch_script_a_farm_an_interactive_step_and_a_process_told_so_run_alone(self):
        due = self.json("solve", "pile:50")
        self.assertEqual((due["ranks"], due["ordering"]), (1, "greedy"))
        for env in [
            {"SLURM_PROCID": "0", "SLURM_NTASKS": "8"},
            {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "8"},
            {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "PMI_SIZE": "1", "PMI_RANK": "0"},
            {"OMPI_COMM_WORLD_SIZE": "4", "OMPI_COMM_WORLD_RANK": "1", "CAROM_NO_MPI": "1"},
        ]:
            done = self.carom("solve", "pile:50", "--json", env=env)
            self.assertEqual((json.loads(done.stdout), done.stderr), (due, ""))

    def test_the_command_does_not_link_mpi(self):
        linked = subprocess.run(["ldd", CAROM], capture_output=True, text=True, check=True).stdout
        self.assertIn("libc.", linked)
        self.assertNotIn("libmpi", linked)

    def test_without_mpi_each_process_runs_alone_and_the_first_says_so(self):
        if self.json("info")["mpi"]:
            self.skipTest("this build has MPI")
        due = self.carom("solve", "pile:50").stdout
        for rank in range(2):
            env = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": str(rank)}
            done = self.carom("solve", "pile:50", env=env)
            self.assertEqual((done.stdout, done.stderr.count("has no MPI")), (due, 1 - rank))
            self.assertEqual(self.carom("info", env=env).stderr, "")


class OnRanks(CommandCase):
    def setUp(self):
        need(MPIEXEC, "MPI")
        super().setUp()

    def launch(self, ranks, *arguments, status=0, others=()):
        """`others` are the words of one more rank."""
        more = [":", "-n", 1, *NOTING, CAROM, *others] if others else []
        prefix = [MPIEXEC, "-n", str(ranks), *NOTING]
        done = self.carom(*arguments, *more, prefix=prefix, env={"OMP_WAIT_POLICY": "passive"})
        statuses = self.folder / "statuses"
        due = [str(status)] * (ranks + bool(others))
        self.assertEqual(statuses.read_text().split(), due, done.stdout + done.stderr)
        statuses.unlink()
        return done

    def solve(self, ranks, *arguments, status=0, output=None):
        """Holds all that ranks print and write to what one process does."""
        solve = ["solve", *arguments, "--json"]
        outputs = [["-o", f"{side}-{output}"] if output else [] for side in ("one", "all")]
        alone = self.carom(*solve, *HASHED, *outputs[0], status=status)
        together = self.launch(ranks, *solve, *outputs[1], status=status)
        due, found = json.loads(alone.stdout), json.loads(together.stdout)
        self.assertEqual(found, due | {key: found[key] for key in OF_RANK_0})
        self.assertEqual(found["ranks"], ranks)
        self.assertEqual(together.stderr, alone.stderr)
        if output:
            self.assertEqual(*(files_in(self.folder / path) for _, path in outputs))
        return found, together.stderr

    def refused_once(self, arguments, *words, **options):
        done = self.launch(2, *arguments, status=2, **options)
        self.assertEqual((done.stdout, done.stderr.count("carom:")), ("", 1), done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)

    def write_set(self, tables):
        for name, text in tables.items():
            self.write(f"set/{name}.csv", text)
        return "set"

    def test_any_count_of_ranks_gives_one_checksum(self):
        found = [self.solve(ranks, "pile:5k")[0]["checksum"] for ranks in (1, 2, 3, 4, 7)]
        self.assertEqual(len(set(found)), 1)

    def test_the_text_gains_only_the_ranks(self):
        def lines(done):
            return [line for line in done.stdout.splitlines() if not line.startswith("choice")]

        due = lines(self.carom("solve", "drum:2k", *ONE, *HASHED))
        found = lines(self.launch(3, "solve", "drum:2k", *ONE))
        self.assertEqual(found, [*due[:3], "ranks     3", *due[3:]])

    def test_steps_3d_and_double_precision_are_those_of_one_process(self):
        self.solve(3, "heap:1k", "--threads", "2", output="step")
        self.solve(4, "spheres:2k", "--precision", "double")
        self.solve(2, "boxes:600,state=step,varied=2")

    def test_each_method_reaches_a_tolerance_as_in_one_process(self):
        for method in ["gauss-seidel", "momentum"]:
            self.assertTrue(self.solve(3, *AT_REST, "--method", method)[0]["converged"])

    def test_an_answer_with_no_tolerance_is_judged_across_ranks(self):
        self.assertTrue(self.solve(3, "hex:60,state=rest", "--sweeps", "400")[0]["converged"])

    def test_warnings_advice_and_a_diagnosis_are_those_of_one_process(self):
        self.assertIn("Try", self.solve(3, *AT_REST, "--sweeps", "16", status=1)[1])
        found, message = self.solve(2, self.write_set(WEDGED), "--tolerance", "1e-5", status=1)
        self.assertIn(f"contacts.csv:{found['growing_contact'] + 2}: the impulse between", message)
        self.assertIn("energy rose", self.solve(2, "pile:300,varied=1", "--rest")[1])

    def test_a_time_limit_stops_all_at_a_sweep_that_one_process_can_repeat(self):
        solve = ["solve", "pile:2k", "--tolerance", "1e-30", "--json"]
        found = json.loads(self.launch(2, *solve, "--time-limit", "1e-3", status=1).stdout)
        self.assertTrue(found["timed_out"])
        again = self.carom(*solve, *HASHED, "--sweeps", found["sweeps"], status=1)
        self.assertEqual(json.loads(again.stdout)["checksum"], found["checksum"])

    def test_forces_are_those_of_one_process(self):
        forces = ["pile:200", "--rest", "--gravity", "9.81", "--compliance", "auto"]
        self.assertGreater(self.solve(3, *forces, output="out")[0]["forces"]["loaded_contacts"], 0)

    def test_tables_are_read_and_written(self):
        self.carom("generate", "bricks:500,varied=2", "-o", "set")
        self.solve(3, "set", output="out")

    def test_hdf5_is_read_and_written(self):
        need(self.json("info")["hdf5"], "HDF5")
        self.carom("generate", "spheres:1k", "-o", "set.h5")
        self.solve(3, "set.h5", output="out.h5")
        numbered = dict(WEDGED)
        for name, number in [("far", "40"), ("floor", "30"), ("disc", "20"), ("wall", "10")]:
            numbered = {table: text.replace(name, number) for table, text in numbered.items()}
        self.carom("solve", self.write_set(numbered), "--sweeps", "0", "-o", "wedged.h5")
        message = self.solve(2, "wedged.h5", "--tolerance", "1e-5", status=1)[1]
        self.assertIn('bodies "20" and "10"', message)

    def test_a_capture_keeps_its_ordering_unless_hashed_is_named(self):
        capture = ROOT / "tests/data/files/greedy-step"
        self.refused_once(["solve", capture], "ordering greedy", "give --ordering hashed")
        self.solve(2, capture, *HASHED)

    def test_what_ranks_cannot_do_is_refused_once_and_by_name(self):
        self.refused_once(["solve", "pile:50", "--ordering", "greedy"], "must be hashed")
        self.refused_once(["solve", "pile:50", "--kernel", "reference"], "--kernel reference")
        self.refused_once(["solve", "pairs:50"], "pairs")
        self.refused_once(["verify", "pile:50,local=1"], "local problem")
        self.refused_once(["verify", "--by", "answer"], "--by answer")

    def test_bad_input_is_told_once_with_its_place_and_nothing_is_written(self):
        self.refused_once(["solve", "pile:50", "-o", "/dev/null/out"], "cannot write")
        twice = WEDGED | {"contacts": WEDGED["contacts"] + "far,floor,0,1,1,0,0,0\n"}
        solve = ["solve", self.write_set(twice), "-o", "out"]
        self.refused_once(solve, "contacts.csv:6: ", "as set/contacts.csv:2 on", "once (on rank ")
        self.assertEqual(os.listdir(self.folder), ["set"])

    def test_a_launcher_of_another_mpi_is_refused(self):
        # A true job of one, in which the launcher seems to have promised more.
        lie = ["env", "OMPI_COMM_WORLD_SIZE=2", "OMPI_COMM_WORLD_RANK=0"]
        found = self.json("solve", "pile:50", prefix=[MPIEXEC, "-n", "1", *NOTING, *lie])
        self.assertEqual((self.folder / "statuses").read_text(), "2\n")
        self.assertIn("another MPI", found["error"])

    def test_command_lines_that_differ_are_refused(self):
        others = ["solve", "pile:51"]
        self.refused_once(["solve", "pile:50"], "rank 2 has another command line", others=others)

    def test_help_and_other_commands_come_from_one_rank(self):
        for words in [["solve", "--help"], ["generate", "pile:50", "-o", "set", "--json"]]:
            self.assertEqual(self.launch(3, *words).stdout, self.carom(*words).stdout)
        self.refused_once(["simulate", "absent"], "absent")

    def test_a_child_is_not_a_rank(self):
        child = self.write("child", f'#!/bin/sh\n"{CAROM}" solve pile:50 --json > seen\n')
        (self.folder / child).chmod(0o755)
        self.launch(2, "compare", "./child", "./child", status=2)
        seen = json.loads((self.folder / "seen").read_text())
        self.assertEqual((seen["ranks"], seen["ordering"]), (1, "greedy"))

    def test_an_interrupt_that_reaches_the_writer_last_leaves_nothing(self):
        noting = ["sh", "-c", 'echo $$ > pid$OMPI_COMM_WORLD_RANK$PMI_RANK; exec "$@"', "sh"]
        words = [MPIEXEC, "-n", "2", *noting, CAROM, "solve", "hex:300k", *ONE, "-o", "out"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(words, cwd=self.folder, **quiet) as job:
            while not list(self.folder.glob("out/*.part-*")):
                self.assertIsNone(job.poll())
                time.sleep(0.001)
            writer, other = (int((self.folder / f"pid{k}").read_text()) for k in range(2))
            os.kill(writer, signal.SIGSTOP)
            is_late = (self.folder / "out/bodies.csv").exists()
            os.kill(other, signal.SIGTERM)
            time.sleep(0.1)
            os.kill(writer, signal.SIGTERM)
            os.kill(writer, signal.SIGCONT)
        if is_late:
            self.skipTest("the set was written before the signal")
        self.assertEqual(sorted(os.listdir(self.folder)), ["pid0", "pid1"])

    def test_verify_takes_each_variant_in_each_partition(self):
        verify = ["verify", "drum:600", "heap:300", "--kernel", "scalar", "--threads", "1"]
        found = json.loads(self.launch(3, *verify, "--json").stdout)
        self.assertEqual((found["passed"], found["ranks"], found["compared"]), (True, 3, 20))
        self.assertEqual(len({row["partition"] for row in found["results"]}), 5)
        due = self.json(*verify, *HASHED)
        self.assertEqual(*({row["checksum"] for row in r["results"]} for r in (found, due)))

    def test_verify_passes_on_the_usual_sets(self):
        printed = self.launch(2, "verify", *ONE).stdout
        self.assertRegex(printed, r"All \d{3} comparisons pass")
        self.assertIn("Skipped: pairs:20001 is not a network", printed)
