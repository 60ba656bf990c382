"""carom collide: its working adds up, and it matches measured impacts."""

import math
import random
import unittest

from scene_case import SceneCase, output, velocity


class Working(SceneCase):
    def test_a_sticking_impact_shows_every_step(self):
        arguments = ["collide", "vx=3,vy=-2", "wall", "--restitution", "1", "--friction", "2"]
        shown = self.json(*arguments)
        self.assertEqual((shown["before"]["gn"], shown["before"]["gt"]), (-2, 3))
        self.assert_near([shown[key] for key in ("kn", "kt", "jn", "jt")], [1, 3, 4, -1])
        self.assertEqual((shown["regime"], shown["sticking_jt"]), ("stick", shown["jt"]))
        self.assert_near(velocity(shown["after"]["a"]), [2, 2, -2])
        self.assert_near(shown["energy_lost"].values(), [0, 1.5])
        text = self.carom(*arguments).stdout
        for pattern in [r"Kt +3 ", r"Jt\* +-1 ", r"Jt +-1 +stick", r"A omega +0 +-2\n"]:
            self.assertRegex(text, pattern)

    def test_double_precision_rounds_nothing_to_single(self):
        impact = ["collide", "vx=0.7,vy=-0.1,mass=3", "wall", "--restitution=0.3", "--friction=0.1"]
        shown = self.json(*impact, "--precision=double")
        self.assert_near([shown["jn"], shown["jt"], shown["kn"]], [0.39, -0.039, 1 / 3], 1e-14)
        self.refused(["collide", "vy=-1e50", "wall"], "vy is too large for single precision")
        self.assertEqual(self.json("collide", "vy=-1e50", "wall", "--precision=double")["jn"], 1e50)

    def test_a_sliding_impact_shows_the_impulse_that_it_could_not_give(self):
        shown = self.json("collide", "vx=3,vy=-2", "wall", "--friction", "0.25")
        self.assertEqual(shown["regime"], "slide")
        self.assert_near([shown["jt"], shown["sticking_jt"]], [-0.5, -1])

    def test_bodies_that_part_get_no_impulse(self):
        shown = self.json("collide", "vx=3,vy=2", "wall", "--friction", "inf", "--restitution", "1")
        self.assertEqual((shown["regime"], shown["after"]), ("separate", shown["before"]))

    def test_a_tilted_or_moving_wall_gives_its_own_normal_and_grip(self):
        shown = self.json("collide", "vy=-1", f"wall,angle={math.pi / 4}", "--restitution", "1")
        self.assert_near(velocity(shown["after"]["a"]), [-1, 0, 0])
        shown = self.json("collide", "vy=-1", "WALL, Vx=3", "--friction", "0.5")
        self.assert_near(velocity(shown["after"]["a"]), [0.5, 0, 1])

    def test_off_centre_hits_balance_momentum_spin_and_energy(self):
        draw = random.Random(5).uniform
        regimes = set()
        for _ in range(30):
            a, b = (
                f"x={draw(-1, 1)},y={y},vx={draw(-1, 1)},vy={-y},omega={draw(-2, 2)},"
                f"mass={draw(0.5, 4)},length=2,radius={draw(0, 0.5)},angle={draw(0, 3)}"
                for y in (1.5, -1.5)
            )
            e = draw(0, 1)
            shown = self.json("collide", a, b, "--restitution", e, "--friction", draw(0, 1))
            before, after = shown["before"], shown["after"]
            regimes.add(shown["regime"])
            self.assert_near(after["momentum"], before["momentum"])
            self.assert_near([after["angular_momentum"]], [before["angular_momentum"]])
            lost = sum(shown["energy_lost"].values())
            self.assert_near([before["energy"] - after["energy"]], [lost])
            change = shown["kn"] * shown["jn"] + shown["coupling"] * shown["jt"]
            self.assert_near([after["gn"] - before["gn"]], [change])
            if shown["regime"] != "separate":
                self.assert_near([after["gn"]], [-e * before["gn"]])
                self.assertEqual(abs(after["gt"]) < 1e-5, shown["regime"] == "stick")
        self.assertLessEqual({"stick", "slide"}, regimes)

    def test_mistakes_are_named(self):
        self.refused(["collide", "vx=1"], "carom collide vx=3")
        self.refused(["collide", "speed=1", "wall"], '"speed=1"', "vx, vy")
        self.refused(["collide", "vx=1,5", "wall"], '"5"', "decimal point")
        self.refused(["collide", "vx=fast", "wall"], "vx is not a number")
        self.refused(["collide", "mass=0", "wall"], "write inf")
        self.refused(["collide", "radius=-1", "wall"], "0 or more")
        self.refused(["collide", "radius=0", "wall"], "inertia")
        self.refused(["collide", "wall", "vx=1"], "second body")
        self.refused(["collide", "vx=1", "wall,mass=2"], "no mass")
        self.refused(["collide", "mass=inf", "wall"], "both bodies are fixed")
        self.refused(["collide", "length=2,angle=1", "length=2"], "cross")
        self.refused(["collide", "length=2,vy=-1", "wall"], "two points", "carom solve")
        self.refused(["collide", "x=0", "wall", "--angles"], "needs a speed")
        self.refused(["collide", "vy=-1", "wall", "--degrees", "10,91"], "-90 to 90")


class Angles(SceneCase):
    def test_a_disc_sticks_up_to_the_angle_that_friction_allows(self):
        arguments = ["collide", "vy=-2", "wall", "--restitution", "0.5", "--friction", "0.2"]
        rows = self.json(*arguments, "--angles")["angles"]
        self.assertEqual([row["incidence"] for row in rows], list(range(0, 90, 5)))
        self.assertIsNone(rows[0]["tangential_ratio"])
        for row in rows[1:]:
            slope = math.tan(math.radians(row["incidence"]))
            ratio = max(2 / 3, 1 - 0.3 / slope)
            self.assertEqual(row["regime"], "stick" if slope < 0.9 else "slide")
            self.assert_near([row["normal_ratio"], row["tangential_ratio"]], [0.5, ratio])
            self.assert_near([row["rebound"]], [math.degrees(math.atan(2 * ratio * slope))], 1e-3)
        self.assertRegex(self.carom(*arguments, "--degrees", "45").stdout, r"45 +54.46 .* slide")


@unittest.skipUnless(output.MEASUREMENTS.exists(), "../shared/data is absent: no measured impacts")
class Measured(SceneCase):
    def beside_measured(self, quantity):
        measured = output.read_measured(quantity)
        degrees = ",".join(map(str, measured))
        rows = self.json("collide", *output.ALUMINA_ON_GLASS, "--degrees", degrees)["angles"]
        self.assertGreaterEqual(len(rows), 6)
        return [(row, measured[row["incidence"]]) for row in rows]

    def test_alumina_on_glass_keeps_the_measured_speed_from_39_degrees_up(self):
        for row, ratio in self.beside_measured("Centre's tangential speed"):
            if row["incidence"] >= 39:
                self.assertLess(abs(row["tangential_ratio"] - ratio), 0.007, row["incidence"])
            elif row["incidence"] < 25:  # where the docs say that the law fails
                self.assertGreater(row["tangential_ratio"] - ratio, 0.1)

    def test_alumina_on_glass_takes_the_measured_spin(self):
        for row, spin in self.beside_measured("Spin"):
            self.assertLess(abs(-row["after"]["a"]["omega"] / spin - 1), 0.08, row["incidence"])
