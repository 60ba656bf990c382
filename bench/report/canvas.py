"""One plot. Sizes are in inches, and are fixed rather than fitted, which is several times faster
and lines neighbours up."""

# mypy: disable-error-code="import"
import io
import math
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from estimate import Estimate, count
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from palette import INK, MUTED, PAPER, RULE, look_of
from svg import KERNEL_MARK

Point = tuple[float, float]
WIDTH, LETTER = 4.6, 0.069  # the second is a letter's usual width in a legend or a tick

matplotlib.rcdefaults()  # a user's own settings could bring in TeX
STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "figure.facecolor": PAPER,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
}
matplotlib.rcParams.update(STYLE)


def clipped(text: str, most: int) -> str:
    """From the middle, for names differ at their ends."""
    return text if len(text) <= most else text[: most // 2] + "…" + text[-((most - 1) // 2) :]


def log_ticks(low: float, high: float) -> list[float]:
    """The roundest numbers of which there are enough to read the scale."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    powers = range(first, last + 1, 1 + int(math.log10(high / low)) // 8)
    for steps in ([1.0], [1.0, 2, 5], [1, 1.5, 2, 3, 4, 5, 7]):
        ticks = [tick for p in powers for step in steps if low <= (tick := step * 10.0**p) <= high]
        if len(ticks) >= 4:
            return ticks
    even = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [tick for tick in even if low <= tick <= high]


class Canvas:
    def __init__(self, title: str, subtitle: str) -> None:
        self.title, self.subtitle = title, subtitle
        self.figure: Any = Figure()
        self.axes: Any = self.figure.add_axes((0, 0, 1, 1))
        self.left, self.right, self.height = 0.62, 0.2, 2.45
        self.keys: list[tuple[Any, str]] = []
        self.key_length = 2.2  # of a line in the legend, in font sizes
        self.detail = ""  # goes under the title, after the machine
        self.shared = "xy"  # the axes whose limits are the same for every machine
        self.tick_formats: dict[str, Callable[[float], str]] = {}
        self.finishing: list[Callable[[], None]] = []  # for what depends on the final limits

    def label(self, x: str, y: str, logarithmic: str = "") -> None:
        self.axes.set(xlabel=x, ylabel=y)
        self.axes.grid(True)
        for name in logarithmic:
            self.axes.set(**{f"{name}scale": "log"})
            self.tick_formats[name] = count
        self.axes.minorticks_off()

    def series(
        self,
        kernel: str,
        points: Sequence[tuple[Estimate, Estimate]],
        label: str = "",
        hollow: bool = False,
        **style: Any,
    ) -> None:
        """Medians, and a bar across each interval."""
        colour = look_of(kernel).colour
        style.setdefault("marker", look_of(kernel).marker)
        bars = [((x.low, y.median), (x.high, y.median)) for x, y in points if x.low < x.high]
        bars += [((x.median, y.low), (x.median, y.high)) for x, y in points if y.low < y.high]
        self.strokes(bars, color=colour, linewidth=1, alpha=0.75)
        (line,) = self.axes.plot(
            [x.median for x, _ in points],
            [y.median for _, y in points],
            color=colour,
            markerfacecolor=PAPER if hollow else colour,
            gid=KERNEL_MARK + kernel,
            zorder=3,
            **style,
        )
        if label:
            self.keys.append((line, label))

    def strokes(self, segments: Sequence[tuple[Point, Point]], **style: Any) -> None:
        """As one path, which keeps the file small."""
        if segments:
            points = [point for ends in segments for point in (*ends, (math.nan, math.nan))]
            self.axes.plot(*zip(*points, strict=True), solid_capstyle="butt", **style)

    def polygons(self, outlines: Sequence[Sequence[Point]], **style: Any) -> None:
        """They leave the limits alone."""
        paths = [Path([*outline, outline[0]], closed=True) for outline in outlines]
        if paths:
            self.axes.add_artist(PathPatch(Path.make_compound_path(*paths), **style))

    def level(self, height: float, label: str, **style: Any) -> None:
        """It is named in the legend, where no line can cross the words."""
        self.keys.append((self.axes.axhline(height, **style), label))

    def key_line(self, label: str, **style: Any) -> None:
        self.keys.append((Line2D([], [], solid_capstyle="butt", **style), label))

    def key_patch(self, label: str, **style: Any) -> None:
        self.keys.append((Patch(**style), label))

    def note(self, text: str, at: Point, offset: Point, **style: Any) -> None:
        style = {"color": MUTED, "fontsize": 8, **style}
        self.axes.annotate(text, at, xytext=offset, textcoords="offset points", **style)

    def add_legend(self) -> float:
        """Returns its height."""
        if not self.keys:
            return 0
        labels = [clipped(label, 60) for _, label in self.keys]
        column_width = 0.2 + 0.118 * self.key_length + LETTER * max(map(len, labels))
        columns = max(1, min(len(labels), int((WIDTH - 0.1) / column_width)))
        legend = self.figure.legend(
            [handle for handle, _ in self.keys],
            ["key"] * len(labels),  # it would drop a label that starts with an underscore
            loc="lower center",
            ncol=columns,
            frameon=False,
            columnspacing=1.1,
            handletextpad=0.5,
            handlelength=self.key_length,
            labelspacing=0.4,
            borderaxespad=0.2,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        return 0.08 + 0.172 * math.ceil(len(labels) / columns)

    def lay_out(self) -> None:
        """Once, when the limits are final."""
        for finish in self.finishing:
            finish()
        for name, form in self.tick_formats.items():
            ticks = log_ticks(*getattr(self.axes, f"get_{name}lim")())
            getattr(self.axes, f"set_{name}ticks")(ticks, [form(tick) for tick in ticks])
        bottom = 0.5 + self.add_legend()
        whole = bottom + self.height + 0.58
        self.figure.set_size_inches(WIDTH, whole)
        width = WIDTH - self.left - self.right
        self.axes.set_position(
            (self.left / WIDTH, bottom / whole, width / WIDTH, self.height / whole)
        )
        self.figure.text(0.02, 1 - 0.2 / whole, clipped(self.title, 48), size=10, weight="bold")
        under = "; ".join(filter(None, [self.subtitle, self.detail]))
        self.figure.text(0.02, 1 - 0.37 / whole, clipped(under, 74), size=8, color=MUTED)

    def to_pdf(self, title: str) -> bytes:
        """Without a date, so that the same results give the same file."""
        stream = io.BytesIO()
        self.figure.savefig(stream, format="pdf", metadata={"Title": title, "CreationDate": None})
        return stream.getvalue()

    def to_svg(self, salt: str) -> str:
        """The salt keeps its ids apart from other plots', and the same from run to run."""
        stream = io.StringIO()
        with matplotlib.rc_context({"svg.hashsalt": salt}):
            blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            self.figure.savefig(stream, format="svg", metadata=blank)
        return stream.getvalue()


def share_limits(canvases: Sequence[Canvas]) -> None:
    """So that machines can be compared by eye."""
    for name in canvases[0].shared:
        limits = [getattr(canvas.axes, f"get_{name}lim")() for canvas in canvases]
        whole = (min(low for low, _ in limits), max(high for _, high in limits))
        for canvas in canvases:
            canvas.axes.set(**{f"{name}lim": whole})
