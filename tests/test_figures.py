"""The figures of the manual, held to results/."""

import sys

from command_case import ROOT, CommandCase

sys.path.insert(0, str(ROOT / "scripts/figures"))
import figures  # noqa: E402


class Figures(CommandCase):
    def test_the_documents_show_the_recorded_results(self):
        for path, text in figures.updated_documents(ROOT).items():
            self.assertEqual(
                path.read_text(encoding="utf-8"), text, "run scripts/figures/figures.py"
            )
