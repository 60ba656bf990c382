"""Dependencies run one way, as docs/architecture.md says."""

import re
import unittest

from command_case import ROOT

# A part may include only those in later rows.
LAYERS = [
    ["cli"],
    ["bench", "report", "input"],
    ["verify", "scene", "io"],
    ["drive"],
    ["set", "solve"],
    ["plan", "kernels"],
    ["machine", "base"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
LIBRARY = {"solve", "plan", "kernels", "machine"}


def uses():
    for top in ("src", "bench", "report", "kernels"):
        for path in (ROOT / top).rglob("*.[ch]*"):
            if path.suffix not in (".c", ".h", ".cpp"):
                continue
            own = path.relative_to(ROOT).parts[top == "src"]
            for part in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
                if part in DEPTH and part != own:
                    yield own, part, path.name


class Layers(unittest.TestCase):
    def test_no_part_includes_one_above_or_beside_it(self):
        found = list(uses())
        self.assertIn(("solve", "plan", "schedule.h"), found)
        self.assertEqual([use for use in found if DEPTH[use[0]] >= DEPTH[use[1]]], [])

    def test_the_library_includes_nothing_of_the_suite(self):
        self.assertEqual([use for use in uses() if use[0] in LIBRARY and use[1] not in LIBRARY], [])
