"""Bodies and manifolds that persist, against `step`, the command and known answers."""

import copy
import pickle

import carom
import numpy as np
from problems import PackageCase, read_table

DT = 1 / 60


def boxes_on_a_floor(count=3, **options):
    """Box k weighs 10 * (k + 1), and stands on two corners."""
    solver = carom.Solver(**options)
    solver.reset(2)
    (floor,) = solver.add_bodies(dict(inv_mass=0, inv_inertia=0))
    light = 1 / np.arange(1, count + 1)
    boxes = solver.add_bodies(dict(inv_mass=light, inv_inertia=6 * light, acceleration_y=-10))
    faces = solver.add_manifolds(face(count) | dict(a=boxes, b=floor))
    return solver, floor, boxes, faces


def face(count):
    corners = np.tile([-0.5, 0.5], (count, 1))
    return dict(nx=0, ny=1, rax=corners, ray=-0.5, rbx=0, rby=0, separation=0, friction=0.5)


def run(solver, steps):
    for _ in range(steps):
        solver.advance(DT)


def bits(table):
    return {name: column.tobytes() for name, column in table.items()}


class Answers(PackageCase):
    def test_each_floor_carries_its_box_until_it_is_moved_or_removed(self):
        solver, floor, boxes, faces = boxes_on_a_floor(4)
        run(solver, 60)
        loads = solver.get_manifolds(faces)["jn"] / DT
        np.testing.assert_allclose(loads, [[5, 5], [10, 10], [15, 15], [20, 20]], 1e-3)
        solver.remove(faces[0])
        solver.set_manifolds(faces[1:3], face(2) | dict(separation=np.array([9, 0])))
        solver.set_bodies(boxes[3:], dict(vy=2, inv_mass=1, inv_inertia=1))
        run(solver, 6)
        found = solver.get_bodies(boxes)
        self.assertEqual(list(found), ["vx", "vy", "omega", "dx", "dy", "turn"])
        np.testing.assert_allclose(found["vy"], [-1, -1, 0, 2], atol=0.02)
        solver.remove(faces[1:])
        solver.remove(np.append(boxes, floor))
        self.assertEqual(solver.advance(DT).colours, 0)

    def test_every_column_means_what_it_does_to_a_step(self):
        """The manifolds share no body, so the order of their colours cannot matter."""
        random, pairs = np.random.default_rng(20), 8
        for dimensions, points in (2, 0), (2, 2), (3, 0), (3, 4):
            axes = "xyz"[:dimensions]

            def draw(names, low, high, *shape):
                return {name: random.uniform(low, high, shape) for name in names}

            def axial(name, axes=axes):
                return [f"{name}_{axis}" for axis in axes] if "z" in axes else [name]

            tensor = [f"inv_inertia_{each}" for each in ("xx", "yy", "zz", "xy", "xz", "yz")]
            bodies = draw(["v" + axis for axis in axes] + axial("omega"), -2, 2, 2 * pairs)
            own = ["inv_mass", "linear_damping", "angular_damping", "max_speed", "max_spin"]
            bodies |= draw(own + (tensor[:3] if "z" in axes else ["inv_inertia"]), 1, 3, 2 * pairs)
            bodies |= draw(tensor[3:] * ("z" in axes), -0.3, 0.3, 2 * pairs)
            bodies["locks"] = np.resize([0, 1, 0, 0, 32], 2 * pairs)
            pushes = [f"acceleration_{axis}" for axis in axes] + axial("angular_acceleration")
            forces = draw(pushes, -9, 9, 2 * pairs)

            normals = random.normal(size=(dimensions, pairs))
            normals /= np.linalg.norm(normals, axis=0)
            shared = {"n" + axis: normal for axis, normal in zip(axes, normals, strict=True)}
            surface = ["surface_v" + axis for axis in axes] if "z" in axes else ["surface_speed"]
            shared |= draw(["friction", "restitution", "rolling_resistance", *surface], 0, 1, pairs)
            shared |= draw([] if points else ["ra", "rb"], 0.3, 1, pairs)
            arms = [side + axis for side in ("ra", "rb") for axis in axes if points]
            each = draw(arms, -1, 1, pairs, points or 1)
            each |= draw(["separation"], -0.02, 0, pairs, points or 1)
            impulses = ["jn", *axial("jt"), *axial("jr")]
            each |= draw(impulses, 0, 0.05, pairs, points or 1)

            solver = carom.Solver(precision="double")
            solver.reset(dimensions)
            handles = solver.add_bodies(bodies | forces)
            manifolds = solver.add_manifolds(shared | each | dict(a=handles[::2], b=handles[1::2]))
            solver.advance(DT)

            shared |= dict(a=np.arange(0, 2 * pairs, 2), b=np.arange(1, 2 * pairs, 2))
            contacts = {name: column.repeat(points or 1) for name, column in shared.items()}
            contacts |= {name: column.flatten() for name, column in each.items()}
            contacts |= {"out_" + name: np.zeros(len(contacts["a"])) for name in impulses}
            kicks = [f"kick_{axis}" for axis in axes] + axial("kick_omega")
            bodies |= {kick: forces[name] * DT for kick, name in zip(kicks, pushes, strict=True)}
            moves = ["d" + axis for axis in axes] + axial("turn")
            bodies |= {"out_" + name: np.zeros(2 * pairs) for name in moves}
            carom.Solver(precision="double", ordering="given").step(
                bodies, contacts | {"colour": 0}, DT
            )

            for name, column in solver.get_bodies(handles).items():
                expected = bodies.get("out_" + name, bodies.get(name))
                np.testing.assert_allclose(column, expected, atol=1e-9, err_msg=name)
            found = solver.get_manifolds(manifolds)
            for name in impulses:
                for ours, theirs in (name, "out_" + name), ("warm_" + name, name):
                    column = found[ours][:, : points or 1].ravel()
                    np.testing.assert_allclose(column, contacts[theirs], atol=1e-9, err_msg=ours)

    def test_a_count_leaves_points_out_and_an_id_carries_the_warm_start(self):
        solver, _, _, faces = boxes_on_a_floor(2)
        solver.set_manifolds(faces, face(2) | dict(rax=np.tile([-0.25, 0.75], (2, 1))))
        run(solver, 60)
        before = solver.get_manifolds(faces)["warm_jn"]
        ids = np.array([[1, 0], [1, 7]])
        solver.set_manifolds(faces, face(2) | dict(id=ids, count=np.array([2, 1])))
        after = solver.get_manifolds(faces)
        self.assertGreater(before[0, 0], 2 * before[0, 1])
        np.testing.assert_array_equal(after["warm_jn"], [before[0, ::-1], [before[1, 1], 0]])
        np.testing.assert_array_equal(np.isnan(after["separation"]), [[0, 0], [0, 1]])

    def test_one_inertia_serves_every_axis_and_an_empty_table_adds_nothing(self):
        solver = carom.Solver()
        solver.reset(3)
        floor, ball = solver.add_bodies(
            dict(vy=np.array([0, 7]), inv_mass=np.array([0, 1]), inv_inertia=np.array([0, 2.5]))
            | dict(acceleration_z=-10)
        )
        touch = dict(a=ball, b=floor, nx=0, ny=0, nz=1, ra=1, rb=0, separation=0, friction=9)
        solver.add_manifolds(touch)
        nothing = solver.add_bodies(dict(inv_mass=np.zeros(0), inv_inertia=1))
        solver.remove(nothing)
        run(solver, 30)
        self.assertAlmostEqual(solver.get_bodies(ball)["vy"][0], 5, 3)
        self.assertEqual(solver.get_bodies(nothing)["vz"].shape, (0,))

    def test_a_snapshot_a_copy_and_a_dropped_option_all_go_on_alike(self):
        solver, _, boxes, faces = boxes_on_a_floor(precision="double", threads=1)
        solver.set_bodies(boxes, dict(vx=3, inv_mass=1, inv_inertia=6, acceleration_y=-10))
        run(solver, 5)
        snapshot, other = solver.snapshot(), carom.Solver(precision="double")
        twins = [copy.copy(solver), pickle.loads(pickle.dumps(solver)), other, solver]
        other.restore(snapshot)
        start = bits(solver.get_bodies(boxes))
        run(solver, 5)
        expected = bits(solver.get_bodies(boxes)), bits(solver.get_manifolds(faces))
        self.assertNotEqual(start, expected[0])
        solver.remove(faces)
        solver.restore(snapshot)
        solver.threads = None
        for twin in twins:
            run(twin, 5)
            found = bits(twin.get_bodies(boxes)), bits(twin.get_manifolds(faces))
            self.assertEqual(found, expected)
        self.assertEqual(repr(solver), "Solver(precision='double')")

    def test_the_command_replays_a_captured_advance(self):
        solver, _, boxes, _ = boxes_on_a_floor()
        solver.set_bodies(
            boxes, dict(vx=np.arange(3, 6), inv_mass=1, inv_inertia=6, acceleration_y=-10)
        )
        run(solver, 3)
        solver.capture_advance(DT, self.folder / "set")
        solver.advance(DT)
        self.carom("solve", "set", "-o", "solved")
        replayed = read_table(self.folder / "solved/bodies.csv")["vx"]
        own = solver.get_bodies(boxes)["vx"]
        np.testing.assert_array_equal(replayed[carom.row_of(boxes)].astype("f4"), own.astype("f4"))


class Refusals(PackageCase):
    def test_a_bad_last_row_is_named_and_nothing_changes(self):
        solver, floor, boxes, faces = boxes_on_a_floor()
        stale = solver.add_bodies(dict(inv_mass=1, inv_inertia=1))
        solver.remove(stale)
        run(solver, 2)
        before, status = solver.snapshot(), carom.Status
        last, ends = np.array([1, 1, -1]), dict(a=boxes, b=floor)
        body, rough = dict(vx=1, inv_mass=1, inv_inertia=1), face(3) | dict(friction=1)
        rough_stale, fixed = np.append(faces[:2], stale), (last + 1) / 2
        for table, expected, call, *arguments in [
            ("bodies", status.BAD_VALUE, solver.add_bodies, body | dict(inv_mass=last)),
            ("bodies", status.BAD_VALUE, solver.add_bodies, body | dict(locks=last)),
            ("bodies", status.BAD_VALUE, solver.set_bodies, boxes, body | dict(max_speed=last)),
            ("bodies", None, solver.set_bodies, boxes, dict(inv_mass=fixed, inv_inertia=fixed)),
            ("bodies", status.BAD_HANDLE, solver.set_bodies, np.append(boxes[:2], stale), body),
            ("manifolds", None, solver.add_manifolds, rough | ends | dict(friction=last)),
            ("manifolds", None, solver.add_manifolds, rough | ends | dict(jn=last)),
            ("manifolds", None, solver.add_manifolds, rough | ends | dict(b=boxes[2])),
            ("manifolds", None, solver.set_manifolds, faces, rough | dict(restitution=last)),
            ("manifolds", None, solver.set_manifolds, faces, rough | dict(count=2 - last)),
            ("manifolds", status.BAD_HANDLE, solver.set_manifolds, rough_stale, rough),
            ("handles", status.BAD_HANDLE, solver.remove, rough_stale),
            ("handles", None, solver.remove, faces[[0, 1, 0]]),
            ("handles", None, solver.remove, np.append(faces[:2], floor)),
            ("handles", status.BAD_HANDLE, solver.get_bodies, np.append(boxes[:2], faces[0])),
        ]:
            error = self.refusal(f"^{table} row 2: .", call, *arguments)
            with self.subTest(str(error)):
                self.assertEqual((error.table, error.row), (table, 2))
                self.assertEqual(error.status, expected or error.status)
                self.assertEqual(solver.snapshot(), before)

    def test_a_bad_column_is_named(self):
        solver, floor, boxes, faces = boxes_on_a_floor()
        good = face(3) | dict(a=boxes, b=floor)
        for name, value, words in [
            ("a", boxes.astype(float), "has the type float64; it must hold integers"),
            ("a", list(boxes), "is a list"),
            ("friction", np.ones(3, complex), "has the type complex128"),
            ("friction", np.ones((3, 2)), "has 2 dimensions"),
            ("friction", np.ones(2), "has 2 rows, but there are 3"),
            ("separation", np.ones((3, 1)), "has 1 points, but there are 2"),
            ("rax", np.ones((3, 3)), "has 3 points, but there are 2"),
            ("separation", None, "is missing"),
            ("rby", None, "is missing"),
            ("nz", 0, "is not a column"),
            ("frction", 0, "is not a column; did you mean friction?"),
        ]:
            error = self.refusal(
                f"^manifolds: {name} {words}", solver.add_manifolds, good | {name: value}
            )
            self.assertEqual((error.column, error.row), (name, None))
        self.refusal("^manifolds: a is not a column", solver.set_manifolds, faces, good)
        self.refusal("^manifolds: rax has 3 rows", solver.set_manifolds, faces[:2], face(3))
        self.refusal("^bodies: inv_inertia is missing", solver.add_bodies, dict(inv_mass=1))
        self.refusal("^handles has the type", solver.remove, faces.astype(float))
        solver.reset(3)
        both = dict(inv_mass=1, inv_inertia=1, inv_inertia_xy=0)
        self.refusal("inv_inertia cannot be given with a tensor", solver.add_bodies, both)

    def test_a_solver_needs_a_reset_or_a_whole_snapshot(self):
        solver, snapshot = carom.Solver(), boxes_on_a_floor()[0].snapshot()
        self.refusal("dimensions", solver.reset, 4)
        for damaged in b"", snapshot[:-1], bytes(len(snapshot)):
            self.refusal("snapshot", solver.restore, damaged)
        for call, *arguments in [(solver.advance, DT), (solver.snapshot,), (solver.get_bodies, 1)]:
            error = self.refusal("reset", call, *arguments)
            self.assertEqual(error.status, carom.Status.OUT_OF_ORDER)
