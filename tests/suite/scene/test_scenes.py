"""Each scene of examples/ reaches its known answer."""

import math
import os
from itertools import pairwise
from unittest import mock

from command_case import BUILD, is_sanitised
from scene_case import SceneCase, output, velocity


class Scenes(SceneCase):
    def scene(self, number):
        return output.run_scene(number, BUILD, self.folder)

    def table(self, name):
        return output.read_numbers(self.folder / name)

    def path(self, name, body):
        return [frame[body] for frame in output.read_frames(self.folder / name).values()]

    def test_masses_one_and_two_share_their_speed(self):
        for e, shown in zip([0, 0.5, 1], self.scene(1), strict=True):
            self.assert_near(velocity(shown["after"]["a"]), [(2 * e + 5) / 3, 2, 0])
            self.assert_near(velocity(shown["after"]["b"]), [(5 - e) / 3, 3, 0])

    def test_both_supports_take_part_at_the_foot_of_an_incline(self):
        self.scene(2)
        # Of the line of centres with the ground, and with the incline.
        level = math.asin(0.28)
        slope = math.asin(0.6) - level
        push = 1.5 * 5 * math.cos(slope) / (math.cos(slope) ** 2 + math.cos(level) ** 2 / 2)
        impulses = [row["jn"] for row in self.table("incline/contacts.csv")]
        self.assert_near(impulses, [push * math.sin(slope), push * math.sin(level), push])
        runner, target = self.table("incline/bodies.csv")[2:]
        left = 5 - push * math.cos(slope)
        self.assert_near(velocity(runner), [0.8 * left, -0.6 * left, 0])
        self.assert_near(velocity(target), [push * math.cos(level) / 2, 0, 0])

    def test_mass_ratios_throw_a_light_ball_and_count_out_pi(self):
        results = self.scene(3)
        for mass, shown in [(2, results[0]), (100000, results[2])]:
            speeds = [shown["after"][body]["vx"] for body in "ab"]
            self.assert_near(speeds, [2 * mass / (mass + 1), (mass - 1) / (mass + 1)])
            rise = max(ball["y"] for ball in self.path(f"drop-{mass}.dump", 2)) - 1.1
            # The gap between the balls, 0.005 of the drop, costs about as much.
            self.assert_near([rise / ((3 * mass - 1) / (mass + 1)) ** 2], [1], 0.01)
        self.assertEqual([result["impacts"] for result in results[4:]], [3, 31, 314])
        for mass in [1, 100, 10000]:
            light, heavy = (self.path(f"pi-{mass}.dump", body)[-1]["vx"] for body in (1, 2))
            self.assertTrue(0 <= light <= heavy, "they would meet again")

    def test_a_tissue_rolls_or_stops_and_a_superball_reverses(self):
        free, locked, ball = self.scene(4)
        self.assert_near(velocity(free["after"]["a"]), [2, 0, -2])
        self.assert_near(velocity(locked["after"]["a"]), [0, 0, 0])
        path = self.path("superball.dump", 1)
        turns = [after for before, after in pairwise(path) if after["vx"] * before["vx"] < 0]
        self.assert_near([turn["vx"] for turn in turns], [-1, 1, -1, 1], 1e-4)
        self.assert_near([turn["omegaz"] for turn in turns], [-25, 25, -25, 25], 1e-3)
        self.assert_near([ball["energy_after"]], [ball["energy_before"]], 1e-4)

    def test_rods_act_as_levers(self):
        _, _, tilted, spinning = self.scene(5)
        impulses = [row["jn"] for row in self.table("rod/contacts.csv")]
        self.assert_near(sorted(impulses), [0.75, 2.25, 3])
        rod, ball = self.table("rod/bodies.csv")[1:]
        self.assert_near(velocity(rod) + velocity(ball), [0, 0, 0, 0, 1, 0])

        flat, slanted, upright = (self.path("pens.dump", body) for body in (1, 2, 3))
        for pen in (flat, upright):  # they land at time 0.4 and speed 4
            self.assert_near(velocity(pen[50]), [0, 0.8 * 4 - 1, 0], 0.03)
            self.assert_near([pen[-1]["omegaz"]], [0], 1e-3)
        self.assertLess(slanted[41]["omegaz"], -10)
        arm = math.cos(1) / 2
        push = 1.8 * 4 / (1 + 12 * arm**2)
        self.assert_near(velocity(tilted["after"]["a"]), [0, push - 4, -12 * arm * push])

        push = 2 * 5 * 0.8 / (1 / 0.5 + 1 / 3 + 0.8**2)
        self.assert_near(velocity(spinning["after"]["a"]), [0, push / 0.5, 0])
        self.assert_near(velocity(spinning["after"]["b"]), [0, -push / 3, 5 - 0.8 * push])

    def test_a_disc_rolls_at_two_thirds_and_slips_past_three_mu(self):
        self.scene(6)
        launched, roller, slipper = (self.path("rolling.dump", body)[-1] for body in (1, 3, 5))
        self.assert_near(velocity(launched), [2, 0, -4], 1e-3)
        speed = 2 / 3 * 15 * 5 / 13
        self.assert_near(velocity(roller), [speed * 12 / 13, -speed * 5 / 13, -2 * speed], 1e-3)
        speed = 15 * (0.6 - 0.2 * 0.8)
        self.assert_near(velocity(slipper), [0.8 * speed, -0.6 * speed, -4 * 0.2 * 0.8 * 15], 1e-3)

    def test_a_cradle_needs_its_gaps(self):
        self.scene(7)
        for name, speeds in [("touching", [-0.6, 0.4, 0.4, 0.4, 0.4]), ("gaps", [0, 0, 0, 0, 1])]:
            found = [self.path(f"{name}.dump", body)[-1]["vx"] for body in range(5)]
            self.assert_near(found, speeds, 1e-4)

    def test_a_gas_keeps_its_energy_and_a_pile_stays_still(self):
        if is_sanitised():
            self.skipTest("this takes a minute under sanitisers")
        # A fifth of the example's pile, and as deep.
        with mock.patch.dict(os.environ, PILE_COLUMNS="100"):
            gas, pile = self.scene(8)
        self.assertEqual((gas["steps"], pile["bodies"]), (10000, 2004))
        self.assertGreater(gas["impacts"], 5000)
        totals = [row["total"] for row in self.table("gas-energy.csv")]
        self.assertLess(max(totals) / min(totals) - 1, 1e-5)
        for disc in self.table("gas/bodies.csv")[4:]:
            self.assertTrue(0.39 < disc["x"] < 29.61 and 0.39 < disc["y"] < 29.61)

        kinetic = [row["kinetic"] for row in self.table("pile-energy.csv")]
        self.assertLess(max(kinetic[300:]), 1e-6 * max(kinetic))
        frames = output.read_frames(self.folder / "pile.dump")
        moves = sorted(
            math.hypot(late["x"] - early["x"], late["y"] - early["y"])
            for early, late in zip(frames[6], frames[8], strict=True)
        )
        # Nothing resists rolling, so a few loose discs still do.
        self.assertLess(moves[-20], 1e-3)
        self.assertGreater(min(disc["y"] - disc["radius"] for disc in frames[8][4:]), -0.1)
        self.assertTrue(self.json("verify", "pile", "--threads", "1")["passed"])
