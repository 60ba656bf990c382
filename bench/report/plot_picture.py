"""A window on each solved set: where do its force chains run?"""

# mypy: disable-error-code="import"
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib
from canvas import Canvas, Point
from exhibits import Panel
from model import Machine, Picture, grouped
from palette import INK, MUTED, RULE
from tables import Table
from typed import BadInput, build

LEVELS = 8


@dataclass
class Body:
    x: float
    y: float
    fixed: bool
    radius: float = 0
    length: float = 0
    angle: float = 0


@dataclass
class Stroke:
    """A contact, as a line along its normal."""

    ax: float
    ay: float
    bx: float
    by: float
    jn: float


def rows_of(kind: Any, columns: dict[str, Any], place: str) -> Any:
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise BadInput(f"{place} must have columns of one length")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return build(Sequence[kind], rows, place)


def outline(body: Body, is_box: bool, corners: int) -> list[Point]:
    half, radius = body.length / 2, body.radius
    if is_box and half > 0 and radius > 0:
        local = [(half, radius), (-half, radius), (-half, -radius), (half, -radius)]
    else:
        turns = [2 * math.pi * (k + 0.5) / corners for k in range(corners)]
        local = [
            (math.copysign(half, math.cos(t)) + radius * math.cos(t), radius * math.sin(t))
            for t in turns
        ]
    cos, sin = math.cos(body.angle), math.sin(body.angle)
    return [(body.x + cos * x - sin * y, body.y + sin * x + cos * y) for x, y in local]


def draw(picture: Picture, bodies: list[Body], strokes: list[Stroke], canvas: Canvas) -> None:
    xs, ys = zip(*(end for s in strokes for end in [(s.ax, s.ay), (s.bx, s.by)]), strict=True)
    radii = sorted(abs(body.radius) for body in bodies)
    reach = 0.52 * (max(max(xs) - min(xs), max(ys) - min(ys)) + 3 * radii[len(radii) // 2] or 1)
    x, y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    canvas.label("x", "y" if picture.slice_y is None else f"z, at y = {picture.slice_y:.6g}")
    canvas.axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    canvas.axes.grid(False)
    canvas.left, canvas.right, canvas.height, canvas.shared = 0.75, 0.15, 3.7, ""
    # A large body, such as a drum, may hold the rest.
    for (fixed, large), own in grouped(bodies, lambda b: (b.fixed, b.radius > reach / 2)).items():
        canvas.polygons(
            [
                outline(b, picture.shapes == "boxes", 12 if b.radius < reach / 20 else 96)
                for b in own
            ],
            facecolor="none" if large else RULE,
            edgecolor=INK if fixed else MUTED,
            linewidth=1 if fixed else 0.25,
        )
    width, step = min(2.2, 46 / math.sqrt(len(strokes))), max(s.jn for s in strokes) / LEVELS
    levels = grouped(strokes, lambda s: min(LEVELS, math.ceil(s.jn / step)) if s.jn > 0 else 0)
    for level, alike in sorted(levels.items()):
        # Without the darkest and lightest ends, which one theme or the other would lose.
        paint = matplotlib.colormaps["plasma"](0.95 - 0.1 * level) if level else MUTED
        style = {"color": paint, "linewidth": width * (0.45 + 0.3 * level) if level else 0.3}
        canvas.strokes([((s.ax, s.ay), (s.bx, s.by)) for s in alike], **style)
        canvas.key_line(f"≤ {level * step:.3g}" if level else "0", **style)


def panel(picture: Picture, file: str) -> Panel:
    place = f"{file}: the picture of {picture.set}:"
    bodies = rows_of(Body, picture.bodies, f"{place} bodies")
    strokes = rows_of(Stroke, picture.contacts, f"{place} contacts")
    impulses = [stroke.jn for stroke in strokes]
    row = [len(impulses), sum(jn > 0 for jn in impulses), max(impulses)]
    table = Table(picture.set, ["Contacts shown", "Pushing", "Largest impulse"], [row])
    caption = f"The axes count from ({', '.join(f'{at:.6g}' for at in picture.origin)})."
    return Panel(table, partial(draw, picture, bodies, strokes), caption)


def panels(machine: Machine) -> list[Panel]:
    """Of each set, from the latest file. The first of each family comes before the others."""
    found = [(picture, results.name) for results in machine.files for picture in results.pictures]
    latest = [own[0] for own in grouped(found, lambda entry: entry[0].set).values()]
    families = grouped(latest, lambda entry: re.split("[-/]", entry[0].set)[0]).values()
    ordered = [own[0] for own in families] + [entry for own in families for entry in own[1:]]
    return [panel(*entry) for entry in ordered]
