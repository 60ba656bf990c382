"""One colour and one marker for each kernel, on every plot and every page."""

import colorsys
import zlib
from typing import NamedTuple

# The page's style sheet has a variable for each of these, and so can turn the plots dark.
THEME = {"ink": "#1f2328", "muted": "#59636e", "rule": "#dde1e6", "paper": "#ffffff"}
INK, MUTED, RULE, PAPER = THEME.values()


class Look(NamedTuple):
    colour: str
    marker: str


# Of middling lightness, for light and dark pages. Markers tell them apart without colour.
LOOKS = {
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
    "siconos_admm": Look("#d9480f", "^"),
    "siconos_admm_fixed": Look("#b08900", "v"),
    "siconos_newton": Look("#5c940d", "s"),
    "siconos_ipm": Look("#0c8599", "D"),
    # On ranks, a line is a stage with whichever kernel is fastest.
    "plan": Look("#c99700", "o"),
    "solve": Look("#1479d2", "o"),
    "step": Look("#1479d2", "o"),
    "total": Look("#009e73", "o"),
    "converge": Look("#d6245c", "o"),
}
SPARE_HUES = [300, 165, 275, 125, 0, 320, 185, 60, 245, 20, 100, 215]
SPARE_MARKERS = "o^sDvph"
spare_slots: set[int] = set()


def look_of(kernel: str) -> Look:
    """A new kernel's look follows from its name, unless another on the page has taken that."""
    if kernel not in LOOKS:
        slot = zlib.crc32(kernel.encode()) % len(SPARE_HUES)
        while slot in spare_slots:
            slot += 1
        spare_slots.add(slot)
        turn, index = divmod(slot, len(SPARE_HUES))
        hue, lightness = (SPARE_HUES[index] + 7 * turn) / 360, 0.45 + 0.15 * (turn % 2)
        digits = (f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue, lightness, 0.6))
        LOOKS[kernel] = Look("#" + "".join(digits), SPARE_MARKERS[slot % len(SPARE_MARKERS)])
    return LOOKS[kernel]


def rank_of(kernel: str) -> tuple[int, str]:
    """For the order of a legend."""
    return list(LOOKS).index(kernel) if kernel in LOOKS else len(LOOKS), kernel
