"""carom collide and carom simulate in 3D reach the known answers."""

import math
import random
import unittest

from command_case import BUILD, read_csv
from scene_case import SceneCase, output

PLACE, VELOCITY, NORMAL = ("x", "y", "z"), ("vx", "vy", "vz"), ("nx", "ny", "nz")
SPIN = ("omega_x", "omega_y", "omega_z")
FLOOR = {"nz": 1, "mass": math.inf}
SCHEMES = ("rigid", "soft")


def vector(body, keys):
    """A dump spells the spins without the underscore."""
    return [float(body.get(key, body.get(key.replace("_", ""), 0))) for key in keys]


def cross(a, b):
    return [a[k - 2] * b[k - 1] - a[k - 1] * b[k - 2] for k in range(3)]


def turn(point, axis=(2 / 7, -3 / 7, 6 / 7), angle=2.0):
    """Rodrigues's formula."""
    along = sum(a * p for a, p in zip(axis, point, strict=True)) * (1 - math.cos(angle))
    terms = zip(point, cross(axis, point), axis, strict=True)
    return [p * math.cos(angle) + c * math.sin(angle) + a * along for p, c, a in terms]


def turned(body, **how):
    vectors = [PLACE, VELOCITY, SPIN] + [NORMAL] * any(vector(body, NORMAL))
    return body | {
        key: value
        for keys in vectors
        for key, value in zip(keys, turn(vector(body, keys), **how), strict=True)
    }


def typed(body):
    return ",".join(f"{key}={value}" for key, value in body.items())


def gas():
    """Twelve spinning spheres between six planes."""
    draw = random.Random(3).uniform
    walls = [
        {PLACE[k]: -2.2 * side, NORMAL[k]: side, "mass": math.inf}
        for k in range(3)
        for side in (-1, 1)
    ]
    return walls + [
        {"x": x, "y": y, "z": z, "radius": draw(0.4, 0.6), "mass": draw(1, 3)}
        | {key: draw(-3, 3) for key in VELOCITY + SPIN}
        for x in (-1.4, 0, 1.4)
        for y in (-1, 1)
        for z in (-1, 1)
    ]


class SphereCase(SceneCase):
    def table(self, bodies, name="scene.csv", columns=(*PLACE, *NORMAL, "radius")):
        keys = list(dict.fromkeys([*columns, *(key for body in bodies for key in body)]))
        rows = [keys, *([str(body.get(key, 0)) for key in keys] for body in bodies)]
        return self.write(name, "".join(",".join(row) + "\n" for row in rows))

    def after(self, table, *flags):
        """The summary, and the bodies at the end."""
        summary = self.json("simulate", table, *flags, "-o", "end")
        return summary, read_csv(self.folder / "end/bodies.csv")

    def assert_same_motion(self, found, wanted, within, vectors=(PLACE, VELOCITY, SPIN)):
        for keys in vectors:
            self.assert_near(vector(found, keys), vector(wanted, keys), within)


class Impacts(SphereCase):
    def test_a_sphere_leaves_a_rough_plane_at_five_sevenths_in_any_direction(self):
        for angle in range(7):
            vx, vy = 7 * math.cos(angle), 7 * math.sin(angle)
            shown = self.json("collide", f"vx={vx},vy={vy},vz=-9", "plane", "--friction", "1")
            after = shown["after"]["a"]
            self.assert_near(vector(after, VELOCITY), [5 / 7 * vx, 5 / 7 * vy, 0])
            self.assert_near(vector(after, SPIN), [-5 / 7 * vy, 5 / 7 * vx, 0])
            self.assert_near([shown["kn"], shown["kt"], shown["jn"]], [1, 3.5, 9])
            self.assertEqual(shown["regime"], "stick")

    def test_sliding_friction_opposes_the_slip_and_the_text_shows_it(self):
        arguments = ["collide", "vx=3,vz=-2,omega_x=4", "plane", "--friction", "0.25"]
        shown = self.json(*arguments)
        self.assertEqual((shown["regime"], shown["before"]["gt"]), ("slide", [3, 4, 0]))
        self.assert_near(shown["jt"], [-0.3, -0.4, 0])
        self.assert_near(shown["sticking_jt"], [-3 / 3.5, -4 / 3.5, 0])
        text = self.carom(*arguments).stdout
        for pattern in [r"Jt +0.5 +slide: \(-0.3, -0.4, 0\)", r"A omega_x +4 +3\n", "momentum z"]:
            self.assertRegex(text, pattern)

    def test_a_turntable_drags_the_sphere_that_lands_on_it(self):
        shown = self.json("collide", "x=2,vz=-9", "plane,omega_z=3.5", "--friction", "1")
        self.assert_near(vector(shown["after"]["a"], VELOCITY), [0, 2, 0])

    def test_an_impact_balances_and_a_turned_one_has_the_turned_answer(self):
        draw = random.Random(5).uniform
        regimes = set()
        for k in range(12):
            a, b = (
                {key: draw(-1, 1) for key in PLACE + VELOCITY + SPIN} | {"z": z, "vz": -z}
                for z in (1.5, -1.5)
            )
            a |= {"mass": draw(0.5, 4), "radius": draw(0.2, 2)}
            b = b if k % 3 else {"nx": 0.3, "nz": 2, "vy": 1}
            flags = ["--restitution", draw(0, 1), "--friction", draw(0, 0.3), "--precision=double"]
            word = "sphere," if k % 3 else "plane,"
            shown = self.json("collide", typed(a), word + typed(b), *flags)
            other = self.json("collide", typed(turned(a)), word + typed(turned(b)), *flags)
            before, after = shown["before"], shown["after"]
            regimes.add(shown["regime"])
            for body in "ab":
                self.assert_same_motion(other["after"][body], turned(after[body]), 1e-12)
            if k % 3:
                lost = sum(shown["energy_lost"].values())
                self.assert_near([before["energy"] - after["energy"]], [lost], 1e-12)
                for name in ["momentum", "angular_momentum"]:
                    self.assert_near(after[name], before[name], 1e-12)
        self.assertLessEqual({"stick", "slide"}, regimes)

    def test_a_table_of_angles_follows_the_way_that_the_sphere_comes_in(self):
        flags = ["--restitution", "0.5", "--friction", "0.2", "--angles"]
        for row in self.json("collide", "vx=-0.6,vy=0.8,vz=-1", "plane", *flags)["angles"][1:]:
            ratio = max(5 / 7, 1 - 0.3 / math.tan(math.radians(row["incidence"])))
            self.assert_near([row["normal_ratio"], row["tangential_ratio"]], [0.5, ratio])
            self.assert_near([row["after"]["a"]["vx"] / row["after"]["a"]["vy"]], [-0.75])

    @unittest.skipUnless(output.MEASUREMENTS.exists(), "../shared/data is absent: no measurements")
    def test_alumina_on_glass_keeps_the_measured_speed_and_spin_from_39_degrees_up(self):
        sphere = typed(turned({"radius": 0.0025, "vz": -3.9}))
        impact = [sphere, "plane," + typed(turned({"nz": 1})), *output.ALUMINA_ON_GLASS[2:]]
        for quantity in ["Centre's tangential speed", "Spin"]:
            measured = {k: value for k, value in output.read_measured(quantity).items() if k >= 39}
            rows = self.json("collide", *impact, "--degrees", ",".join(map(str, measured)))[
                "angles"
            ]
            self.assertGreaterEqual(len(rows), 5)
            for row, value in zip(rows, measured.values(), strict=True):
                if quantity == "Spin":
                    spin = math.hypot(*vector(row["after"]["a"], SPIN))
                    self.assert_near([spin / value], [1], 0.08)
                else:
                    self.assert_near([row["tangential_ratio"]], [value], 0.007)

    def test_mistakes_are_named(self):
        self.refused(["collide", "vz=-1,omega=2", "wall"], "omega is for 2D", "omega_z")
        self.refused(["collide", "length=2", "plane"], "length is for 2D")
        self.refused(["collide", "vz=-1", "nz=1"], "only a plane has a normal")
        self.refused(["collide", "vz=-1", "plane,nz=0"], "the normal is 0")
        self.refused(["collide", "plane", "sphere"], "second body")
        self.refused(["collide", "sphere", "plane", "--angles"], "vz=-1")


class Stepping(SphereCase):
    def test_the_example_rolls_at_five_sevenths_and_hooks_along_a_parabola(self):
        output.run_scene(9, BUILD, self.folder)
        frames = output.read_frames(self.folder / "bowling.dump")
        self.assert_near(vector(frames[2][1], VELOCITY), [4, 3, 0], 1e-3)
        self.assert_near(vector(frames[2][1], SPIN), [-30, 40, 0], 1e-2)
        # The slip is (8, 6), and falls at 7/2 mu g. Friction is mu g against it until it is gone.
        self.assertEqual(len(frames), 101)
        for time, (_, _, hook) in frames.items():
            sliding = min(time, 10 / 7)
            lag = sliding * (time - sliding / 2)
            self.assert_near(vector(hook, PLACE), [8 * time - 1.6 * lag, -1.2 * lag, 0.1], 2e-3)
            self.assert_near(vector(hook, VELOCITY), [8 - 1.6 * sliding, -1.2 * sliding, 0], 1e-3)

    def test_either_scheme_rolls_a_ball_at_five_sevenths_in_any_direction(self):
        ways = [(math.cos(angle), math.sin(angle)) for angle in range(6)]
        balls = [
            {"x": 3 * c, "y": 3 * s, "z": 0.5, "radius": 0.5, "mass": 2, "vx": 7 * c, "vy": 7 * s}
            for c, s in ways
        ]
        for scheme in SCHEMES:
            flags = ["--scheme", scheme, "--friction=0.5", "--dt=1/100", "--steps=80"]
            _, (_, *rolling) = self.after(self.table([FLOOR, *balls]), *flags)
            for ball, (c, s) in zip(rolling, ways, strict=True):
                self.assert_near(vector(ball, VELOCITY), [5 * c, 5 * s, 0], 0.01)
                self.assert_near(vector(ball, SPIN), [-10 * s, 10 * c, 0], 0.02)

    def test_rolling_resistance_slows_a_soft_ball_by_its_moment(self):
        ball = {"z": 0.5, "radius": 0.5, "mass": 1, "vx": 3, "vy": 4, "omega_x": -8, "omega_y": 6}
        flags = "--scheme soft --friction 1 --rolling-resistance 0.07 --gravity 10 --dt 1/100"
        _, (_, slowed) = self.after(self.table([FLOOR, ball]), *flags.split(), "--steps=100")
        self.assert_near(vector(slowed, VELOCITY), [2.4, 3.2, 0], 0.02)

    def test_a_turned_scene_has_the_turned_answer(self):
        # The soft law jumps where a gap just closes, so there a rounding moves a body a little.
        for scheme, within in [("rigid", 1e-10), ("soft", 1e-3)]:
            for gravity, how in [(0, {}), (10, {"axis": (0, 0, 1)})]:
                flags = f"--scheme {scheme} --gravity {gravity} --friction 0.3 --restitution 0.8"
                flags = [*flags.split(), "--dt=1/100", "--steps=60", "--precision=double"]
                summary, plain = self.after(self.table(gas()), *flags)
                _, other = self.after(self.table([turned(body, **how) for body in gas()]), *flags)
                self.assertGreater(summary["impacts"], 10)
                for found, body in zip(other, plain, strict=True):
                    self.assert_same_motion(found, turned(body, **how), within)

    def test_a_2d_scene_laid_in_a_plane_moves_as_it_does_in_2d(self):
        def laid(body):
            """Upright, so that y becomes z, and then turned about the vertical."""
            x, y, vx, vy, omega = vector(body, ["x", "y", "vx", "vy", "omega"])
            upright = {"x": x, "z": y, "vx": vx, "vz": vy, "omega_y": -omega}
            if float(body.get("length", 0)) > 0:
                angle = float(body["angle"])
                upright |= {"nx": -math.sin(angle), "nz": math.cos(angle)}
            kept = {key: body[key] for key in ("radius", "mass", "inertia") if key in body}
            return turned(upright | kept, axis=(0, 0, 1))

        draw = random.Random(8).uniform
        wall = {"length": 99, "mass": math.inf, "inertia": math.inf}
        flat = [wall | {"angle": 0.5}, wall | {"angle": -0.7}] + [
            {"x": x, "y": y, "radius": draw(0.3, 0.45), "mass": draw(1, 2), "inertia": 0.1}
            | {key: draw(-2, 2) for key in ("vx", "vy", "omega")}
            for x in (-1, 0, 1)
            for y in (1.6, 2.6)
        ]
        for scheme in SCHEMES:
            flags = f"--scheme {scheme} --friction 0.3 --restitution 0.6 --dt 1/100 --steps 80"
            flags = [*flags.split(), "--precision=double"]
            in_2d, discs = self.after(self.table(flat, columns=()), *flags)
            in_3d, spheres = self.after(self.table([laid(body) for body in flat]), *flags)
            self.assertGreater(in_2d["impacts"], 8)
            self.assertEqual(in_3d["impacts"], in_2d["impacts"])
            self.assert_near([in_3d["energy_after"] / in_2d["energy_after"]], [1], 1e-4)
            # 2D finds each impact only to 2.5e-5 of a radius, and the later ones magnify that.
            for sphere, disc in zip(spheres, discs, strict=True):
                self.assert_same_motion(sphere, laid(disc), 5e-3)

    def test_touching_discs_laid_in_any_plane_take_the_2d_velocities(self):
        def solved(table):
            flags = ["--friction=0.3", "--restitution=0.5", "--precision=double", "--sweeps=5"]
            self.assertEqual(self.json("solve", table, *flags, "-o", "end")["contacts"], 33)
            return read_csv(self.folder / "end/bodies.csv")

        def laid(disc):
            return turned({"omega_z" if key == "omega" else key: disc[key] for key in disc})

        draw = random.Random(2).uniform
        discs = [
            {"x": k % 4 + k // 4 % 2 / 2, "y": k // 4 * 0.86, "radius": 0.51}
            | {key: draw(0.5, 2) for key in ("mass", "inertia", "vx", "vy", "omega")}
            for k in range(16)
        ]
        in_2d = solved(self.table(discs, columns=()))
        for sphere, disc in zip(solved(self.table([*map(laid, discs)])), in_2d, strict=True):
            self.assert_same_motion(sphere, laid(disc), 1e-12)

    def test_no_kernel_thread_or_restart_changes_a_bit(self):
        for start, flags in [
            ("spheres:300", []),
            ("boxes:120", ["--scheme=soft", "--dt=1/30"]),
            ("spheres:300", ["--scheme=soft", "--rolling-resistance=0.02", "--dt=1/100"]),
            (self.table([turned(body) for body in gas()]), ["--dt=1/10", "--friction=0.3"]),
        ]:
            with self.subTest(flags):
                whole = self.json("simulate", start, *flags, "--steps=12", "--threads=2")
                self.json("simulate", start, *flags, "--steps=7", "--kernel=scalar", "-o", "half")
                resumed = self.json("simulate", "half", *flags, "--steps=5")
                self.assertEqual(resumed["checksum"], whole["checksum"])

    def test_a_pile_at_rest_stays_still_under_either_scheme(self):
        for scheme in SCHEMES:
            flags = ["--scheme", scheme, "--dt=1/200", "--steps=30"]
            summary = self.json("simulate", "spheres:600,state=rest", *flags)
            self.assertLess(summary["kinetic_energy"], 1e-3 * summary["energy_before"])
            self.assert_near([summary["energy_after"] / summary["energy_before"]], [1], 0.01)

    def test_what_cannot_be_stepped_is_refused(self):
        ball = {"z": 2, "radius": 1, "mass": 1}
        self.refused(["simulate", "boxes:100"], "is a box", "--scheme soft")
        self.write(
            "both/bodies.csv", "x,y,z,radius,length,width,height\n0,0,0,0,1,1,1\n0,0,1,0.5,0,0,0\n"
        )
        self.write("both/contacts.csv", "a,b,nx,ny,nz,ra,rb\n1,0,0,0,1,0.5,0.5\n")
        self.refused(["simulate", "both", "--scheme=soft"], "(0, 0, 1) is a sphere")
        tilting = self.table([FLOOR | {"omega_x": 1}, ball])
        self.refused(["simulate", tilting], "scene.csv", "(0, 0, 0) is a plane that tilts")
        top = {"inertia_xx": 1, "inertia_yy": 1, "inertia_zz": 2, "vz": 1}
        self.refused(["simulate", self.table([ball | top])], "(0, 0, 2) has unequal moments")
        self.json("simulate", self.table([ball | top | {"inertia_zz": math.inf}]), "--steps=1")


class Trajectory(SphereCase):
    def test_it_reads_back_with_its_planes_and_draws_each_across_its_normal(self):
        scene = self.table([turned(body) for body in gas()])
        _, bodies = self.after(scene, "--dt=1/50", "--steps=100", "--trajectory=t.dump")
        last = output.read_frames(self.folder / "t.dump")[2]
        self.assertEqual([body["type"] for body in last], [3] * 6 + [1] * 12)
        for plane in last[:6]:
            *part, w = vector(plane, ["quati", "quatj", "quatk", "quatw"])
            axis = [value / math.hypot(*part) for value in part]
            thin_way = turn([0, 0, 1], axis, 2 * math.acos(w))
            self.assert_near(cross(thin_way, vector(plane, NORMAL)), [0, 0, 0])
        self.carom("generate", "t.dump", "--frame=100", "--gap=0.01", "-o", "back")
        for found, body in zip(read_csv(self.folder / "back/bodies.csv"), bodies, strict=True):
            self.assert_same_motion(found, body, 1e-6, (PLACE, VELOCITY, SPIN, NORMAL, ["radius"]))
        touching = [row["b"] for row in read_csv(self.folder / "back/contacts.csv")]
        self.assertGreater(sum(int(body) <= 6 for body in touching), 5)

    def test_a_box_is_drawn_with_its_edges_and_its_orientation(self):
        flags = ["--scheme=soft", "--dt=1/50", "--steps=10", "--trajectory=t.dump"]
        _, (_, box) = self.after("boxes:4", *flags)
        _, drawn = output.read_frames(self.folder / "t.dump")[0.2]
        self.assert_near(
            vector(drawn, ["shapex", "shapey", "shapez", "quatw", "quati", "quatj", "quatk"]),
            vector(box, ["length", "width", "height", "qw", "qx", "qy", "qz"]),
            1e-5,
        )

    def test_spheres_meet_across_a_triclinic_box_which_reads_back(self):
        bounds = "ITEM: BOX BOUNDS xy xz yz pp pp pp\n-1 12 2\n0 13 -1\n0 10 3\n"
        self.write(
            "box.dump",
            f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\n{bounds}"
            "ITEM: ATOMS id x y z radius vz\n1 4 4 1 0.5 -1\n2 3 7 8 0.5 0\n",
        )
        for scheme in SCHEMES:
            flags = f"--scheme {scheme} --gravity 0 --restitution 1 --dt 0.125 --steps 24"
            flags += " --bounce-speed 0" * (scheme == "soft")
            self.carom("simulate", "box.dump", *flags.split(), "--trajectory=t.dump")
            self.assertIn(bounds, (self.folder / "t.dump").read_text())
            last = output.read_frames(self.folder / "t.dump")[3]
            self.assert_near([sphere["vz"] for sphere in last], [0, -1])
            self.assertEqual(self.json("solve", "t.dump", "--frame=15", "--gap=0.2")["contacts"], 1)
