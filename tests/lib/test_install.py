"""The ways in which a project comes by Carom, each from outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile

from command_case import BUILD, ROOT, CommandCase, need

CONSUMER = ROOT / "examples/consumer"
QUICK_BUILD = ("-Doptimization=1", "-Ddebug=false")


class Deployment(CommandCase):
    def run_here(self, *words, cwd=".", **variables):
        variables.setdefault("LD_LIBRARY_PATH", "")  # Meson's leads to the build's own library
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder / cwd,
            env={**os.environ, **{key: str(value) for key, value in variables.items()}},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def expected(self, example):
        return self.run_here(BUILD / "examples" / example)

    def check_examples(self, sources, prefix, static):
        (description,) = prefix.rglob("carom.pc")
        libraries = description.parent.parent
        query = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs"]
        query += ["--static"] * static
        flags = shlex.split(self.run_here(*query, "carom", PKG_CONFIG_PATH=description.parent))
        for example in ("engine", "pairs"):
            self.run_here("cc", "-ffp-contract=off", sources / f"{example}.c", *flags, "-lm")
            needs = self.run_here("objdump", "-p", "a.out")
            self.assertEqual("libcarom.so.0\n" in needs, not static)
            self.assertEqual(" T carom_create\n" in self.run_here("nm", "a.out"), static)
            output = self.run_here("./a.out", LD_LIBRARY_PATH="" if static else libraries)
            self.assertEqual(output, self.expected(example))

    def check_mpi(self, prefix):
        (description,) = prefix.rglob("carom-mpi.pc")
        libraries = description.parent.parent
        query = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs"]
        launch = (os.environ["CAROM_MPIEXEC"], "-n", "2")
        for static in (False, True):
            words = [*query, *["--static"] * static, "carom-mpi"]
            flags = shlex.split(self.run_here(*words, PKG_CONFIG_PATH=description.parent))
            self.run_here("cc", ROOT / "examples/slabs.c", *flags, "-lm")
            needs = set(
                re.findall(r"NEEDED +(libcarom\S*)", self.run_here("objdump", "-p", "a.out"))
            )
            self.assertEqual(needs, set() if static else {"libcarom.so.0", "libcarom-mpi.so.0"})
            output = self.run_here(*launch, "./a.out", LD_LIBRARY_PATH="" if static else libraries)
            self.assertIn("converged", output)
        solved = self.run_here(*launch, prefix / "bin/carom", "solve", "hex:99", "--json")
        self.assertEqual(json.loads(solved)["ranks"], 2)

    def repository(self):
        """The working tree as a repository of its own, so that what is not committed counts."""
        if not (ROOT / ".git").exists():
            self.skipTest("this is not a git checkout")
        listing = self.run_here("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT)
        for name in filter(None, listing.split("\0")):
            if (ROOT / name).is_file():
                (self.folder / "carom" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.folder / "carom" / name)
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "All"]):
            self.run_here("git", *words, cwd="carom")
        return self.folder / "carom"

    def test_an_install_serves_c_and_cmake_and_has_the_command_and_its_manual(self):
        self.run_here("meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", self.folder)
        (header,) = self.folder.rglob("carom.h")
        prefix = header.parent.parent
        self.check_examples(ROOT / "examples", prefix, static=False)
        self.check_examples(ROOT / "examples", prefix, static=True)
        solved = json.loads(self.run_here(prefix / "bin/carom", "solve", "hex:99", "--json"))
        self.assertEqual(solved["checksum"], self.json("solve", "hex:99")["checksum"])
        self.assertTrue((prefix / "share/carom/schema/solve.schema.json").is_file())

        if os.environ.get("CAROM_MPIEXEC"):
            self.check_mpi(prefix)

        shutil.copy(ROOT / "examples/plugin.c", self.folder)
        self.run_here("cc", "-shared", "-fPIC", f"-I{header.parent}", "plugin.c", "-o", "own.so")
        checked = self.run_here(prefix / "bin/carom", "verify", "hex:99", "--plugin", "own.so")
        self.assertRegex(checked, "example/plugin/threads:1 +ok +ok +ok ")

        need(shutil.which("groff"), "groff")
        page = prefix / "share/man/man1/carom.1"
        manual = subprocess.check_output(
            ["groff", "-man", "-ww", "-Tascii", "-P-cbou", page],
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertNotIn("warning", manual.splitlines()[0])
        for words in ("carom compare OLD NEW", "--threshold PERCENT", "--gap", "CAROM_PROFILE"):
            self.assertIn(words, manual)

        need(shutil.which("cmake"), "cmake")
        (description,) = prefix.rglob("carom.pc")
        for path in description.parent.iterdir():
            lines = path.read_text().splitlines()
            path.write_text("\n".join([f"prefix={prefix}", *lines[1:], ""]))
        configure = ["cmake", "-GNinja", "-S", CONSUMER / "cmake", "-B", "bounce"]
        self.run_here(*configure, PKG_CONFIG_PATH=description.parent)
        self.run_here("cmake", "--build", "bounce")
        self.assertEqual(self.run_here("bounce/bounce"), "The ball leaves at 1\n")

    def test_the_library_builds_from_an_archive_with_only_a_c_compiler_and_meson(self):
        source = self.repository()
        alone = ["-Dcommand=disabled", "-Dkernels=scalar", *QUICK_BUILD]
        self.run_here("meson", "setup", "packing", source, *alone)
        self.run_here("meson", "dist", "-C", "packing", "--no-tests", "--formats", "gztar")
        (archive,) = self.folder.glob("packing/meson-dist/*.tar.gz")
        shutil.rmtree(source)
        with tarfile.open(archive) as packed:
            top = self.folder / packed.getnames()[0]
        self.run_here("tar", "xf", archive)
        prefix = self.folder / "prefix"
        lacking = {"CXX": "false", "PKG_CONFIG": "false", "CMAKE": "false"}
        log = self.run_here("meson", "setup", "b", top, f"--prefix={prefix}", *alone, **lacking)
        self.assertIn("hwloc found: NO", log)
        self.run_here("meson", "install", "-C", "b", **lacking)
        self.check_examples(top / "examples", prefix, static=True)

    def test_without_the_command_only_the_library_is_built_unless_tests_are_asked_for(self):
        def folders(*options):
            self.run_here("meson", "setup", "b", ROOT, "-Dcommand=disabled", *options)
            commands = json.loads((self.folder / "b/compile_commands.json").read_text())
            sources = ((self.folder / "b" / each["file"]).resolve() for each in commands)
            return {re.match(r"(src/)?\w+", str(path.relative_to(ROOT)))[0] for path in sources}

        self.assertEqual(folders("-Dkernels=scalar") - {"src/mpi"}, {"kernels", "src/lib"})
        self.assertIn("tests", folders("--reconfigure", "-Dtests=enabled"))

    def test_a_peer_that_does_not_compile_is_left_out_by_name(self):
        for name in ["lib/libsiconos_numerics.so", "include/siconos/numerics/SolverOptions.h"]:
            (self.folder / "later" / name).parent.mkdir(parents=True)
            self.write(f"later/{name}", "#error a version that Carom does not know\n")
        options = [f"-Dcmake_prefix_path={self.folder}/later", "-Dkernels=scalar"]
        log = self.run_here("meson", "setup", "b", ROOT, "-Dtests=disabled", *options)
        self.assertIn("Siconos is left out, because siconos.c does not compile", log)
        built = (self.folder / "b/compile_commands.json").read_text()
        self.assertNotIn("peers/siconos.c", built)
        self.assertIn("cli/main.c", built)

    def test_a_meson_project_takes_it_as_a_subproject_from_git(self):
        url = self.repository().as_uri()
        shutil.copytree(CONSUMER / "meson", self.folder / "game")
        shutil.copy(ROOT / "examples/engine.c", self.folder / "game")
        wrap = f"[wrap-git]\nurl = {url}\nrevision = HEAD\n[provide]\ndependency_names = carom\n"
        self.write("game/subprojects/carom.wrap", wrap)
        if os.environ.get("CAROM_MPIEXEC"):
            shutil.copy(ROOT / "examples/slabs.c", self.folder / "game")
            with (self.folder / "game/meson.build").open("a") as build:
                print(
                    "executable('slabs', 'slabs.c', dependencies: [dependency('carom-mpi'), libm])",
                    file=build,
                )
        self.run_here("meson", "setup", "b", "game", "--wrap-mode=forcefallback", CXX="false")
        commands = json.loads((self.folder / "b/compile_commands.json").read_text())
        kernel = next(each["command"] for each in commands if each["file"].endswith("/scalar.c"))
        self.assertIn(" -O3 ", kernel, "the parent's debug build must not slow the kernels")
        self.run_here(
            "meson",
            "configure",
            "b",
            *QUICK_BUILD,
            "-Dcarom:kernels=scalar",
            "-Dcarom:models=soft_2d",
            "-Dc_args=-ffp-contract=off",
        )
        self.run_here("meson", "compile", "-C", "b")
        self.assertEqual(self.run_here("b/engine"), self.expected("engine"))

        self.run_here("meson", "configure", "b", "-Dcarom:models=soft_3d")
        self.run_here("meson", "compile", "-C", "b")
        said = self.run_here("sh", "-c", "! b/engine 2>&1")
        self.assertRegex(said, "no model soft_2d;.* -Dmodels")
