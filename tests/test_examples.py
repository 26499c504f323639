"""Runs `examples/` and the manual's code blocks, README included, against a real server.

A page's `python`, `sh` and `matlab` blocks run in one folder, each language in order as one
script. A block directly below a line `<!-- not run: REASON -->` is left out.
"""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.support.deployment import TOKEN, clean_environment
from tests.support.octave import octave
from tests.support.programs import shell_path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LANGUAGE_OF_SUFFIX = {".py": "python", ".sh": "sh", ".m": "matlab"}
SCRIPTS = sorted(
    path
    for path in ROOT.glob("examples/**/*")
    if path.suffix in LANGUAGE_OF_SUFFIX and path.name not in ("make_data.py", "Attractory.m")
)
MISSPELT = ("bash", "shell", "console", "zsh", "py", "python3", "pycon", "octave", "m")
BLOCK = re.compile(
    r"(?P<skipped><!-- not run: \S.* -->\s*\n)?"
    r"^(?P<fence> *```)(?P<language>\w*).*\n(?P<code>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)


def scripts_in(page):
    """The code of each language, in the order of the languages' first blocks."""
    scripts = {}
    for block in BLOCK.finditer(page):
        assert block["language"] not in MISSPELT, f"name it python, sh or matlab: {block[0]}"
        if block["language"] in LANGUAGE_OF_SUFFIX.values() and not block["skipped"]:
            code = textwrap.dedent(block["code"])
            scripts[block["language"]] = scripts.get(block["language"], "") + code
    return scripts


def relative(path):
    return path.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def example_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example-data")
    shutil.copytree(ROOT / "examples", folder / "examples")
    subprocess.run([sys.executable, "examples/make_data.py"], cwd=folder, check=True)
    return folder


@pytest.fixture
def run(embedded, example_data, tmp_path):
    folder = shutil.copytree(example_data, tmp_path / "work")
    environment = clean_environment(url=embedded.url, token=TOKEN, home=tmp_path / "home")
    environment |= {"PATH": shell_path(), "MPLBACKEND": "agg"}

    def run(language, code):
        if language == "matlab":
            return octave(code, folder, environment)
        shell = ["bash", "-e", "-o", "pipefail", "-c"]
        ended = subprocess.run(
            [*([sys.executable, "-c"] if language == "python" else shell), code],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr
        # curl ends with 0 whatever the server answers.
        assert not re.search(r'"status": ?[45]\d\d', ended.stdout), ended.stdout
        return ended.stdout

    return run


@pytest.mark.parametrize("page", [p for p in PAGES if scripts_in(p.read_text())], ids=relative)
def test_page(page, run):
    for language, code in scripts_in(page.read_text()).items():
        run(language, code)


@pytest.mark.parametrize("script", SCRIPTS, ids=relative)
def test_script(script, run):
    language, path = LANGUAGE_OF_SUFFIX[script.suffix], relative(script)
    if language == "matlab":
        printed = run(language, f"source('{path}')")
    else:
        printed = run("sh", f"{language} {path}")
    assert "rad/s" in printed


def test_blocks_are_found_and_a_failing_one_fails(run):
    page = (
        "```sh\ntrue\n```\n<!-- not run: it serves -->\n```sh\nserve\n```\n```text\nwords\n```\n"
        "1. Step\n   ```sh\n   false | cat\n   echo on\n   ```\n"
    )
    assert scripts_in(page) == {"sh": "true\nfalse | cat\necho on\n"}
    with pytest.raises(AssertionError):
        run("sh", scripts_in(page)["sh"])
