"""carom simulate: its files, and what it refuses."""

import os
import resource
import signal
import subprocess
import time

from command_case import CAROM
from scene_case import SceneCase, output

BALL = "x,y,radius,length,mass\n0,0,0,10,inf\n0,2,1,0,1\n"
# The plank has more contacts than there are colours.
TRAY = "x,y,radius,length,mass\n0,0,0,99,inf\n0,0.5,0.5,60,50\n" + "".join(
    f"{k - 25},{1.4 + k % 7 / 100},0.4,0,1\n" for k in range(50)
)


class Simulate(SceneCase):
    def test_a_mixed_step_verifies_and_reads_back_with_no_warning(self):
        self.carom("verify", "mixed:700", "mixed:301,shuffle=1,varied=1")
        self.carom("generate", "mixed:700", "-o", "mixed")
        self.assertEqual(self.carom("solve", "mixed").stderr, "")
        self.assertEqual(*(self.json("solve", each)["checksum"] for each in ("mixed", "mixed:700")))

    def test_discs_whose_contacts_mix_radii_and_arms_are_stepped(self):
        self.write("row/bodies.csv", "x,y,radius,vx,mass\n0,0,0.5,1,1\n1,0,0.5,0,1\n2,0,0.5,0,1\n")
        self.write(
            "row/contacts.csv",
            "a,b,nx,ny,ra,rb,rax,ray,rbx,rby\n1,0,1,0,0.5,0.5,,,,\n2,1,1,0,0,0,-0.5,0,0.5,0\n",
        )
        self.assertEqual(
            self.json("simulate", "row", "--steps", "5")["checksum"], "5227a1c418c0210f"
        )
        for recipe in ("pile:200", "spheres:200"):
            runs = [
                self.json("simulate", recipe + more, "--steps", "5") for more in ("", ",arms=1")
            ]
            self.assertEqual(*runs)

    def test_a_run_that_is_stopped_and_resumed_ends_on_the_same_bits(self):
        whole = self.json("simulate", "pile:500", "--steps", "40", "--threads", "2")
        self.json("simulate", "pile:500", "--steps", "25", "--kernel", "scalar", "-o", "half")
        resumed = self.carom("simulate", "half", "--steps", "15")
        self.assertIn(whole["checksum"], resumed.stdout)
        self.assertEqual(resumed.stderr, "")

    def test_a_run_in_double_precision_resumes_in_it_on_the_same_bits(self):
        for recipe, *scheme in [
            ["pile:200"],
            ["heap:200", "--scheme=soft", "--rolling-resistance=0.02"],
            ["pyramid:100", "--scheme=soft"],
        ]:
            with self.subTest(recipe):
                start = ["simulate", recipe, *scheme, "--precision=double"]
                whole = self.json(*start, "--steps=20")
                self.assertEqual(self.carom(*start, "--steps=12", "-o", "half").stderr, "")
                resumed = self.json("simulate", "half", *scheme, "--steps=8")
                self.assertEqual(resumed["checksum"], whole["checksum"])
                single = self.json("simulate", recipe, *scheme, "--steps=20")
                self.assertNotEqual(single["checksum"], whole["checksum"])
                self.assert_near([single["energy_after"] / whole["energy_after"]], [1], 1e-3)

    def test_double_precision_keeps_the_energy_of_a_bouncing_ball_to_its_rounding(self):
        options = ["--restitution=1", "--dt=0.01", "--precision=double"]
        run = self.json("simulate", self.write("ball.csv", BALL), *options)
        self.assertGreater(run["impacts"], 5)
        self.assert_near([run["energy_after"]], [run["energy_before"]], 1e-11)

    def test_the_method_is_gauss_seidel_unless_another_is_named(self):
        run = ["simulate", "hex:200", "--restitution=0", "--steps=2", "--tolerance=1e-3"]
        usual, named, other = (
            self.json(*run, "--sweeps=9999", *method)["checksum"]
            for method in [[], ["--method=gauss-seidel"], ["--method=momentum"]]
        )
        self.assertEqual(usual, named)
        self.assertNotEqual(usual, other)
        self.refused([*run, "--method=sor"], "--method", "momentum")
        self.refused(["simulate", "heap:9", "--scheme=soft", "--method=momentum"], "rigid")

    def test_solving_the_last_state_is_the_next_step_if_that_makes_no_new_contact(self):
        self.carom("simulate", "pile:300", "--steps", "5", "-o", "five")
        self.carom("simulate", "five", "--steps", "1", "--sweeps", "8", "-o", "six")
        self.carom("solve", "five", "-o", "solved")
        stepped, solved = (
            [row["vy"] for row in output.read_numbers(self.folder / name / "bodies.csv")]
            for name in ("six", "solved")
        )
        self.assertEqual(stepped, solved)

    def test_a_run_whose_steps_are_taken_in_parts_resumes_on_the_same_bits(self):
        flags = ["--dt", "1/60", "--restitution", "1", "--friction", "0", "--steps"]
        self.carom("generate", "pile:60", "--shake", "60", *flags[2:6], "-o", "start")
        whole = self.json("simulate", "start", *flags, "6")
        self.json("simulate", "start", *flags, "2", "-o", "half")
        self.assertEqual(self.json("simulate", "half", *flags, "4")["checksum"], whole["checksum"])

    def test_a_soft_run_resumes_on_the_same_bits(self):
        for name, flags in [
            ("heap:300", "--shake 2 --rolling-resistance 0.02 --restitution 0.5 --substeps 3"),
            ("pile:300", "--dt 1/50 --hertz 20 --bounce-speed 0.1"),
            ("pyramid:300", "--shake 2"),
            ("tumbler:200", "--hertz 60 --substeps 8"),
            (self.write("tray.csv", TRAY), "--dt 1/60 --friction 0.5 --shake 0.2"),
        ]:
            start = ["simulate", name, "--scheme", "soft", *flags.split(), "--steps"]
            whole = self.json(*start, "30")
            self.json(*start, "12", "-o", name[:4])
            resumed = self.carom("simulate", name[:4], "--scheme", "soft", "--steps", "18")
            self.assertIn(whole["checksum"], resumed.stdout, name)
            self.assertEqual(resumed.stderr, "")

    def test_solving_the_last_soft_state_is_the_next_step(self):
        soft = ["--scheme", "soft", "--steps"]
        self.carom("simulate", "tumbler:200", *soft, "40", "-o", "last")
        self.carom("simulate", "last", *soft, "1", "-o", "next")
        self.carom("solve", "last", "-o", "solved")
        stepped, solved = (
            [row["omega"] for row in output.read_numbers(self.folder / name / "bodies.csv")]
            for name in ("next", "solved")
        )
        self.assertEqual(stepped, solved)

    def test_a_soft_body_keeps_its_damping_its_cap_and_its_locks(self):
        header = "x,y,radius,vx,linear_damping,max_speed,locks\n"
        self.write("free.csv", header + "0,0,1,0,5,0,0\n9,0,1,0,0,3,0\n19,0,1,1,0,0,2\n")
        flags = "--scheme soft --gravity 10 --dt 1/60 --steps 120"
        self.carom("simulate", "free.csv", *flags.split(), "-o", "half")
        self.carom("simulate", "half", *flags.split(), "-o", "end")
        bodies = output.read_numbers(self.folder / "end/bodies.csv")
        terminal = 10 * (1 / 5 + 1 / 240)  # a sub-step damps first, and then kicks
        self.assert_near([body["vy"] for body in bodies], [-terminal, -3, 0], 1e-4)
        self.refused(["simulate", "end"], "damping", "--scheme soft")

    def test_the_soft_scheme_ignores_an_ordering_and_says_so(self):
        flags = ["simulate", "pyramid:100", "--scheme", "soft", "--steps", "6"]
        named = self.carom(*flags, "--ordering", "greedy")
        self.assertEqual(named.stdout, self.carom(*flags).stdout)
        self.assertIn("--ordering is ignored", named.stderr)

    def test_a_generated_step_brings_its_time_and_gravity_to_either_scheme(self):
        for scheme in ["rigid", "soft"]:
            flags = ["simulate", "heap:200", "--scheme", scheme, "--steps", "6"]
            given = self.json(*flags, "--dt", "1/60", "--gravity", "10")
            self.assertIn(given["checksum"], self.carom(*flags).stdout)
            self.assertNotIn(given["checksum"], self.carom(*flags, "--gravity", "9").stdout)

    def test_a_new_dt_keeps_the_gravity_of_a_step_and_a_gap_swells_no_soft_body(self):
        flags = ["simulate", "heap:200", "--scheme", "soft", "--steps", "6", "--dt", "1/200"]
        plain, gapped = self.carom(*flags), self.carom(*flags, "--gap", "0.1")
        self.assertEqual((plain.stderr, plain.stdout), ("", gapped.stdout))
        self.assertIn("--gap is ignored", gapped.stderr)

    def test_soft_discs_meet_across_a_periodic_box(self):
        self.write("two.csv", "x,y,radius,vx\n1,5,0.5,-2\n8,5,0.5,0\n")
        flags = "--scheme soft --box 10,10 --gravity 0 --restitution 1 --dt 1/64 --steps 96"
        self.carom("simulate", "two.csv", *flags.split(), "--trajectory", "t.dump")
        last = output.read_frames(self.folder / "t.dump")[1.5]
        self.assert_near([disc["vx"] for disc in last], [0, -2])

    def test_options_of_one_scheme_are_refused_under_the_other(self):
        soft = "substeps hertz damping-ratio push-speed bounce-speed rolling-resistance"
        for name in soft.split():
            self.refused(["simulate", "pile:10", f"--{name}", "2"], name, "--scheme soft")
        for name in ["sweeps", "tolerance", "tangential-restitution"]:
            flags = ["--scheme", "soft", f"--{name}", "1"]
            self.refused(["simulate", "pile:10", *flags], name, "--scheme rigid")
        self.refused(["simulate", "pyramid:10"], "--scheme soft")
        self.refused(["simulate", "pile:10", "--scheme", "firm"], "rigid, soft")

    def test_a_ball_with_no_room_is_warned_of(self):
        vice = "x,y,radius,length,mass,vy\n0,0,0,10,inf,0\n0,1,1,0,1,0\n0,2,0,10,inf,-1\n"
        for scheme in ["rigid", "soft"]:
            flags = ["--scheme", scheme, "--dt", "0.1", "--steps", "9"]
            done = self.carom("simulate", self.write("vice.csv", vice), *flags)
            self.assertIn("could not be kept apart", done.stderr)

    def test_the_files_hold_every_step_and_the_frames_asked_for(self):
        flags = "--dt 1/10 --gravity 2 --steps 5 --every 2 --energy e.csv --trajectory t.dump"
        done = self.carom("simulate", self.write("ball.csv", BALL), *flags.split())
        self.assertEqual(done.stderr, "")
        rows = output.read_numbers(self.folder / "e.csv")
        self.assert_near([row["kinetic"] for row in rows], [0.02 * k * k for k in range(6)])
        self.assert_near([row["total"] for row in rows], [4] * 6)
        frames = output.read_frames(self.folder / "t.dump")
        self.assertEqual(list(frames), [0, 0.2, 0.4, 0.5])
        floor, ball = frames[0.5]
        self.assertEqual((floor["type"], floor["shapex"], ball["type"]), (2, 10, 1))
        self.assert_near([ball["y"], ball["vy"]], [1.7, -1])

    def test_discs_meet_across_a_periodic_box_and_the_trajectory_reads_back(self):
        self.write(
            "box.dump",
            "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp pp\n"
            "0 12 2\n0 10 0\n-0.5 0.5 0\nITEM: ATOMS id x y radius vx vy\n"
            "1 4 1 0.5 0 -1\n2 6 8 0.5 0 0\n",
        )
        flags = "--gravity 0 --restitution 1 --dt 0.125 --steps 24 --trajectory t.dump"
        self.assertEqual(self.json("simulate", "box.dump", *flags.split())["impacts"], 1)
        last = output.read_frames(self.folder / "t.dump")[3]
        self.assert_near([disc["vy"] for disc in last], [0, -1])
        nearest = self.json("solve", "t.dump", "--frame", "15", "--gap", "0.2")
        self.assertEqual(nearest["contacts"], 1)

    def test_a_missed_tolerance_is_a_failed_check(self):
        flags = ["--steps", "3", "--sweeps", "8"]
        self.assertEqual(self.json("simulate", "pile:300", *flags)["unconverged_steps"], 3)
        done = self.carom("simulate", "pile:300", *flags, "--tolerance", "1e-9", status=1)
        self.assertIn("3 steps missed", done.stderr)

    def test_kicks_of_its_own_are_warned_of(self):
        table = self.write("kicked.csv", "x,y,radius,kick_x\n0,0,1,1\n")
        self.assertIn("kicks are ignored", self.carom("simulate", table).stderr)

    def test_what_cannot_be_stepped_is_refused(self):
        self.refused(["simulate", "bricks:100"], "boxes")
        self.refused(["simulate", "drum:500"], "hollow")
        self.refused(["simulate", "mixed:500", "--scheme", "soft"], "boxes among discs")
        self.carom("generate", "mixed:500,shuffle=1", "-o", "bays")
        self.refused(["simulate", "bays", "--scheme", "soft"], "boxes among discs")
        self.refused(["simulate", "bricks:100,arms=1"], "boxes")
        self.refused(["simulate", "pairs:10"], "pairs")
        self.refused(["simulate", "pile:10", "--dt", "1/0"], "--dt", "above 0")
        self.refused(["simulate", "pile:10", "--kernel", "reference"], "does not step")
        self.refused(["simulate", "pile:10", "--energy", "a", "--trajectory", "a"], "are both")
        self.write("mixed/bodies.csv", "x,y,radius\n0,0,1\n2,0,1\n4,0,1\n")
        self.write("mixed/contacts.csv", "a,b,nx,ny,ra,rb,mu\n1,0,1,0,1,1,0\n2,1,1,0,1,1,1\n")
        self.refused(["simulate", "mixed"], "differ in friction")
        self.write("mixed/bodies.csv", "mass,inertia\n1,1\n1,1\n1,1\n")
        self.refused(["simulate", "mixed"], "bodies.csv", "column x")

    def test_a_bad_path_is_refused_before_the_stepping(self):
        endless = ["simulate", self.write("ball.csv", BALL), "--steps", "1G"]
        self.refused([*endless, "--energy", "nowhere/e.csv"], "cannot write nowhere/e.csv")
        self.refused([*endless, "-o", "ball.csv"], "it is a file")

    def test_a_full_disk_ends_the_run_and_leaves_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

        arguments = [self.write("ball.csv", BALL), "--steps", "1G"]
        arguments += ["--energy", self.write("e.csv", "old"), "--trajectory", "t.dump"]
        done = self.carom("simulate", *arguments, status=2, preexec_fn=limit)
        self.assertIn("e.csv: File too large", done.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["ball.csv", "e.csv"])
        self.assertEqual((self.folder / "e.csv").read_text(), "old")

    def test_an_interrupt_leaves_nothing_half_written(self):
        command = [CAROM, "simulate", "pile:100", "--steps", "1G", "--energy", "e.csv"]
        with subprocess.Popen(command, cwd=self.folder) as process:
            while process.poll() is None and not os.listdir(self.folder):
                time.sleep(0.01)
            time.sleep(0.05)
            process.terminate()
        self.assertEqual((process.returncode, os.listdir(self.folder)), (-signal.SIGTERM, []))
