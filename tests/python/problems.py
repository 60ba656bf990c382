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
