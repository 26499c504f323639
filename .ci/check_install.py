"""Installs attractory as a stranger would, outside the checkout, and uses it.

`python .ci/check_install.py` takes a wheel built from the sdist; with `--git`, a git URL instead.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from attractory.client.home import Home

ROOT = Path(__file__).parents[1].resolve()
UV = os.environ.get("UV") or "uv"
DEMO_JOBS = 5


def install(folder: Path, from_git: bool) -> Path:
    source = [f"git+{ROOT.as_uri()}"]
    if not from_git:
        subprocess.run([UV, "build", "--quiet", "--out-dir", folder / "dist", ROOT], check=True)
        # Any other library without a wheel would need a compiler that users may lack.
        source = [*(folder / "dist").glob("*.whl"), "--only-binary=:all:", "--no-binary=mat-io"]
    environment = folder / "environment"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run(
        [UV, "pip", "install", "--quiet", "--link-mode=copy", "--python", environment, *source],
        check=True,
    )
    subprocess.run(["chmod", "-R", "a-w", environment], check=True)
    return environment / "bin" / "attractory"


def use(command: Path, home: Path) -> None:
    # Root writes anywhere, unless it gives that right up.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    environment = {"HOME": str(home), "PATH": os.defpath, "ATTRACTORY_HOME": str(home / "data")}

    def start(*arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*humble, command, *arguments],
            cwd=home,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )

    rows = [f"{math.cos(0.3 * n)},{math.sin(0.3 * n)}" for n in range(500)]
    (home / "ring.csv").write_text("\n".join(["x,y", *rows]))
    printed, _ = start("run", "langevin", "ring.csv", "--json").communicate()
    drift = json.loads(printed)["values"]["drift"]
    assert math.isclose(drift["value"], 0.3, rel_tol=1e-6), drift

    server = start("serve", "--demo", "--port", "0")
    try:
        assert server.stdout
        address = server.stdout.readline().split()[1]
        token = {"Authorization": f"Bearer {Home(home / 'data').token()}"}
        with httpx2.Client(base_url=address, headers=token, timeout=600, trust_env=False) as http:
            deadline = time.monotonic() + 600
            while len(jobs := http.get("/v1/jobs?name=synthetic").json()["items"]) < DEMO_JOBS:
                assert time.monotonic() < deadline, jobs
                time.sleep(1)
            for job in jobs:
                ended = http.get(f"/v1/jobs/{job['id']}?wait=500").json()
                assert ended["status"] == "succeeded", ended
                http.get(f"/v1/jobs/{job['id']}/report.html").raise_for_status()
            http.get("/").raise_for_status()
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    folder = Path(tempfile.mkdtemp(prefix="attractory-install-"))
    try:
        (folder / "home").mkdir()
        use(install(folder, "--git" in sys.argv), folder / "home")
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
        shutil.rmtree(folder)
    print("The installed package serves the demo and runs an analysis.")


main()
