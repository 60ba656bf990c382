"""What the tests of the command share. CAROM_BUILD names the build folder."""

import contextlib
import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CAROM_BUILD", ROOT / "build"))
CAROM = BUILD / "carom"
QUICK = ("--repetitions", "2", "--min-time", "0")
ENGINES_2D, ENGINES_3D = ("box2d2", "box2d3", "chipmunk"), ("box3d", "bullet")


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def is_sanitised():
    return b"__asan_init" in CAROM.read_bytes()


def need(present, what):
    """A test that lacks a tool is skipped by name, but not in CI."""
    if not present and os.environ.get("CI") == "true":
        raise AssertionError(f"{what} is not installed")
    if not present:
        raise unittest.SkipTest(f"{what} is not installed")


class CommandCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def carom(self, *arguments, status=0, env=None, prefix=(), **options):
        steering = ("OMP_", "CAROM_KERNEL", "CAROM_PROFILE")
        clean = {key: value for key, value in os.environ.items() if not key.startswith(steering)}
        done = subprocess.run(
            [*prefix, CAROM, *map(str, arguments)],
            cwd=self.folder,
            env={**clean, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.carom(*arguments, "--json", **options).stdout)

    def refused(self, arguments, *words):
        message = self.carom(*arguments, status=2).stderr
        for word in words:
            self.assertIn(word, message)

    def german(self):
        """Variables for a locale with a decimal comma. Few machines have it, so it is made."""
        need(Path("/usr/share/i18n/locales/de_DE").exists(), "Debian's locales")
        made = BUILD / "tests/locales/de_DE.UTF-8"
        if not made.exists():
            fresh = Path(tempfile.mkdtemp(dir=BUILD / "tests"))
            subprocess.run(
                ["localedef", "-i", "de_DE", "-f", "UTF-8", fresh / made.name], check=True
            )
            with contextlib.suppress(OSError):  # another test was sooner
                fresh.rename(made.parent)
        # glibc leaks a copy of LOCPATH.
        return {"LOCPATH": str(made.parent), "LC_ALL": made.name, "ASAN_OPTIONS": "detect_leaks=0"}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name
