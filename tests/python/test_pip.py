"""`pip install` outside the checkout, with the system's packages and no network."""

import importlib.util
import os
import shutil
import subprocess
import sys

import carom
from command_case import ROOT, need
from problems import PackageCase, results, vector

SOLVE = """
import carom, problems
tables = problems.vector()
carom.Solver().solve(*tables)
print(carom.__file__, carom.__version__, problems.results(*tables).hex())
"""


class Pip(PackageCase):
    def succeed(self, *words, **variables):
        own = {"PYTHONPATH": "", "LD_LIBRARY_PATH": "", **variables}
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=os.environ | own,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_it_installs_the_package_alone_which_gives_the_same_bits(self):
        need(all(map(importlib.util.find_spec, ["mesonpy", "pip"])), "meson-python or pip")
        source = self.folder / "source"
        for name in ("kernels", "src"):
            shutil.copytree(ROOT / name, source / name)
        (source / "docs").mkdir()
        for name in (
            "LICENSE",
            "docs/python.md",
            "meson.build",
            "meson_options.txt",
            "pyproject.toml",
        ):
            shutil.copy(ROOT / name, source / name)
        self.succeed(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
        python = self.folder / "env/bin/python"
        install = [python, "-m", "pip", "install", "--no-build-isolation", "--no-index", "./source"]
        install += ["--no-cache-dir", "--config-settings", "setup-args=-Dkernels=scalar"]
        # Neither optimised nor inlined, it builds in seconds and must still give the same bits.
        self.succeed(*install, CXX="false", CFLAGS="-O0 -Dalways_inline=unused")
        shutil.rmtree(source)

        tests = os.pathsep.join(str(ROOT / "tests" / name) for name in ("python", "support"))
        path, version, bits = self.succeed(python, "-Bc", SOLVE, PYTHONPATH=tests).split()
        tables = vector()
        carom.Solver().solve(*tables)
        self.assertEqual(bits, results(*tables).hex())
        (package,) = self.folder.glob("env/lib/*/site-packages/carom")
        self.assertEqual(path, str(package / "__init__.py"))
        installed = {each.name for each in package.parent.iterdir()}
        self.assertEqual(installed, {"carom", f"carom-{version}.dist-info"})
        for each in (ROOT / "src/python/carom").glob("*py*"):
            self.assertTrue(each.is_dir() or (package / each.name).exists(), each.name)
        self.assertEqual([*self.folder.rglob("carom.h"), *self.folder.rglob("libcarom*")], [])
