"""Fills dataclasses from JSON by their annotations, and names the place of any fault."""

import dataclasses
import json
import types
import typing
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

# Within these, the products and ratios that the plots take stay finite and above 0.
SMALLEST, LARGEST = 1e-60, 1e60
Positive = Annotated[float, "above 0"]
# A solver that diverges can reach any size. One that is too large to draw is read as None.
Residual = Annotated[float | None, "at least 0"]


class BadInput(Exception):
    pass


def printable(text: str) -> str:
    """XML cannot hold control codes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


def must_be(kind: str, value: object, place: str) -> BadInput:
    found = "missing" if value is None else json.dumps(value)[:40]
    return BadInput(f"{place} is {found}; it must be {kind}")


@cache
def members_of(kind: Any) -> list[tuple[str, Any, bool]]:
    """Each name, its type, and whether it must be given."""
    return [(f.name, f.type, f.default is dataclasses.MISSING) for f in dataclasses.fields(kind)]


def build_number(kind: Any, value: object, place: str) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise must_be("a number", value, place)
    if kind == Residual and value >= LARGEST:
        return None
    if abs(value) >= LARGEST:
        raise must_be(f"under {LARGEST}", value, place)
    if kind is int and (value < 0 or value != int(value)):
        raise must_be("a whole number", value, place)
    if (kind == Positive and value < SMALLEST) or (kind == Residual and value < 0):
        raise must_be(kind.__metadata__[0], value, place)
    return int(value) if kind is int else float(value)


def build(kind: Any, value: object, place: str) -> Any:
    """A member that is absent or null takes its default, and unknown members are passed over."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if kind is object or kind is bool:
        return value if kind is object else value is True
    if kind is str:
        if not isinstance(value, str):
            raise must_be("text", value, place)
        return printable(value)
    if kind in (int, float, Positive, Residual):
        return build_number(kind, value, place)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else build(parts[0], value, place)
    if origin is Sequence:
        if not isinstance(value, list):
            raise must_be("a list", value, place)
        return [build(parts[0], item, f"{place}[{k}]") for k, item in enumerate(value)]
    if not isinstance(value, dict):
        raise must_be("an object", value, place)
    if origin is dict:
        return {printable(k): build(parts[1], item, f"{place}.{k}") for k, item in value.items()}
    given = [(k, t) for k, t, needed in members_of(kind) if needed or value.get(k) is not None]
    try:
        return kind(**{k: build(t, value.get(k), f"{place}.{k}") for k, t in given})
    except ValueError as error:
        raise BadInput(f"{place}: {error}") from error
