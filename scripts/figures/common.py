"""What the scripts that check the gate and the tuner share."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def ask(carom: Path, *arguments: object, env: dict[str, str] | None = None) -> Any:
    """Runs a command with --json. A verdict of either kind is an answer."""
    line = [str(word) for word in (carom, *arguments, "--json")]
    done = subprocess.run(line, capture_output=True, text=True, env=env, check=False)
    if done.returncode not in (0, 1, 3):
        raise SystemExit(f"{' '.join(line)} failed: {done.stderr}")
    return json.loads(done.stdout)


def record(name: str, context: dict[str, Any], findings: dict[str, Any]) -> None:
    """Replaces the earlier record of this kind in results/checks."""
    processor = re.sub(r"\((r|tm)\)|processor|cpu|@", "", context["processor"].lower())
    folder = ROOT / "results/checks"
    folder.mkdir(exist_ok=True)
    for earlier in folder.glob(f"*-{name}.json"):
        earlier.unlink()
    path = folder / f"{re.sub(r'[^a-z0-9.]+', '-', processor).strip('-')}-{name}.json"
    path.write_text(json.dumps({"context": context, **findings}, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {path}; scripts/figures/figures.py puts it in the docs")
