"""A window on each set, by colour and by impulse."""

import math
from functools import partial

from canvas import Canvas, Point, gradient
from estimate import plural
from model import Body, Machine, Picture, grouped
from palette import INK, MUTED, RULE
from section import Panel, Section

# fmt: off
COLOURS = [
    "#4e79a7", "#f28e2b", "#e15759", "#59a14f", "#b07aa1", "#d4b12f", "#3fb5b0", "#ff8da1",
    "#9c755f", "#7b6cf6", "#a3c93a", "#d43fa8", "#2f7f6f", "#7fb2f0", "#b8501e", "#8c8c5a",
]
# fmt: on
LEVELS = 8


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


def draw_bodies(picture: Picture, canvas: Canvas) -> float:
    """Returns a width that suits the contacts' lines."""
    xs, ys = zip(*(end for stroke in picture.strokes for end in stroke.ends), strict=True)
    radii = sorted(abs(body.radius) for body in picture.bodies)
    extent = max(max(xs) - min(xs), max(ys) - min(ys)) + 3 * radii[len(radii) // 2]
    reach = 0.52 * (extent or 1)
    x, y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    upward = "y" if picture.slice_y is None else "z"
    canvas.label("x (the set's unit of length)", f"{upward} (the set's unit of length)")
    canvas.axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    canvas.axes.grid(False)
    canvas.left, canvas.right, canvas.height, canvas.shared = 0.75, 0.15, 3.7, ""
    for fixed, bodies in grouped(picture.bodies, lambda body: body.fixed).items():
        outlines = [
            outline(body, picture.boxes, 12 if body.radius < reach / 20 else 96) for body in bodies
        ]
        large = [body.radius > reach / 2 for body in bodies]  # such as a drum, which holds the rest
        style = {"edgecolor": INK if fixed else MUTED, "linewidth": 1 if fixed else 0.25}
        for hollow in (False, True):
            own = [line for line, big in zip(outlines, large, strict=True) if big == hollow]
            canvas.polygons(own, facecolor="none" if hollow else RULE, **style)
    return min(2.2, 46 / math.sqrt(len(picture.strokes)))


def draw_colours(picture: Picture, canvas: Canvas) -> None:
    width = draw_bodies(picture, canvas)
    for colour, own in sorted(grouped(picture.strokes, lambda stroke: stroke.colour).items()):
        paint = INK if colour < 0 else COLOURS[colour % len(COLOURS)]
        style = {"color": paint, "linestyle": "-" if colour < len(COLOURS) else (0, (1, 0.5))}
        canvas.strokes([stroke.ends for stroke in own], linewidth=width, **style)
        canvas.key_line("overflow" if colour < 0 else str(colour), linewidth=2.5, **style)


def draw_impulses(picture: Picture, canvas: Canvas) -> None:
    width = draw_bodies(picture, canvas)
    step = max(stroke.impulse for stroke in picture.strokes) / LEVELS
    levels = grouped(
        picture.strokes,
        lambda stroke: min(LEVELS, math.ceil(stroke.impulse / step)) if stroke.impulse > 0 else 0,
    )
    for level, own in sorted(levels.items()):
        paint = gradient((level - 1) / (LEVELS - 1)) if level else MUTED
        style = {"color": paint, "linewidth": width * (0.45 + 0.3 * level) if level else 0.3}
        canvas.strokes([stroke.ends for stroke in own], **style)
        canvas.key_line(f"≤ {level * step:.3g}" if level else "0", **style)


def panels_of(picture: Picture) -> list[Panel]:
    timed_set, (x, y) = picture.timed_set, picture.origin
    where = (
        f"{len(picture.strokes):,} of {plural(timed_set.contacts, 'contact')}; "
        f"the axes count from ({x:.6g}, {y:.6g})."
    )
    if picture.slice_y is not None:
        where = f"A slice at y = {picture.slice_y:.6g}, with {where}"
    by_colour = sorted(grouped(picture.strokes, lambda stroke: stroke.colour).items())
    impulses = [stroke.impulse for stroke in picture.strokes]
    return [
        Panel(
            f"{timed_set.name} colours",
            f"{timed_set.name}, by colour",
            partial(draw_colours, picture),
            f"{where} The whole set has {plural(timed_set.colours, 'colour')}.",
            ["Colour", "Contacts shown"],
            [["overflow" if c < 0 else str(c), str(len(own))] for c, own in by_colour],
        ),
        Panel(
            f"{timed_set.name} impulses",
            f"{timed_set.name}, by normal impulse",
            partial(draw_impulses, picture),
            f"After {plural(timed_set.sweeps, 'sweep')}, in the set's unit of mass times speed.",
            ["Contacts shown", "Pushing", "Largest impulse"],
            [[str(len(impulses)), str(sum(j > 0 for j in impulses)), f"{max(impulses):.3g}"]],
        ),
    ]


def panels(machine: Machine) -> list[Panel]:
    pictures = [picture for results in machine.files for picture in results.pictures]
    latest = [own[0] for own in grouped(pictures, lambda picture: picture.timed_set.name).values()]
    # One of each kind comes first.
    kinds = grouped(
        latest, lambda picture: picture.timed_set.family.removesuffix("-shuffled")
    ).values()
    ordered = [own[0] for own in kinds] + [picture for own in kinds for picture in own[1:]]
    return [panel for picture in ordered for panel in panels_of(picture)]


SECTION = Section(
    "picture",
    "The sets",
    "Each line is a contact, drawn along its normal. Contacts of one colour share no movable body, "
    "so they are solved together; these colours have nothing to do with the kernels'. A set needs "
    "the columns `x` and `y` to be drawn. Of a 3D set, only the bodies that one upright slice "
    "cuts are shown, with the contacts between them.",
    "carom bench pile:10k --filter solve/plain --picture -o picture.json",
    panels,
)
