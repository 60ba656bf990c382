"""Stored results become rows that pandas takes."""

import json

import carom
import pandas as pd
from command_case import QUICK, ROOT
from problems import PackageCase

EARLY = ROOT / "tests/data/files/version1.json"


class Results(PackageCase):
    def test_the_rows_are_those_of_the_commands_csv(self):
        cases = ["--threads", "1", "--filter", "/(sweep|total)/(plain|scalar)/", "--no-limits"]
        self.carom("bench", "hex:99", "pile:200", *cases, *QUICK, "-o", "r.json", "--csv", "r.csv")
        rows = pd.DataFrame(carom.read_results(self.folder / "r.json"))
        table = pd.read_csv(self.folder / "r.csv", dtype={"checksum": str, "commit": str})
        table = table.dropna(axis="columns", how="all")
        self.assertLessEqual({"set", "bodies", "kernel", "ns_per_contact", "date"}, set(table))
        pd.testing.assert_frame_equal(rows[list(table)], table, check_dtype=False)

    def test_an_early_file_gets_the_parts_of_its_names_and_files_are_joined(self):
        rows = carom.read_results(EARLY, str(EARLY))
        self.assertEqual(len(rows), 2 * len(json.loads(EARLY.read_text())["benchmarks"]))
        expected = dict(set="hex/300", stage="solve", kernel="plain", bodies=110, commit="75bdf9f")
        self.assertEqual({key: rows[0][key] for key in expected}, expected)

    def test_another_file_is_refused_by_name(self):
        later = EARLY.read_text().replace('"format_version": 1', '"format_version": 2')
        for text, words in ("", "line 1"), ("[]", ""), ("{}", "no 'context'"), (later, "is 2"):
            path = self.folder / self.write("r.json", text)
            self.refusal(f"r.json is not a file of results: .*{words}", carom.read_results, path)
        self.refusal("cannot read .*absent: No such", carom.read_results, self.folder / "absent")
