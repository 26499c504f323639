"""Public data through the whole service, in both ways of running."""

import numpy as np
import pytest

WAKE_ROTATION = 1.125


def test_the_wake_has_its_eigenvalues_and_its_rotation(lab, public_data):
    wake = lab.upload(public_data / "wake/pod_coefficients.dat")
    embedding = lab.submit("diffusion-map", input=wake, start=150, epsilon=1)["id"]
    angle = lab.run("langevin", input=embedding)["values"]
    transitions = lab.run("transition-matrix", input=embedding)["values"]

    eigenvalues = lab.result(embedding)["values"]["eigenvalues"]
    assert eigenvalues[:5] == pytest.approx([1, 0.959813, 0.959669, 0.849562, 0.848484], abs=1e-6)
    assert angle["drift"]["value"] == pytest.approx(WAKE_ROTATION, rel=0.01)
    assert transitions["period"] == pytest.approx(2 * np.pi / WAKE_ROTATION, rel=0.03)


@pytest.mark.parametrize(
    ("pattern", "columns", "expected"),
    [
        ("coef_{}.dat", ["Cd", "Cl"], [0.233953, 0.261906, 0.054627]),
        ("surface_p_{}.tar.gz", [], [3.239712, 0.833654, 3.363002]),
    ],
)
def test_the_cylinder_runs_have_their_distances(lab, public_data, pattern, columns, expected):
    runs = [
        lab.upload(public_data / "cylinder" / pattern.format(run)) for run in ("uc", "ol", "cl")
    ]
    distance = np.array(lab.run("mao", inputs=runs, columns=columns, start=5)["values"]["distance"])
    assert distance[np.triu_indices(3, 1)] == pytest.approx(expected, abs=1e-6)
