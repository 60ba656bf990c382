"""The commands as a user meets them."""

import os
import re
import resource
import signal
import subprocess
import time

from command_case import BUILD, CAROM, ROOT, CommandCase, read_csv

COMMANDS = [
    "run",
    "info",
    "generate",
    "solve",
    "collide",
    "simulate",
    "verify",
    "bench",
    "compare",
    "tune",
    "report",
    "serve",
]
STACK = {
    "stack/bodies.csv": "vy,mass,inertia\n0,inf,inf\n0,1,0.5\n-1,100,50\n",
    "stack/contacts.csv": "a,b,nx,ny,ra,rb\n1,0,0,1,1,0\n2,1,0,1,1,1\n",
}


class Usage(CommandCase):
    def test_every_option_in_the_help_is_in_the_man_page(self):
        manual = self.carom("--man").stdout.replace("\\-", "-")
        for command in COMMANDS:
            text = self.carom(command, "--help").stdout
            self.assertIn(f"Example:\n  carom {command}", text)
            for option in re.findall(r"--[a-z-]+", text):
                self.assertIn(option, manual)

    def test_the_help_is_wrapped_and_loses_no_word(self):
        lines = self.carom("solve", "--help").stdout.splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        manual = self.carom("--man").stdout.replace("\\-", "-").replace("\\&", "")
        ordering = re.search(r"(--ordering NAME)\n\.\n(.*)", manual)
        self.assertIn(" ".join(ordering.groups()), " ".join(" ".join(lines).split()))

    def test_mistakes_are_named(self):
        self.refused(["solv"], 'no command "solv"', "solve")
        self.refused(["solve"], "needs an input")
        self.refused(["solve", "pile:10", "--kernel", "avx"], 'no kernel "avx"', "runs scalar")
        self.refused(["solve", "pile:10", "--schedule", "color"], "colour, tiled")
        self.refused(["solve", "pile:10", "--threads", "0"], "--threads", "1 to 512")
        self.refused(["solve", "pile:10", "--restitution", "nan"], "--restitution", "0 to 1")
        self.refused(["solve", "pile:10", "--sweep", "3"], "--sweep", "--help")
        self.refused(["solve", "mound:10"], "mound:10", "pile")
        self.refused(["solve", "pile:ten"], '"ten" is not a count')
        self.refused(["solve", "pile:10,sed=2"], "sed=2")
        self.refused(["run", "pile:1k", "pile:5G"], "the limit is 100M")
        self.refused(["generate", "pile:10"], "-o")
        self.assertIn("missing", self.json("solve", "missing", status=2)["error"])

    def test_options_may_follow_the_input_whatever_the_environment_asks(self):
        compare = ["compare", CAROM, CAROM, "--input", "hex:99", "--sweeps", "3"]
        compare += ["--filter", "sweep/scalar/colour", "--threshold", "1000"]
        for variable in ["POSIXLY_CORRECT", "POSIX_ME_HARDER"]:
            env = {variable: "1"}
            self.assertEqual(self.json("solve", "hex:99", "--sweeps", "3", env=env)["sweeps"], 3)
            self.assertIn("/sweeps:3", self.json(*compare, env=env)["cases"][0]["name"])

    def test_info_says_why_a_kernel_cannot_run(self):
        kernels = {kernel["name"]: kernel for kernel in self.json("info")["kernels"]}
        self.assertTrue(kernels["scalar"]["available"])
        absent = [kernels[name] for name in ("neon", "sse2") if not kernels[name]["available"]]
        self.assertEqual(len(absent), 1)
        self.assertIn("only for", absent[0]["reason"])


class Solving(CommandCase):
    def test_a_written_set_reads_back_with_the_same_bits(self):
        for name in [
            "hex",
            "pile",
            "bricks",
            "chain",
            "islands",
            "drum",
            "heavy",
            "pairs",
            "pyramid",
            "heap",
        ]:
            made = self.json("generate", f"{name}:700,shuffle=1", "-o", name)
            self.assertEqual(
                self.json("generate", name, "-o", "again")["checksum"], made["checksum"]
            )
            flags = ["--pairs"] if name == "pairs" else []
            self.assertEqual(
                self.json("solve", name, *flags), self.json("solve", f"{name}:700,shuffle=1")
            )

    def test_solved_tables_match_a_vector(self):
        vector = ROOT / "tests/data/vectors/packing-step"
        for kernel in ["scalar", "reference"]:
            self.assertEqual(
                self.json("solve", vector, "--kernel", kernel, "-o", "out/deep")["kernel"], kernel
            )
            for table, columns in [("bodies", ["vx", "vy", "omega"]), ("contacts", ["jn", "jt"])]:
                found = read_csv(self.folder / f"out/deep/{table}.csv")
                for row, wanted in zip(
                    found, read_csv(vector / f"expected-{table}.csv"), strict=True
                ):
                    for column in columns:
                        self.assertAlmostEqual(float(row[column]), float(wanted[column]), 4)

    def test_a_sinking_stack_is_not_called_converged(self):
        for name, text in STACK.items():
            self.write(name, text)
        self.assertIn("not converged", self.carom("solve", "stack").stdout)
        solve = ["solve", "stack", "--tolerance", "1e-4", "--method", "gauss-seidel"]
        capped = self.json(*solve, "--sweeps", "8", status=1)
        self.assertFalse(capped["converged"])
        self.assertAlmostEqual(capped["residual"], 0.92348, 4)
        self.assertEqual(self.json(*solve)["sweeps"], 928)

    def test_a_rise_of_energy_is_warned_of(self):
        self.write("belt/bodies.csv", "vy,mass,inertia\n3,inf,inf\n0,1,1\n")
        self.write("belt/contacts.csv", "a,b,nx,ny,ra,rb\n1,0,0,1,1,0\n")
        self.assertIn("energy rose from 0 to 4.5", self.carom("solve", "belt").stderr)

    def test_verify_lists_what_it_skipped_and_fails_on_nothing(self):
        verification = self.json("verify", "drum:2k", "pairs:99", "hex:0", "--threads", "1,3")
        self.assertTrue(verification["passed"])
        self.assertEqual(len({result["checksum"] for result in verification["results"]}), 2)
        self.assertIn({"what": "hex:0", "reason": "has no contacts"}, verification["skipped"])
        self.assertIn("nothing was compared", self.carom("verify", "hex:0", status=1).stdout)

    def test_the_examples_reach_their_known_answers(self):
        pairs = subprocess.check_output([BUILD / "examples/pairs"], text=True)
        self.assertIn("vx 3.0 -> v (2.00, 2.00), omega -2.00", pairs)
        self.assertIn("vx 7.5 -> v (6.00, 2.00), omega -3.00", pairs)
        steps = subprocess.check_output([BUILD / "examples/engine"], text=True).splitlines()
        self.assertGreater(float(steps[0].split()[-1]), 10)
        self.assertLess(float(steps[-1].split()[-1]), 1e-3)


class Threads(CommandCase):
    def solve(self, *flags, **options):
        outcome = self.json("solve", "pile:50k", *flags, **options)
        self.assertEqual(
            outcome["checksum"], self.json("solve", "pile:50k", "--threads", "1")["checksum"]
        )
        return outcome

    def test_a_limited_team_is_recorded(self):
        limit = {"OMP_THREAD_LIMIT": "3"}
        for schedule in ["colour", "tiled"]:
            outcome = self.solve("--threads", "5", "--schedule", schedule, env=limit)
            self.assertEqual((outcome["threads"], outcome["schedule"]), (3, schedule))
        self.assertIn(
            "3 of 5 threads", self.carom("solve", "pile:1k", "--threads", "5", env=limit).stderr
        )

    def test_omp_num_threads_is_honoured(self):
        self.assertRegex(self.solve(env={"OMP_NUM_THREADS": "3"})["choice"], r"/threads:3\b")

    def test_omp_proc_bind_does_not_hide_cores(self):
        bound = {"OMP_PROC_BIND": "true"}
        self.assertEqual(self.json("info", env=bound)["topology"], self.json("info")["topology"])
        self.solve("--placement", "spread", env=bound)

    def test_one_usable_core_means_one_thread(self):
        one = {min(os.sched_getaffinity(0))}
        self.assertEqual(self.solve(preexec_fn=lambda: os.sched_setaffinity(0, one))["threads"], 1)
        self.solve(
            "--threads",
            "4",
            "--placement",
            "spread",
            preexec_fn=lambda: os.sched_setaffinity(0, one),
        )

    def test_a_placement_that_cannot_be_had_is_said(self):
        fake = {"HWLOC_SYNTHETIC": "core:2 pu:1(indexes=4000,4001)"}
        self.assertIn(
            "unpinned", self.carom("solve", "pile:1k", "--placement", "compact", env=fake).stderr
        )


class Writing(CommandCase):
    def contents(self):
        return {path.name: path.read_bytes() for path in (self.folder / "set").iterdir()}

    def test_a_full_disk_leaves_the_old_set(self):
        self.carom("generate", "pile:10", "-o", "set")
        before = self.contents()

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        done = self.carom("generate", "bricks:2k", "-o", "set", status=2, preexec_fn=limit)
        self.assertIn("contacts.csv: File too large", done.stderr)
        self.assertEqual(self.contents(), before)

    def test_an_interrupt_leaves_the_old_set(self):
        self.carom("generate", "pile:10", "-o", "set")
        before = self.contents()
        with subprocess.Popen([CAROM, "generate", "hex:2M", "-o", self.folder / "set"]) as process:
            while process.poll() is None and len(os.listdir(self.folder / "set")) < 4:
                time.sleep(0.01)
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(self.contents(), before)

    def test_a_bad_path_is_refused_before_the_timing(self):
        self.refused(["run", "-o", "nowhere/results.json"], "cannot write nowhere/results.json")
        self.refused(["generate", "hex:9", "-o", self.write("file", "x")], "it is a file")
