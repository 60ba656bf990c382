"""The manual's `pycon` blocks print what they show, and its measurement runs."""

import doctest
import os
import shutil
import subprocess
import sys

from command_case import ROOT, CommandCase


class Manual(CommandCase):
    def test_the_examples_print_what_is_shown(self):
        self.carom("generate", "pile:2k,seed=3", "-o", "pile")
        self.carom("generate", "hex:1k,state=rest", "-o", "hex")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        shutil.copy(ROOT / "tests/data/files/version1.json", "pile.json")
        pages = [
            page for page in ROOT.glob("docs/**/*.md") if "```pycon" in page.read_text("utf-8")
        ]
        self.assertGreaterEqual(len(pages), 2)
        for page in pages:
            outcome = doctest.testfile(str(page), False, verbose=False, encoding="utf-8")
            self.assertEqual(outcome.failed, 0, page.name)

    def test_the_measurement_gets_the_same_bits_from_c_and_from_python(self):
        script = [sys.executable, "-B", ROOT / "scripts/figures/measure_library.py"]
        printed = subprocess.check_output([*script, "python", "pile:300"], text=True)
        self.assertEqual(printed.count("'Python over C'"), 3)
