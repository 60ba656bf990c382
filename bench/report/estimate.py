"""Medians with their intervals, and numbers as people read them."""

from dataclasses import dataclass

from typed import Positive


@dataclass(frozen=True)
class Estimate:
    """The command works these out, and says of a margin what it shows."""

    median: Positive
    low: Positive
    high: Positive
    standing: str = ""

    def __post_init__(self) -> None:
        if self.median < self.low or self.median > self.high:
            raise ValueError("the median lies outside its interval")

    def __str__(self) -> str:
        return f"{short(self.median)} {self.interval}".strip()

    @property
    def interval(self) -> str:
        return f"[{short(self.low)}, {short(self.high)}]" if self.low < self.high else ""

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.median, factor * self.low, factor * self.high)

    def inverse(self) -> "Estimate":
        return Estimate(1 / self.median, 1 / self.high, 1 / self.low)


def exactly(value: float) -> Estimate:
    return Estimate(value, value, value)


def between(median: float, low: float, high: float) -> Estimate:
    """An end that is 0 was not recorded."""
    return Estimate(median, low or median, high or median)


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
