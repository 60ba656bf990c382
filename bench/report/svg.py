"""Trims matplotlib's SVG, for a file of its own or for a place in the page."""

import re
from xml.etree import ElementTree

from palette import THEME

KERNEL_MARK = "kernel:"  # starts the id of a kernel's artists
FONTS = "'DejaVu Sans', Verdana, Helvetica, Arial, sans-serif"
NAMESPACE = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", NAMESPACE)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def trimmed(text: str, title: str) -> ElementTree.Element:
    root = ElementTree.fromstring(text)
    for element in root.iter():
        # This sheet would style the whole page.
        for sheet in element.findall(f"{{{NAMESPACE}}}style"):
            element.remove(sheet)
        element.tail = None
        if len(element):
            element.text = None
        # Nothing refers to a group, and its id would recur in the next plot.
        name = element.attrib.pop("id", "") if element.tag == f"{{{NAMESPACE}}}g" else ""
        if name.startswith(KERNEL_MARK):
            element.set("data-kernel", name.removeprefix(KERNEL_MARK))
        if path := element.get("d"):
            element.set("d", re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", path)).strip())
        if style := element.get("style"):
            element.set("style", style.replace("'DejaVu Sans'", FONTS))
    root.set("role", "img")
    root.set("aria-label", title)
    root.set("stroke-linejoin", "round")
    return root


def as_file(root: ElementTree.Element) -> str:
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def for_page(root: ElementTree.Element) -> str:
    """It changes the tree, so that the plot takes the page's width and theme."""
    del root.attrib["width"], root.attrib["height"]
    for element in root.iter():
        if style := element.get("style"):
            for name, colour in THEME.items():
                style = style.replace(colour, f"var(--{name})")
            element.set("style", style)
    return ElementTree.tostring(root, "unicode")
