from pathlib import Path

from attractory.cli.reference import reference

PAGE = Path(__file__).parents[2] / "docs" / "analyses.md"


def test_the_page_is_current():
    stale = "run: python -m attractory.cli.reference > docs/analyses.md"
    assert PAGE.read_text("utf-8") == reference(), stale


def test_it_names_everything_that_a_result_holds(explored):
    page = reference()
    for part in ("diffusion_map", "transition_matrix", "langevin", "ring_fit", "dmd", "koopman"):
        result = explored.part(part)
        section = page.split(f"\n## {result.analysis}\n")[1].split("\n## ")[0]
        arrays = {name.removesuffix("_real").removesuffix("_imag") for name in result.arrays}
        for name in {*result.values, *result.figures, *arrays} - {"time", "segment"}:
            assert f"| `{name}` |" in section
