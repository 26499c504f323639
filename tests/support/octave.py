"""Runs MATLAB code under GNU Octave."""

import os
import subprocess
from pathlib import Path

from tests.support.programs import program


def octave(code, folder, environment=os.environ):
    """What the code prints. It fails the test if the code raises an error."""
    script = Path(folder) / "script_under_test.m"
    script.write_text(code, "utf-8")
    path = Path(program("octave")).resolve()
    # Outside an activated environment, conda-forge's build does not find its own functions.
    home = (
        {"OCTAVE_HOME": str(path.parents[1])} if (path.parents[1] / "conda-meta").exists() else {}
    )
    ended = subprocess.run(
        [path, "--no-window-system", "--no-init-file", "--no-history", "--quiet", script.name],
        cwd=folder,
        env={**environment, **home, "LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout
