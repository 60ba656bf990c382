"""Dependencies run one way, as docs/architecture.md says."""

import re
import unittest

from command_case import ROOT

# A layer may include only those after it.
LAYERS = ["src/cli", "bench", "src/suite", "src/lib", "kernels"]


def includes():
    """Each source file, with a file of the project that it includes."""
    for path in (path for layer in LAYERS for path in (ROOT / layer).rglob("*")):
        if path.suffix not in (".c", ".h", ".cpp"):
            continue
        for name in re.findall(r'^#\s*include [<"](.+)[">]', path.read_text(), re.M):
            places = [base / name for base in (path.parent, ROOT, ROOT / "src", ROOT / "kernels")]
            for found in [place for place in places if place.is_file()][:1]:
                yield path.relative_to(ROOT), found.resolve().relative_to(ROOT)


def depth(path):
    return next(k for k, layer in enumerate(LAYERS) if path.is_relative_to(layer))


INCLUDES = list(includes())


class Layers(unittest.TestCase):
    def test_no_layer_includes_one_above_it(self):
        crossings = {(depth(user), depth(used)) for user, used in INCLUDES}
        self.assertLessEqual({(0, 1), (1, 2), (2, 3), (3, 4)}, crossings)
        self.assertEqual([pair for pair in INCLUDES if depth(pair[0]) > depth(pair[1])], [])
