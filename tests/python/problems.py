"""Sets as dicts of arrays, and what the tests of the package share."""

import carom
import numpy as np
from command_case import ROOT, CommandCase

VECTORS = ROOT / "tests/data/vectors"
VELOCITIES = ["vx", "vy", "omega"]


def read_table(path):
    table = np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
    return {
        name: table[name].astype(int if name in ("a", "b") else float)
        for name in table.dtype.names
        if name not in ("regime", "id")
    }


def vector(name="packing"):
    """Fresh bodies and contacts, with room for the impulses."""
    bodies, contacts = (
        read_table(VECTORS / name / f"{part}.csv") for part in ("bodies", "contacts")
    )
    bodies |= {"inv_mass": 1 / bodies["mass"], "inv_inertia": 1 / bodies["inertia"]}
    impulses = {key: np.zeros(len(contacts["a"])) for key in ("jn", "jt")}
    return carom.columns(bodies, ignore=["x", "y", "mass", "inertia"]), impulses | contacts


def tangle(dimensions, seed=1):
    """A small network with all that a solve takes. Bodies 0 and 5 are fixed, and 1 cannot turn."""
    random, count, axes = np.random.default_rng(seed), 12, "xyz"[:dimensions]
    spins = ["omega"] if dimensions == 2 else ["omega_" + axis for axis in axes]
    names = [*("v" + axis for axis in axes), *spins, *("kick_" + each for each in (*axes, *spins))]
    bodies = {name: random.uniform(-1, 1, count) for name in names}
    bodies["inv_mass"] = random.uniform(0.5, 2, count) * ~np.isin(range(count), [0, 5])
    root = random.uniform(-0.3, 0.3, (count, 3, 3)) + np.eye(3)
    tensor = root @ root.swapaxes(1, 2) * ~np.isin(range(count), [0, 1, 5])[:, None, None]
    if dimensions == 2:
        bodies["inv_inertia"] = tensor[:, 0, 0]
    for i, j in zip(*np.triu_indices(3 if dimensions == 3 else 0), strict=True):
        bodies[f"inv_inertia_{axes[i]}{axes[j]}"] = tensor[:, i, j]

    a, b = np.array([(k, (k + 1) % count) for k in range(count)] + [(5, 0), (0, 8), (3, 9)]).T
    normal = random.normal(size=(dimensions, len(a)))
    normal /= np.linalg.norm(normal, axis=0)
    is_round = np.arange(len(a)) % 3 == 0
    contacts = dict(a=a, b=b) | {"n" + axis: n for axis, n in zip(axes, normal, strict=True)}
    for side in "ra", "rb":
        contacts[side] = random.uniform(0.2, 1, len(a)) * is_round
        contacts |= {side + axis: random.uniform(-1, 1, len(a)) * ~is_round for axis in axes}
    for name in "friction", "restitution", "tangential_restitution":
        contacts[name] = random.uniform(0, 0.5, len(a))
    contacts["bias"] = random.choice([0, 0.3, -0.3], len(a))
    for name in ["surface_speed"] if dimensions == 2 else ["surface_v" + axis for axis in axes]:
        contacts[name] = random.uniform(-1, 1, len(a))
    return bodies, contacts


def structured(table, real="f8", index="i8"):
    """Packed behind one byte, so that no field is aligned."""
    fields = [("pad", "u1"), *((name, index if name in ("a", "b") else real) for name in table)]
    array = np.zeros(len(next(iter(table.values()))), fields)
    for name, column in table.items():
        array[name] = column
    return array[list(table)]


def results(bodies, contacts):
    columns = [*(bodies[name] for name in VELOCITIES), contacts["jn"], contacts["jt"]]
    return np.concatenate(columns).astype("f4").tobytes()


class PackageCase(CommandCase):
    def refusal(self, pattern, call, *arguments, **keywords):
        with self.assertRaisesRegex(carom.Error, pattern) as raised:
            call(*arguments, **keywords)
        return raised.exception
