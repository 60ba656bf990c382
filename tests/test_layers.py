"""Dependencies run one way, as docs/architecture.md says."""

import graphlib
import os
import re
import unittest
from collections import defaultdict
from pathlib import Path

from command_case import ROOT

# A layer may include only those after it.
LAYERS = ["src/cli", "bench", "src/suite", "src/mpi", "src/lib", "kernels"]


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


def siblings_above(*paths):
    """The entries of the paths' deepest common folder that hold them."""
    common = Path(os.path.commonpath([path.parent for path in paths]))
    return [(common / path.relative_to(common).parts[0]).with_suffix("") for path in paths]


def assert_no_cycle(edges):
    graph = defaultdict(set)
    for user, used in edges:
        if user != used:
            graph[user].add(used)
    graphlib.TopologicalSorter(graph).prepare()


INCLUDES = list(includes())


class Layers(unittest.TestCase):
    def test_no_layer_includes_one_above_it(self):
        crossings = {(depth(user), depth(used)) for user, used in INCLUDES}
        self.assertLessEqual({(0, 1), (1, 2), (2, 4), (3, 4), (4, 5)}, crossings)
        self.assertEqual([pair for pair in INCLUDES if depth(pair[0]) > depth(pair[1])], [])

    def test_above_the_library_only_its_internal_header_is_included(self):
        # The plain loop is a kernel of its own, which inlines the law rather than copy it.
        users = {
            (str(user), str(used))
            for user, used in INCLUDES
            if depth(user) < LAYERS.index("src/lib") <= depth(used)
        }
        self.assertEqual(
            {(user, used) for user, used in users if used != "src/lib/internal.h"},
            {
                ("src/mpi/module.h", "src/lib/ranks/transport.h"),
                ("src/mpi/mpi_transport.c", "src/lib/machine/affinity.h"),
                ("src/mpi/mpi_transport.h", "src/lib/ranks/transport.h"),
                ("bench/subjects/plain_2d.h", "kernels/isa/scalar.h"),
                ("bench/subjects/plain_2d.h", "kernels/law/rigid_2d.h"),
                ("bench/subjects/plain_3d.h", "kernels/isa/scalar.h"),
                ("bench/subjects/plain_3d.h", "kernels/law/impact_3d.h"),
            },
        )

    def test_only_the_transport_and_its_public_header_include_mpi(self):
        sources = (path for top in ("src", "bench") for path in (ROOT / top).rglob("*.[ch]*"))
        users = [
            path for path in sources if re.search(rb"include <(carom_)?mpi.h>", path.read_bytes())
        ]
        self.assertEqual({path.parent.name for path in users}, {"include", "mpi"})

    def test_the_internal_header_shows_no_plan_state_or_loops(self):
        seen = {Path("src/lib/internal.h")}
        while more := {used for user, used in INCLUDES if user in seen} - seen:
            seen |= more
        self.assertIn(Path("kernels/columns.h"), seen)
        hidden = {"plan.h", "state.h", "schedule.h", "dispatch.h", "method.h", "interface.h"}
        self.assertEqual([path for path in seen if path.name in hidden], [])

    def test_no_modules_include_each_other(self):
        """A module is a header with the source of the same name."""
        assert_no_cycle((user.with_suffix(""), used.with_suffix("")) for user, used in INCLUDES)

    def test_no_folders_include_each_other(self):
        """Within a layer. To a folder, each of its files and its folders is one node."""
        assert_no_cycle(
            siblings_above(user, used) for user, used in INCLUDES if depth(user) == depth(used)
        )

    def test_a_cycle_would_be_found(self):
        with self.assertRaises(graphlib.CycleError):
            pairs = [("a/x/1.c", "a/y/2.h"), ("a/y/3.c", "a/z.h"), ("a/z.c", "a/x/4.h")]
            assert_no_cycle(siblings_above(Path(user), Path(used)) for user, used in pairs)
