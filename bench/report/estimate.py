"""Medians with intervals, and numbers as people read them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

TIE_BAND = 0.02


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float
    high: float

    def __str__(self) -> str:
        if self.low == self.high:
            return short(self.median)
        return f"{short(self.median)} [{short(self.low)}, {short(self.high)}]"

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.median, factor * self.low, factor * self.high)

    def inverse(self) -> "Estimate":
        return Estimate(1 / self.median, 1 / self.high, 1 / self.low)


def exactly(value: float) -> Estimate:
    return Estimate(value, value, value)


def standing(speed_up: Estimate) -> str:
    """What a ratio's interval shows, as bench/harness/statistics.c judges it."""
    if speed_up.low == speed_up.high != 1:
        return "undecided"
    if speed_up.low >= 1 / (1 + TIE_BAND) and speed_up.high <= 1 + TIE_BAND:
        return "tie"
    return "ahead" if speed_up.low > 1 else "behind" if speed_up.high < 1 else "undecided"


def short(value: float) -> str:
    """Three digits, which is more than the noise allows."""
    if value >= 99.5:
        return f"{value:.0f}" if value < 1e12 else f"{value:.3g}"
    return f"{value:.1f}" if value >= 9.95 else f"{value:.2f}" if value >= 0.1 else f"{value:.3g}"


def count(value: float) -> str:
    """As sizes are typed: 100k, 1M."""
    for unit, suffix in [(1e9, "G"), (1e6, "M"), (1e3, "k")]:
        if value >= unit:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:.4g}"


def power_of_ten(value: float) -> str:
    """As tolerances are typed: 1e-4, 0.1."""
    digits, power = f"{value:.5e}".split("e")
    return f"{value:g}" if -1 <= int(power) <= 2 else f"{float(digits):g}e{int(power)}"


def byte_size(size: float) -> str:
    unit, name = (2**20, "MiB") if size >= 2**20 else (2**10, "KiB")
    return f"{float(short(size / unit)):g} {name}"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@cache
def values_to_cut(values: int) -> int:
    """From each end, for 95%: the count below the median is binomial."""
    cut, term, tail = 0, values, 1 + values
    while 40 * tail <= 2**values:
        cut += 1
        term = term * (values - cut) // (cut + 1)
        tail += term
    return cut


def estimate(values: Sequence[float]) -> Estimate:
    """The same interval as bench/harness/statistics.c gives."""
    ordered, cut = sorted(values), values_to_cut(len(values))
    return Estimate(statistics.median(ordered), ordered[cut], ordered[-1 - cut])
