"""Where a series of costs stepped, and how far it crept. docs/history.md gives the method.

All the arithmetic is on logarithms, so that a size is a ratio.
"""

# mypy: disable-error-code="import"
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy

SMALLEST_CHANGE = math.log1p(0.02)
SHORTEST_PIECE = 3  # so a level must hold for this many commits
FEWEST_TIMES = 2 * SHORTEST_PIECE
LEAST_NOISE = 0.002
ENDS_AT_ONCE = 64  # bounds the memory for a long history


class Change(NamedTuple):
    """From the point `before` to the point `after`, which for a step is the next one judged."""

    before: int
    after: int
    ratio: float


@dataclass
class Course:
    levels: dict[int, float] = field(default_factory=dict)  # fitted; an outlier has none
    steps: list[Change] = field(default_factory=list)
    creep: Change | None = None  # all the change that no step accounts for
    unconfirmed: Change | None = None  # the last points stand apart, but are too few for a step
    noise: float = 0  # the standard deviation from commit to commit, as a share


@dataclass
class Piece:
    """A level or a slope, fitted to the points from `first` to `last`."""

    first: int
    last: int
    mean: float
    slope: float

    def at(self, place: float) -> float:
        return self.mean + self.slope * (place - (self.first + self.last) / 2)

    def variance_at(self, place: float) -> float:
        """As a multiple of one point's."""
        size, offset = self.last - self.first + 1, place - (self.first + self.last) / 2
        return 1 / size + (12 * offset**2 / (size**3 - size) if self.slope else 0)


def without_outliers(logs: Sequence[float]) -> list[int]:
    """The points that lie near the median of five, which a step or a slope leaves in place."""
    spread = 1.05 * statistics.median(abs(b - a) for a, b in pairwise(logs))
    reach, kept = max(3.5 * spread, 1.5 * SMALLEST_CHANGE), list(range(len(logs)))
    for _ in range(2):  # an outlier among others shows only once they are gone
        starts = [max(0, min(k - 2, len(kept) - 5)) for k in range(len(kept))]
        medians = [statistics.median(logs[k] for k in kept[at : at + 5]) for at in starts]
        near = [k for k, mid in zip(kept, medians, strict=True) if abs(logs[k] - mid) <= reach]
        kept = near if len(near) >= SHORTEST_PIECE else kept
    return kept


def partition(logs: Sequence[float], piece_cost: float, slope_cost: float) -> list[Piece]:
    """The pieces with the least sum of squared errors and costs, by dynamic programming."""
    y: Any = numpy.array([logs[0], *logs]) - logs[0]
    borders: Any = numpy.arange(len(y))
    sum_y, sum_xy = y.cumsum(), ((borders - 1) * y).cumsum()
    least: Any = numpy.full(len(y), math.inf)
    least[0] = 0
    ending_at = {}
    for first_end in range(SHORTEST_PIECE, len(y), ENDS_AT_ONCE):
        # A row for each end, and a column for each start.
        ends = borders[first_end : first_end + ENDS_AT_ONCE, None]
        size, total = (ends - borders).clip(2), sum_y[ends] - sum_y
        moment = sum_xy[ends] - sum_xy - total * (ends + borders - 1) / 2
        slope = 12 * moment / (size * (size * size - 1))
        saving = (slope * moment - slope_cost).clip(0) * (size >= FEWEST_TIMES)
        # The sum of squares is the same for every partition, and is left out.
        cost = piece_cost - total**2 / size - saving
        cost[size < SHORTEST_PIECE] = math.inf
        for row, end in enumerate(ends[:, 0].tolist()):
            k = int((least + cost[row]).argmin())
            least[end] = least[k] + cost[row, k]
            ending_at[end] = k, total[row, k] / size[row, k], slope[row, k] if saving[row, k] else 0
    pieces, end = [], len(logs)
    while end:
        first, mean, rise = ending_at[end]
        pieces.append(Piece(first, end - 1, logs[0] + float(mean), float(rise)))
        end = first
    return pieces[::-1]


def errors_of(logs: Sequence[float], pieces: list[Piece]) -> list[float]:
    return [logs[k] - p.at(k) for p in pieces for k in range(p.first, p.last + 1)]


def noise_about(logs: Sequence[float], pieces: list[Piece]) -> tuple[float, float]:
    """A point's variance, and that which counts for a mean, as a runner has slow days."""
    errors = errors_of(logs, pieces)
    squares = sum(error**2 for error in errors) + 1e-30
    freedom = max(1, len(logs) + 1 - sum(2 + bool(piece.slope) for piece in pieces))
    # Each fitted number takes some correlation out of the errors, and this puts it back.
    correlation = sum(a * b for a, b in pairwise(errors)) / squares + 1 - freedom / len(logs)
    correlation = min(max(correlation, 0), 0.7)
    variance = squares / freedom
    return variance, variance * (1 + correlation) / (1 - correlation)


def fit(logs: Sequence[float]) -> tuple[list[Piece], float]:
    """The pieces, and the variance at which they were paid for."""
    count = len(logs)
    differences = [b - a for a, b in pairwise(logs)]
    usual = statistics.median(differences)
    smaller = sorted(abs(d - usual) for d in differences)[: math.ceil(0.8 * len(differences))]
    # The smallest four fifths of normal differences have 0.875 of one point's variance.
    variance = max(statistics.fmean(d * d for d in smaller) / 0.875, LEAST_NOISE**2)
    doubt = 1 + 12 / count  # few points tell the noise badly
    while True:
        price = doubt * variance
        pieces = partition(logs, price * (2 * math.log(count) + 8), price * (math.log(count) + 3))
        _, found = noise_about(logs, pieces)
        if len(pieces) == 1 and not pieces[0].slope or found < 1.1 * variance:
            return [part for piece in pieces for part in as_levels(logs, piece)], price
        variance = found


def as_levels(logs: Sequence[float], piece: Piece) -> list[Piece]:
    """A slope is cheaper than a step, and so may stand in for one that fits better."""
    if not piece.slope:
        return [piece]
    y: Any = numpy.array(logs[piece.first : piece.last + 1]) - piece.mean
    size = len(y)
    left: Any = numpy.arange(SHORTEST_PIECE, size - SHORTEST_PIECE + 1)
    savings = y.cumsum()[left - 1] ** 2 * size / (left * (size - left))
    if savings.max() <= piece.slope**2 * (size**3 - size) / 12:
        return [piece]
    cut = piece.first + int(left[savings.argmax()])
    ends = [(piece.first, cut - 1), (cut, piece.last)]
    return [Piece(a, b, statistics.fmean(logs[a : b + 1]), 0) for a, b in ends]


def least_ramp_error(logs: Sequence[float], before: Piece, after: Piece) -> float:
    """Of a level, a slope through the pieces' border, and another level, all without a jump."""
    y: Any = numpy.array(logs[before.first : after.last + 1])
    x: Any = numpy.arange(before.first, after.last + 1)
    reaches = [0, 1, 2, 3, 4, 6, 8, 11, 15, 20, len(logs)]
    starts = {max(before.first, before.last - reach) for reach in reaches}
    ends = {min(after.last, after.first + reach) for reach in reaches}
    ramps: Any = numpy.array(
        [x.clip(a, b) for a in starts for b in ends if b - a + 1 >= FEWEST_TIMES], float
    )
    ramps -= ramps.mean(axis=1, keepdims=True)
    return float(y.var() * len(y) - ((ramps @ y) ** 2 / (ramps**2).sum(axis=1)).max())


def is_step(logs: Sequence[float], before: Piece, after: Piece, variance: float) -> bool:
    """Two levels are a step unless a ramp fits clearly better. Beside a slope, which may merely
    bend, the jump must prove itself."""
    middle = before.last + 0.5
    jump = abs(after.at(middle) - before.at(middle))
    if jump <= SMALLEST_CHANGE:
        return False
    lead = least_ramp_error(logs, before, after)
    lead -= sum(error**2 for error in errors_of(logs, [before, after]))
    if not (before.slope or after.slope):
        return lead > -2 * variance
    error = math.sqrt(variance * (before.variance_at(middle) + after.variance_at(middle)))
    return jump > 4.5 * error and lead > 9 * variance


def course_of_times(times: Sequence[float]) -> Course:
    if len(times) < FEWEST_TIMES:
        return Course()
    every_log = [math.log(time) for time in times]
    kept = without_outliers(every_log)
    logs = [every_log[k] for k in kept]
    pieces, variance = fit(logs)
    course = Course(noise=math.sqrt(noise_about(logs, pieces)[0]))
    course.levels = {kept[k]: math.exp(p.at(k)) for p in pieces for k in range(p.first, p.last + 1)}
    level = pieces[-1].at(len(logs) - 1)
    creep, moving = (
        level - pieces[0].at(0),
        [k for p in pieces if p.slope for k in (p.first, p.last)],
    )
    for before, after in pairwise(pieces):
        if is_step(logs, before, after, variance):
            jump = after.at(before.last + 0.5) - before.at(before.last + 0.5)
            course.steps.append(Change(kept[before.last], kept[after.first], math.exp(jump)))
            creep -= jump
        else:
            moving += [before.last, after.first]
    error = math.sqrt(variance * (pieces[0].variance_at(0) + pieces[-1].variance_at(len(logs) - 1)))
    if moving and abs(creep) > max(SMALLEST_CHANGE, 3.5 * error):
        course.creep = Change(kept[min(moving)], kept[max(moving)], math.exp(creep))
    tail = [log - level for log in every_log[kept[-1] + 1 :]]
    if tail and (min(tail) > 0 or max(tail) < 0):
        course.unconfirmed = Change(kept[-1], kept[-1] + 1, math.exp(min(tail, key=abs)))
    return course


def course_of_counts(counts: Sequence[float]) -> Course:
    """A count has no noise to speak of, so each difference is taken as it stands."""
    changes = [Change(k, k + 1, b / a) for k, (a, b) in enumerate(pairwise(counts))]
    course = Course(dict(enumerate(counts)))
    course.steps = [c for c in changes if abs(math.log(c.ratio)) > SMALLEST_CHANGE]
    small = [c for c in changes if 0 < abs(math.log(c.ratio)) <= SMALLEST_CHANGE]
    creep = math.prod(change.ratio for change in small)
    if abs(math.log(creep)) > SMALLEST_CHANGE:
        course.creep = Change(small[0].before, small[-1].after, creep)
    return course
