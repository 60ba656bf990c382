"""Rewrites the tables of the README and docs/ from results/.

A table follows the line <!-- table: MACHINE/NAME -->, and shows results/MACHINE/NAME.csv.
"""

import re
from pathlib import Path

from recorded import ROOT
from store import RESULTS, read


def cell(row: dict[str, str], heading: str) -> str:
    low, high = row.get(f"{heading} low"), row.get(f"{heading} high")
    if low != high:
        return f"{row[heading]} [{low}, {high}]"
    text = re.sub(r"^([a-z][\w-]*/\S+)", r"`\1`", row[heading])  # sets and cases
    return text.replace("|", "\\|")


def markdown(path: Path) -> str:
    rows = read(path)
    ends = {f"{heading} {end}" for heading in rows[0] for end in ["low", "high"]}
    headings = [heading for heading in rows[0] if heading not in ends]
    lines = [headings, ["---"] * len(headings), *([cell(row, h) for h in headings] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def updated_documents() -> dict[Path, str]:
    def table(match: re.Match[str]) -> str:
        return match[1] + markdown(RESULTS / f"{match[2]}.csv")

    return {
        path: re.sub(r"(?m)^(<!-- table: (\S+) -->\n)(\|.*\n)*", table, path.read_text("utf-8"))
        for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    }


def main() -> None:
    for document, text in updated_documents().items():
        document.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
