import re
import shutil
from pathlib import Path

import numpy as np

from tests.support.deployment import Deployment

ROOT = Path(__file__).parents[1]


def test_the_pages_one_file_is_a_whole_analysis(tmp_path, monkeypatch):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/contributing.md").read_text(), re.S)
    package = tmp_path / "source/attractory/analyses"
    shutil.copytree(ROOT / "core/attractory/analyses", package)
    (package / "spread.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "source"))

    with Deployment(tmp_path / "lab") as lab:
        data = lab.upload(np.array([[3.0, 10], [1, 50], [2, 0]]))
        job = lab.run("spread", input=data, share=1)["job"]
        assert lab.array(job, "spread").tolist() == [2, 50]
        assert "spread" in lab.http.get("/openapi.json").text
        assert "middle 100%" in lab.http.get(f"/v1/jobs/{job}/report.html").text
        assert "--share" in lab.command("run", "spread", "--help").stdout
