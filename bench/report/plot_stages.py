"""Where the time goes: plan, load, sweep, store."""

from functools import partial
from typing import Any

from canvas import Canvas
from estimate import Estimate, plural
from model import Case, TimedSet, grouped
from palette import INK, MUTED
from section import Panel, Section, figure
from svg import KERNEL_MARK

# A kernel keeps its colour, so stages differ in how much of it they have.
FILLS = {"plan": 0.0, "load": 0.5, "sweep": 1.0, "store": 0.22}
MOST_BARS = 12
Bar = dict[str, Case]


def bars_of(timed_set: TimedSet) -> list[Bar]:
    by_variant = grouped(timed_set.cases, lambda case: case.variant).values()
    bars = [{case.stage: case for case in own} for own in by_variant]
    whole = [bar for bar in bars if {"load", "sweep", "store"} <= set(bar)]
    return sorted(whole, key=lambda bar: sum(t.median for t in parts(timed_set, bar).values()))


def parts(timed_set: TimedSet, bar: Bar) -> dict[str, Estimate]:
    sweeps = bar["sweep"].sweeps or timed_set.sweeps
    return {s: bar[s].time.times(sweeps if s == "sweep" else 1) for s in FILLS if s in bar}


def fill(colour: str, stage: str) -> dict[str, Any]:
    return {"facecolor": f"{colour}{round(255 * FILLS[stage]):02x}", "edgecolor": colour}


def draw(timed_set: TimedSet, bars: list[Bar], canvas: Canvas) -> None:
    canvas.label("ns per contact", "")
    whiskers = []
    for row, bar in enumerate(bars):
        kernel, start = bar["sweep"].kernel, 0.0
        for index, (stage, time) in enumerate(parts(timed_set, bar).items()):
            style = {"gid": KERNEL_MARK + kernel, **fill(canvas.palette[kernel].colour, stage)}
            canvas.axes.barh(row, time.median, 0.66, start, linewidth=0.7, **style)
            level = row + 0.12 * (index - 1.5)
            whiskers.append(((start + time.low, level), (start + time.high, level)))
            start += time.median
    canvas.strokes(whiskers, color=INK, linewidth=0.7)
    canvas.name_rows([bar["sweep"].variant for bar in bars], 0.3)
    canvas.axes.set_xlim(left=0)
    counts = {bar["sweep"].sweeps or timed_set.sweeps for bar in bars}
    sweeps = plural(min(counts), "sweep") if len(counts) == 1 else "sweeps"
    for stage in FILLS:
        canvas.key_patch(sweeps if stage == "sweep" else stage, **fill(MUTED, stage))


def panel(timed_set: TimedSet) -> Panel:
    bars = bars_of(timed_set)
    rows = [
        [
            bar["sweep"].variant,
            *(figure(parts(timed_set, bar).get(stage)) for stage in FILLS),
            figure(bar["total"].time if "total" in bar else None),
        ]
        for bar in bars
    ]
    shown = [
        bar
        for rank, bar in enumerate(bars, 1)
        if rank < MOST_BARS or rank == len(bars) or bar["sweep"].is_peer
    ]
    caption = f"From {timed_set.file}."
    if len(shown) < len(bars):
        caption += f" These are the fastest and the slowest of {len(bars)}."
    header = ["Variant", "plan", "load", "sweeps", "store", "total"]
    return Panel(
        timed_set.name, timed_set.name, partial(draw, timed_set, shown), caption, header, rows
    )


SECTION = Section(
    "stages",
    "Where the time goes",
    "Each stage is timed apart, and the line at its end is its own interval. A plan can serve many "
    "solves, and `plain` needs none. A whole solve can take less than the sum, for it works out a "
    "contact's constants inside its first sweep.",
    "carom bench pile:100k -o stages.json",
    lambda machine: [
        panel(timed_set)
        for timed_set in machine.best_timed_sets(lambda timed_set: len(bars_of(timed_set)))
    ],
)
