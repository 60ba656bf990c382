"""Global friction problems for the tests of Siconos's text and of FCLIB, judged with no Carom."""

import math
import operator
import random
from dataclasses import dataclass

from command_case import ROOT, CommandCase, read_csv

REAL_FILES = ROOT.parent / "shared/data/siconos"
TO_THE_END = ("--precision", "double", "--tolerance", "1e-12", "--sweeps", "20000")

Matrix = dict[tuple[int, int], float]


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
        misses, u = list(self.f), self.u(v)
        for (row, column), value in self.m.items():
            misses[row] -= value * v[column]
        for (row, column), value in self.h.items():
            misses[row] += value * r[column]
        for k, mu in enumerate(self.mu):
            own = slice(self.dimension * k, self.dimension * (k + 1))
            (rn, *rt), (un, *ut) = r[own], u[own]
            trial = [impulse - slip for impulse, slip in zip(rt, ut, strict=True)]
            share = min(1, mu * rn / math.hypot(*trial)) if any(trial) else 0
            misses += [min(rn, un), math.dist(rt, [share * each for each in trial])]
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


def unsound_problems() -> list[tuple[Problem, list[str]]]:
    """Each with the words of its refusal, which are the same in every format."""
    lone, stretched, skewed, odd = chain(), chain(), chain(), chain()
    lone.h = {place: value for place, value in lone.h.items() if place[1] < 6}
    stretched.h = {place: 2 * value for place, value in stretched.h.items()}
    skewed.h.update({(axis, 1): skewed.h[axis, 0] for axis in range(2)})
    odd.m[12, 12] = 1
    odd.f.append(0)
    return [
        (changed("m", (2, 3), 0.1), ["M couples bodies 0 and 1", "(2, 3)"]),
        (changed("m", (4, 4), 7), ["not a rigid body's at body 1"]),
        (changed("m", (3, 4), 0.1), ["not a rigid body's at body 1"]),
        (changed("m", (3, 5), 0.1), ["not a rigid body's at body 1"]),
        (changed("m", (5, 5), -1), ["not a rigid body's at body 1"]),
        (changed("m", (5, 5), 1e300), ["body 1", "1e+300", "cannot hold"]),
        (odd, ["13 rows"]),
        (changed("h", (11, 2), 1), ["contact 1 has three bodies"]),
        (changed("h", (0, 1), 0.5), ["contact 0", "tangent is not of length 1"]),
        (changed("h", (3, 2), 0.5), ["contact 1", "equally and oppositely"]),
        (lone, ["contact 3", "touches no body"]),
        (stretched, ["contact 0", "normal is not of length 1"]),
        (skewed, ["contact 0", "right angles"]),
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

    def real_file(self, name: str) -> str:
        if not (REAL_FILES / name).exists():
            self.skipTest(f"{REAL_FILES} is absent")
        return str(REAL_FILES / name)
