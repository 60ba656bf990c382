"""What the tests of scripts in small git repositories share."""

import os
import subprocess

from command_case import CommandCase


class RepositoryCase(CommandCase):
    def use_tools(self, **scripts):
        """Puts stand-ins first on the path, and gives git an author."""
        for name, text in scripts.items():
            (self.folder / self.write(f"tools/{name}", text)).chmod(0o755)
        self.variables = {"PATH": f"{self.folder / 'tools'}:{os.environ['PATH']}"}
        for role in ("AUTHOR", "COMMITTER"):
            self.variables |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "t@example.invalid"}

    def shell(self, line, cwd, status=0, **variables):
        done = subprocess.run(
            ["bash", "-ec", line],
            cwd=self.folder / cwd,
            env={**os.environ, **self.variables, **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done
