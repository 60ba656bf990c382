"""What a section of plots gives the page, and the pieces of HTML that sections share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape

from canvas import Canvas
from estimate import Estimate, short
from model import Machine
from palette import Palette


class Html(str):
    """Markup that is safe as it stands. Any other text is escaped on its way into the page."""


def joined(parts: Iterable[str], between: str = "") -> Html:
    return Html(between.join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, /, *content: str, **attributes: str) -> Html:
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{listed}>{joined(content)}</{name}>")


def prose(text: str) -> Html:
    """For our own words, in which backticks mark code."""
    return joined(tag("code", part) if k % 2 else part for k, part in enumerate(text.split("`")))


def figure(value: Estimate | None, unit: str = "") -> Html:
    if value is None:
        return Html("–")
    if value.low == value.high:
        return joined([short(value.median), unit])
    interval = tag("small", f"[{short(value.low)}, {short(value.high)}]")
    return tag("span", short(value.median), unit, " ", interval, class_="figure")


def variant_chip(variant: str, palette: Palette) -> Html:
    look = palette.looks.get(variant.split("/")[0])
    dot = tag("i", class_="dot", style=f"background:{look.colour}") if look else ""
    return tag("span", dot, tag("code", variant), class_="chip")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))

    def cells(row: Sequence[str]) -> list[Html]:
        """On a phone, the table of choices puts each heading over its cell."""
        if kind != "choices":
            return [tag("td", cell) for cell in row]
        return [tag("td", cell, data_heading=name) for name, cell in zip(header, row, strict=True)]

    body = tag("tbody", *(tag("tr", *cells(row)) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="scroll", tabindex="0")


def folded(summary: str, *content: str) -> Html:
    return tag("details", tag("summary", summary), *content)


@dataclass
class Panel:
    key: str  # panels of different machines that share a key stand side by side
    title: str
    draw: Callable[[Canvas], None]
    caption: str
    header: Sequence[str]  # of the table of what it shows
    rows: Sequence[Sequence[str]]


@dataclass
class Section:
    name: str
    title: str
    introduction: str
    command: str  # that records what it needs; a section without one is left out when empty
    panels: Callable[[Machine], list[Panel]]  # those that matter most come first
    most_shown: int = 4
