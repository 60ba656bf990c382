"""One colour and one marker for each kernel, on every plot and every page."""

import colorsys
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

# The page's style sheet has a variable for each of these, and so can turn the plots dark.
THEME = {"ink": "#1f2328", "muted": "#59636e", "rule": "#dde1e6", "paper": "#ffffff"}
INK, MUTED, RULE, PAPER = THEME.values()


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str


# Of middling lightness, for light and dark pages. Markers tell them apart without colour.
KNOWN = {
    "plain": Look("#85898f", "s"),
    "scalar": Look("#c99700", "v"),
    "autovec": Look("#cc79a7", "^"),
    "sse2": Look("#009e73", "D"),
    "avx2": Look("#1479d2", "o"),
    "avx512": Look("#e05a00", "h"),
    "neon": Look("#8a5cf0", "p"),
    "avx2_aos": Look("#4db8e8", "<"),
    "avx2_soa": Look("#6470b8", ">"),
    "avx2_gather": Look("#2d8a96", "d"),
    "avx2_fma": Look("#7fb800", "*"),
    "box2d3": Look("#d6245c", "X"),
    "box2d2": Look("#a5673f", "P"),
    "chipmunk": Look("#6d8038", "x"),
    "box3d": Look("#e8467c", "P"),
    "bullet": Look("#b5651d", "+"),
    "siconos": Look("#a31f8f", "X"),
}
SPARE_HUES = [300, 165, 275, 125, 0, 320, 185, 60, 245, 20, 100, 215]
SPARE_MARKERS = "o^sDvph"


def spare_look(slot: int) -> Look:
    turn, index = divmod(slot, len(SPARE_HUES))
    rgb = colorsys.hls_to_rgb((SPARE_HUES[index] + 7 * turn) / 360, 0.45 + 0.15 * (turn % 2), 0.6)
    colour = "#" + "".join(f"{round(255 * part):02x}" for part in rgb)
    return Look(colour, SPARE_MARKERS[slot % len(SPARE_MARKERS)])


class Palette:
    """A new kernel's look follows from its name, unless another on the page has taken that."""

    def __init__(self, kernels: Iterable[str]) -> None:
        self.looks = dict(KNOWN)
        taken: set[int] = set()
        for kernel in sorted(set(kernels) - set(KNOWN)):
            slot = zlib.crc32(kernel.encode()) % len(SPARE_HUES)
            while slot in taken:
                slot += 1
            taken.add(slot)
            self.looks[kernel] = spare_look(slot)

    def __getitem__(self, kernel: str) -> Look:
        return self.looks[kernel]

    def rank(self, kernel: str) -> int:
        return list(self.looks).index(kernel)
