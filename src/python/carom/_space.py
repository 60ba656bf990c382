"""Which columns a set has, in 2D or 3D, as the library lists them."""

from functools import cache
from typing import NamedTuple

from . import _native


class Space(NamedTuple):
    dimensions: int
    bodies: list[str]  # the inputs that hold reals
    contacts: list[str]
    body_results: list[str]  # the outputs, without their "out_"
    contact_results: list[str]
    velocities: list[str]  # the linear ones, and then the spins
    impulses: list[str]  # jn, and then the components of jt


@cache
def space_of(dimensions: int, steps: bool = False) -> Space:
    def results(steps: bool) -> list[list[str]]:
        outputs = _native.columns_of(dimensions, steps)[1::2]
        return [[name.removeprefix("out_") for name in names] for names in outputs]

    inputs = _native.columns_of(dimensions, steps)[::2]
    return Space(dimensions, *inputs, *results(steps), *results(False))
