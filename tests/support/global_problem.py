"""Friction problems for the tests of Siconos's text and of FCLIB, judged with no Carom."""

import math
import operator
import random
from dataclasses import dataclass

from command_case import CAROM, ROOT, CommandCase, need, read_csv

REAL_FILES = ROOT.parent / "shared/data/siconos"
TO_THE_END = ("--precision", "double", "--tolerance", "1e-12", "--sweeps", "20000")

Matrix = dict[tuple[int, int], float]


def misses_of_law(u: list[float], r: list[float], friction: list[float]) -> list[float]:
    misses = []
    for k, mu in enumerate(friction):
        own = slice(len(r) // len(friction) * k, len(r) // len(friction) * (k + 1))
        (rn, *rt), (un, *ut) = r[own], u[own]
        trial = [impulse - slip for impulse, slip in zip(rt, ut, strict=True)]
        share = min(1, mu * rn / math.hypot(*trial)) if any(trial) else 0
        misses += [abs(min(rn, un)), math.dist(rt, [share * each for each in trial])]
    return misses


@dataclass
class Local:
    """u = W r + q."""

    w: Matrix
    q: list[float]
    mu: list[float]
    dimension: int = 2

    def error(self, u: list[float], r: list[float]) -> float:
        """The most by which an answer misses that, or Coulomb's law."""
        own = list(self.q)
        for (row, column), value in self.w.items():
            own[row] += value * r[column]
        return max(math.dist(own, u), *misses_of_law(own, r, self.mu))


@dataclass
class Problem:
    """M v = H r + f and u = H'v + w."""

    m: Matrix
    h: Matrix
    f: list[float]
    w: list[float]
    mu: list[float]
    dimension: int = 2

    def error(self, v: list[float], r: list[float]) -> float:
        """The most by which an answer misses the balance or Coulomb's law."""
        misses = list(self.f)
        for (row, column), value in self.m.items():
            misses[row] -= value * v[column]
        for (row, column), value in self.h.items():
            misses[row] += value * r[column]
        misses += misses_of_law(self.u(v), r, self.mu)
        return max((abs(miss) for miss in misses), default=0)

    def u(self, v: list[float]) -> list[float]:
        u = list(self.w)
        for (row, column), value in self.h.items():
            u[column] += value * v[row]
        return u


def chain(bodies: int = 4, freedoms: int = 3, arms: float = 0.3) -> Problem:
    """Each body rests on the one before, and the first on the world. The tangents alternate."""
    draw = random.Random(1).uniform
    problem = Problem({}, {}, [], [], [])
    for body in range(bodies):
        mass, angle, sign = draw(1, 2), draw(1.2, 1.9), (-1) ** body
        for row, value in enumerate([mass, mass, mass / 3][:freedoms], body * freedoms):
            problem.m[row, row] = value
        problem.f += [draw(-1, 1), -1.0 - body, draw(-1, 1)][:freedoms]
        nx, ny = math.cos(angle), math.sin(angle)
        for end, push in [(body, 1), (body - 1, -1)][: body + 1]:
            normal = [push * nx, push * ny, draw(-arms, arms)]
            tangent = [sign * push * ny, -sign * push * nx, sign * draw(0.4, 0.6)]
            for axis in range(freedoms):
                problem.h[end * freedoms + axis, 2 * body] = normal[axis]
                problem.h[end * freedoms + axis, 2 * body + 1] = tangent[axis]
        problem.w += [draw(-0.2, 0.2), draw(-0.5, 0.5)]
        problem.mu.append([0.1, 0.9][body // 2 % 2])
    return problem


def cross(a: list[float], b: list[float]) -> list[float]:
    return [a[k - 2] * b[k - 1] - a[k - 1] * b[k - 2] for k in range(3)]


def tower(turned: bool, skew: float = 0) -> Problem:
    """A chain in 3D. If its bodies are turned, their spins are in their own axes, as in Siconos."""
    draw = random.Random(2).uniform

    def unit(vector: list[float]) -> list[float]:
        return [each / math.hypot(*vector) for each in vector]

    def frame(first: list[float]) -> list[list[float]]:
        second = unit(cross(first, [draw(-1, 1) for _ in range(3)]))
        return [unit(first), second, cross(unit(first), second)]

    problem, turns = Problem({}, {}, [], [], [], 3), []
    for body in range(4):
        own = frame([draw(-1, 1) for _ in range(3)])
        turns.append(own if turned else [[1, 0, 0], [0, 1, 0], [0, 0, 1]])
        for row, value in enumerate([draw(1, 2)] * 3 + [0.3, 0.5, 0.6], 6 * body):
            problem.m[row, row] = value
        problem.f += [draw(-1, 1), draw(-1, 1), -2.0 - body, *(draw(-0.3, 0.3) for _ in range(3))]
        n, s, t = frame([draw(-0.3, 0.3), draw(-0.3, 0.3), 1])
        axes = [n, [along + skew * up for along, up in zip(s, n, strict=True)], t]
        for end, push in [(body, 1), (body - 1, -1)][: body + 1]:
            arm = [draw(-0.2, 0.2), draw(-0.2, 0.2), -push * 0.5]
            for column, axis in enumerate(axes, 3 * body):
                moment = cross(arm, axis)
                spin = [sum(map(operator.mul, row, moment)) for row in turns[end]]
                for row, value in enumerate(axis + spin, 6 * end):
                    problem.h[row, column] = push * value
        w = [draw(-0.2, 0.2) for _ in range(3)]
        problem.w += [w[0], w[1] + skew * w[0], w[2]]
        problem.mu.append([0.1, 0.6][body % 2])
    return problem


def changed(part: str, place: int | tuple[int, int], value: float) -> Problem:
    problem = chain()
    getattr(problem, part)[place] = value
    return problem


def lopsided(dimension: int) -> Local:
    """A chain without its bodies. Its W is not symmetric, so its transpose has another answer."""
    problem = chain() if dimension == 2 else tower(True)
    w: Matrix = {}
    for (row, i), left in problem.h.items():
        for (other, j), right in problem.h.items():
            if other == row:
                share = 0.9 if i < j else 1
                w[i, j] = w.get((i, j), 0) + share * left * right / problem.m[row, row]
    free = problem.u([f / problem.m[row, row] for row, f in enumerate(problem.f)])
    return Local(w, free, problem.mu, dimension)


def unsound_local_problems() -> list[tuple[Local, list[str]]]:
    cases = [(lopsided(2), words) for words in ["(4, 4)", "(3, 3)", "(2, 1) is nan", "q[5] is inf"]]
    del cases[0][0].w[4, 4]
    cases[1][0].w[3, 3] = -1
    cases[2][0].w[2, 1] = math.nan
    cases[3][0].q[5] = math.inf
    causes = [
        ["no positive diagonal", "contact 2's normal"],
        ["contact 1's tangent, is -1"],
        [],
        [],
    ]
    return [(local, [at, *cause]) for (local, at), cause in zip(cases, causes, strict=True)]


def flexible_problems() -> list[tuple[Problem, list[str]]]:
    """Each with the words for why it is not of rigid bodies."""
    stretched, slanted, odd, joined = chain(), chain(), chain(), chain()
    stretched.h = {place: 2 * value for place, value in stretched.h.items()}
    slanted.h.update({(0, 1): 0.8, (1, 1): 0.6})
    odd.m[12, 12] = 1
    odd.f.append(3)
    for k in range(12):  # a ring, so that the factors fill in
        joined.m.update({(k, (k + 5) % 12): 0.1, ((k + 5) % 12, k): -0.05})
    pivoted = changed("m", (0, 0), 1e-4)
    pivoted.m.update({(0, 3): 1, (3, 0): -1})
    bent, twisted = tower(True), tower(True)
    bent.m[8, 8], twisted.h[9, 4] = 7, 1
    return [
        (joined, ["M couples bodies"]),
        (pivoted, ["M couples bodies"]),
        (changed("m", (4, 4), 7), ["not a rigid body's at body 1"]),
        (changed("m", (3, 4), 0.1), ["not a rigid body's at body 1"]),
        (changed("m", (3, 5), 0.1), ["not a rigid body's at body 1"]),
        (odd, ["13 rows"]),
        (changed("h", (11, 2), 1), ["contact 1 has three bodies"]),
        (changed("h", (0, 1), 0.5), ["contact 0", "tangent is not of length 1"]),
        (changed("h", (3, 2), 0.5), ["contact 1", "equally and oppositely"]),
        (stretched, ["contact 0", "normal is not of length 1"]),
        (slanted, ["contact 0", "right angles"]),
        (bent, ["not a rigid body's at body 1"]),
        (twisted, ["no rigid body gives", "body 1"]),
        (tower(True, 0.3), ["contact 0", "tangents are not unit vectors at right angles"]),
    ]


def unsound_problems() -> list[tuple[Problem, list[str]]]:
    """Each with the words of its refusal, which are the same in every format."""
    lone, singular = chain(), chain()
    lone.h = {place: value for place, value in lone.h.items() if place[1] < 6}
    singular.m.update({(0, 0): 0.1, (0, 3): 0.3, (3, 0): 0.3, (3, 3): 0.9})
    return [
        (changed("m", (5, 5), -1), ["M's entry (5, 5) is -1", "must be positive"]),
        (singular, ["M is singular"]),
        (changed("m", (5, 5), 1e300), ["body 1", "1e+300", "cannot hold"]),
        (lone, ["contact 3", "touches no body", "no positive diagonal"]),
        (changed("h", (12, 0), 1), ["(12, 0) is out of range"]),
        (changed("h", (0, -1), 1), ["(0, -1) is out of range"]),
        (changed("h", (2, 1), math.nan), ["(2, 1) is nan"]),
        (changed("m", (0, 0), math.inf), ["(0, 0) is inf"]),
        (changed("f", 5, math.nan), ["f[5] is nan"]),
        (changed("w", 3, math.inf), ["w[3] is inf"]),
        (changed("mu", 2, -0.5), ["mu[2] is -0.5"]),
        (changed("mu", 2, math.nan), ["mu[2] is nan"]),
    ]


class ProblemCase(CommandCase):
    def solved(self, name: str, *options: str) -> tuple[list[list[float]], list[dict[str, str]]]:
        """Each body's velocities, and the contacts."""
        self.carom("solve", name, *(options or TO_THE_END), "-o", "solved")
        bodies = read_csv(self.folder / "solved/bodies.csv")
        keys = [key for key in bodies[0] if key.startswith(("vx", "vy", "vz", "omega"))]
        velocities = [[float(row[key]) for key in keys] for row in bodies]
        return velocities, read_csv(self.folder / "solved/contacts.csv")

    def assert_solves(self, name: str, problem: Problem, within: float = 1e-10) -> None:
        """For a chain. Its contact k has its body k as B, unless it touches the world."""
        velocities, contacts = self.solved(name)
        freedoms = len(problem.f) // len(problem.mu)
        v = [value for body in velocities[:-1] for value in body[:freedoms]]
        r = []
        for k, row in enumerate(contacts):
            r += [float(row["jn"]), (-1) ** k * float(row["jt"])]
        self.assertEqual(velocities[-1], [0, 0, 0])
        self.assertGreater(min(r[::2]), 0)
        self.assertLess(problem.error(v, r), within)

    def need_cxsparse(self) -> None:
        need(b"built without CXSparse" not in CAROM.read_bytes(), "CXSparse")

    def answer(self, name: str, *options: str) -> tuple[list[float], list[float]]:
        """u and r, of a problem that has no rigid bodies."""
        self.carom("solve", name, *TO_THE_END[2:], *options, "--threads=1", "-o", "answer")
        rows = read_csv(self.folder / "answer/impulses.csv")
        u, r = ([float(row[key]) for row in rows for key in row if key[0] == x] for x in "ur")
        return u, r

    def velocities(self) -> list[float]:
        return [float(row["v"]) for row in read_csv(self.folder / "answer/velocities.csv")]

    def real_file(self, name: str) -> str:
        if not (REAL_FILES / name).exists():
            self.skipTest(f"{REAL_FILES} is absent")
        return str(REAL_FILES / name)
