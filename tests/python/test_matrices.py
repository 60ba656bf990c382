"""A set's matrices, the residual of anyone's impulses, and local problems."""

import importlib.util
import itertools
import math

import carom
import numpy as np
from command_case import need
from problems import PackageCase, tangle

DOUBLE = dict(precision="double")
TO_THE_END = dict(tolerance=1e-12, method="gauss-seidel")
# Values are near 1, and each comes of a few dozen roundings in doubles.
ROUNDING = 1e-13


def dense(group):
    matrix = np.zeros((group["m"][0], group["n"][0]))
    rows, columns = group["i"][()], group["p"][()]
    if group["nz"][0] == -2:  # compressed rows
        rows, columns = np.repeat(range(len(matrix)), np.diff(columns)), rows
    np.add.at(matrix, (rows, columns), group["x"][()])
    return matrix


def projected_jacobi(p, sweeps):
    """Someone else's solver, which knows only W, q and mu."""
    r, step = np.zeros((len(p.mu), len(p.q) // len(p.mu))), 1 / abs(p.W).sum(axis=1).max()
    for _ in range(sweeps):
        r -= step * (p.W @ r.ravel() + p.q).reshape(r.shape)
        r[:, 0] = np.maximum(r[:, 0], 0)
        size = np.maximum(np.linalg.norm(r[:, 1:], axis=1), 1e-300)
        r[:, 1:] *= np.minimum(1, p.mu * r[:, 0] / size)[:, None]
    return r.ravel()


class MatrixCase(PackageCase):
    def setUp(self):
        super().setUp()
        need(all(map(importlib.util.find_spec, ["scipy", "h5py"])), "SciPy or h5py")

    def close(self, found, expected, tolerance=ROUNDING):
        np.testing.assert_allclose(found, expected, 0, tolerance)

    def check_law(self, p, r, u, tolerance=1e-10):
        r, u = r.reshape(len(p.mu), -1), u.reshape(len(p.mu), -1)
        self.assertTrue(r.any())
        self.close(np.minimum(r[:, 0], u[:, 0]), 0, tolerance)
        slip = np.linalg.norm(u[:, 1:], axis=1, keepdims=True)
        self.close(slip * r[:, 1:], -p.mu[:, None] * r[:, :1] * u[:, 1:], tolerance)
        self.assertLess(max(np.linalg.norm(r[:, 1:], axis=1) - p.mu * r[:, 0]), tolerance)


class Matrices(MatrixCase):
    def test_they_are_those_that_the_command_writes(self):
        import h5py

        for dimensions, precision in itertools.product((2, 3), ("single", "double")):
            solver = carom.Solver(precision=precision, bounce_below=0.25)
            solver.capture(*tangle(dimensions), self.folder / "set")
            self.carom("solve", "set", "-o", "set.fclib")
            found = carom.read_set(self.folder / "set")
            p = found.matrices()
            with h5py.File(self.folder / "set.fclib") as file:
                H, M = (dense(file["fclib_global"][name]) for name in "HM")
                f, w, mu = (file["fclib_global/vectors"][name][()] for name in ("f", "w", "mu"))
                r = file["solution/r"][()]
            W, q = H.T @ np.linalg.solve(M, H), H.T @ np.linalg.solve(M, f) + w
            for own, written in (p.H, H), (p.M, M), (p.W, W):
                self.close(own.toarray(), written)
            for own, written in (p.f, f), (p.w, w), (p.q, q), (p.mu, mu):
                self.close(own, written)
            self.close(found.to_vector(found.solve().contacts), r)
            self.assertEqual(p.bodies.tolist(), [k for k in range(12) if k not in (0, 5)])
            self.assertEqual(p.contacts.tolist(), [k for k in range(15) if k != 12])

    def test_the_librarys_answer_solves_them_with_any_axis_locked(self):
        for dimensions in 2, 3:
            bodies, contacts = tangle(dimensions)
            bodies["inv_mass"][3] = 0  # it turns on an axle
            for body, axis in ((7, [0, 0, 1]), (10, [0.6, 0, 0.8])) if dimensions == 3 else ():
                for i, j in zip(*np.triu_indices(3), strict=True):
                    bodies[f"inv_inertia_{'xyz'[i]}{'xyz'[j]}"][body] = axis[i] * axis[j]
            found = carom.Set(bodies, contacts, DOUBLE)
            p, answer = found.matrices(), found.solve(**TO_THE_END)
            r = found.to_vector(answer.contacts)
            v = np.column_stack([*answer.bodies.values()])[p.bodies].ravel()
            self.check_law(p, r, p.W @ r + p.q)
            self.close(p.M @ v, p.H @ r + p.f, 1e-10)
            self.close(p.H.T @ v + p.w, p.W @ r + p.q, 1e-10)

    def test_compliance_is_on_the_diagonal_of_w_as_the_command_writes_it(self):
        import h5py

        for dimensions in 2, 3:
            bodies, contacts = tangle(dimensions)
            compliance = np.arange(15) % 5 / 8  # row 12 joins two fixed bodies
            found = carom.Set(bodies, contacts | dict(compliance=compliance), DOUBLE)
            p, r = found.matrices(), found.to_vector(found.solve(**TO_THE_END).contacts)
            self.close(p.C.diagonal(), np.repeat(compliance, dimensions))
            self.check_law(p, r, p.W @ r + p.q)
            self.assertLess(found.residual(r).absolute, 1e-11)
            found.solver().capture(found.bodies, found.contacts, self.folder / "set")
            self.carom("generate", "set", "-o", "set.fclib")
            with h5py.File(self.folder / "set.fclib") as file:
                self.close(p.W.toarray(), dense(file["fclib_local/W"]))
                self.close(p.q, file["fclib_local/vectors/q"])

    def test_a_set_of_ones_own_may_have_numbers_a_world_and_unused_rows(self):
        balls = dict(vy=np.array([np.nan, -1]), inv_mass=0.5, inv_inertia=4, used=np.array([0, 1]))
        floor = dict(a=1, b=np.array([2**32 - 1], "u4"), nx=0, ny=1, ra=0.5, rb=0, restitution=0.5)
        p = carom.Set(balls, floor | dict(friction=math.inf), dict(world=-1)).matrices()
        self.assertEqual(p.W.toarray().tolist(), [[0.5, 0], [0, 1.5]])
        self.assertEqual([p.q.tolist(), p.mu.tolist()], [[-1.5, 0], [2**40]])

    def test_what_they_cannot_state_is_refused(self):
        bodies, contacts = tangle(2)
        self.refusal("soft step", carom.Set(bodies, contacts, dt=0.1).matrices)
        self.refusal(
            "row 0: friction is -1", carom.Set(bodies, contacts | dict(friction=-1)).matrices
        )
        bodies["inv_mass"][4] = 0
        self.refusal("row 4: neither body's centre", carom.Set(bodies, contacts).matrices)


class Residuals(MatrixCase):
    def test_another_solvers_impulses_are_judged_as_a_vector_or_as_columns(self):
        for dimensions in 2, 3:
            found = carom.Set(*tangle(dimensions), DOUBLE)
            p = found.matrices()
            early, late = projected_jacobi(p, 5), projected_jacobi(p, 2000)
            self.assertGreater(found.residual(early).relative, 1e-2)
            self.assertLess(found.residual(late).relative, 1e-8)
            absolute, relative = found.residual(early)
            self.assertEqual(found.residual(found.to_columns(early)), (absolute, relative))
            self.close(absolute / relative, -p.q[::dimensions].min())

    def test_it_is_the_residual_that_the_command_reports(self):
        for name in "pile:200", "boxes:200":
            self.carom("generate", name, "--precision", "double", "-o", "set")
            told = self.json("solve", "set", "-o", "solved")
            solved = carom.read_set(self.folder / "solved")
            judged = carom.read_set(self.folder / "set").residual(solved.contacts)
            np.testing.assert_allclose(judged, [told["residual"], told["relative_residual"]], 1e-9)

    def test_impulses_outside_the_cone_do_not_pass_though_they_balance(self):
        """A ball between a floor and a ceiling can hold a pull, or friction with no load."""
        ball = dict(vx=0, kick_z=-1, inv_mass=2, inv_inertia=0)
        walls = dict(a=0, b=-1, nx=0, ny=0, nz=np.array([1, -1]), ra=1, rb=0, friction=0.5)
        found = carom.Set(ball, walls, dict(world=-1))
        good = dict(jn=[0.5, 0], jt_x=[0, 0], jt_y=[0, 0], jt_z=[0, 0])
        self.assertEqual(found.residual(good), (0, 0))
        self.assertEqual(found.residual(good | dict(jt_x=[1, -1])), (2, 2))
        self.assertEqual(found.residual(good | dict(jt_z=[1, -1])), (2, 2))
        self.assertEqual(found.residual(good | dict(jn=[0.5, -1e-9])), (2e-9, 2e-9))
        self.assertEqual(found.residual(good | dict(jn=[-1, -1.5])), (3, 3))
        for name, bad in itertools.product(good, [math.nan, math.inf, -math.inf, 1e308]):
            self.assertEqual(found.residual(good | {name: [0, bad]}), (math.inf, math.inf))
        self.assertEqual(found.residual(np.full(6, math.nan)), (math.inf, math.inf))
        walled = carom.Set(ball | dict(inv_mass=0), walls, dict(world=-1))
        self.assertEqual(walled.residual(good), (math.inf, math.inf))
        self.refusal(r"r has the shape \(2, 3\); .* \(6,\)", found.residual, np.zeros((2, 3)))
        self.refusal("jt_x is missing", found.residual, dict(jn=[0.5, 0]))

    def test_the_set_is_not_changed_and_its_warm_start_does_not_count(self):
        bodies, contacts = tangle(2)
        r, before = np.full(28, 0.1), bodies["vx"].copy()
        warm = carom.Set(bodies, contacts | dict(jn=np.ones(15), jt=np.zeros(15)))
        warm.solve()
        self.assertEqual(warm.residual(r), carom.Set(bodies, contacts).residual(r))
        np.testing.assert_array_equal(warm.matrices().q, carom.Set(bodies, contacts).matrices().q)
        np.testing.assert_array_equal([*bodies["vx"], *warm.contacts["jn"]], [*before, *[1] * 15])


class LocalProblems(MatrixCase):
    def test_a_sets_local_problem_has_the_sets_answer(self):
        solver = carom.Solver(**DOUBLE, **TO_THE_END)
        for dimensions in 2, 3:
            bodies, contacts = tangle(dimensions)
            found = carom.Set(bodies, contacts | dict(compliance=0.01), DOUBLE)
            p = found.matrices()
            r, u, outcome = solver.solve_local(p.W, p.q, p.mu)
            self.assertEqual(outcome.verdict, "converged")
            self.close(u, p.W @ r + p.q)
            self.check_law(p, r, u)
            self.assertLess(found.residual(r).absolute, 1e-10)

    def test_any_form_of_matrix_serves_and_no_argument_changes(self):
        from scipy import sparse

        W, q, mu = (
            np.array([[2, 0, 0, 1], [0, 4, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]),
            [-2, 8, 1, 0],
            [0.5, 0],
        )
        halves = sparse.csr_array(([1, 1, 1, 4, 1, 1], [3, 0, 0, 1, 2, 3], [0, 3, 4, 5, 6]))
        start, solver = np.ones(4), carom.Solver()
        for form in (
            W,
            W.tolist(),
            halves,
            sparse.coo_matrix(W),
            sparse.bsr_array(W, blocksize=(4, 4)),
        ):
            r, u, _ = solver.solve_local(form, q, mu, start)
            self.assertEqual([r.tolist(), u.tolist()], [[1, -0.5, 0, 0], [0, 6, 1, 0]])
        self.assertEqual([start.tolist(), halves.indices.tolist()], [[1] * 4, [3, 0, 0, 1, 2, 3]])
        judge = carom.Solver(sweeps=0, measures="residual")
        self.assertEqual(judge.solve_local(W, q, mu, [3, -1.5, 0, 0]).outcome.residual, 4)
        self.assertEqual(solver.solve_local(np.zeros((0, 0)), [], []).r.size, 0)
        self.assertEqual(solver.solve(*tangle(2)).sweeps, 8)

    def test_a_bad_problem_is_refused_with_its_place(self):
        good = dict(W=np.eye(4), q=np.ones(4), mu=np.ones(2))
        for change, words in [
            (dict(W=np.eye(4)[:3]), r"W has the shape \(3, 4\)"),
            (dict(W=np.eye(4) * 1j), "W has the type complex128"),
            (dict(W=np.diag([1, 1, -1, 1])), "row 1"),
            (dict(W=np.diag([1, 1, 1, np.nan])), "row 1: .*nan"),
            (dict(mu=np.ones(3)), "2 or 3 for each of mu's 3"),
            (dict(mu=0.5), "mu has the shape"),
            (dict(mu=[1, -1]), "row 1: friction is -1"),
            (dict(r=np.ones(6)), r"r has the shape \(6,\)"),
        ]:
            self.refusal(words, carom.Solver().solve_local, **good | change)
