"""`python -m bench.calibration` prints how often the 95% intervals cover the truth.

Each seed of each synthetic convection flow goes through the defaults: a diffusion map, and then
the Langevin fit and the transition matrix of its first two coordinates.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import click
import numpy as np

from attractory.core.arrays import Floats
from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import Convection, convection
from attractory.core.langevin.crosscheck import Evidence
from attractory.core.langevin.model import langevin
from attractory.core.results import Estimate
from attractory.core.timeline import as_series
from attractory.core.transition.model import transition_matrix

LEAST, MOST = 0.90, 0.98
USUAL = {
    "drift": 0.01222,
    "diffusion": 9.74e-3,
    "damping": 0.047,
    "single_life": 270.0,
    "double_life": 53.0,
}
FLOWS: dict[str, dict[str, Any]] = {
    "rotating": USUAL,
    "still": USUAL | {"drift": 0.0},
    "brisk": {
        "drift": 0.03,
        "diffusion": 0.02,
        "damping": 0.09,
        "single_life": 400.0,
        "double_life": 100.0,
    },
    "mostly-double": USUAL | {"single_life": 150.0, "double_life": 300.0},
    "brief-single": USUAL | {"single_life": 53.0, "double_life": 270.0},
}
# The last flow needs a long record.
DEFAULT_FLOWS = list(FLOWS)[:-1]

type Trial = tuple[Estimate | None, float]


def embedded(flow: Convection, kept: Path | None) -> Floats:
    """The diffusion coordinates, with NaN in the rows that the map flags."""
    if kept and kept.exists():
        return np.load(kept)
    found = diffusion_map(flow.values, flow.timeline)
    coordinates = np.where(found.outlier[:, None], np.nan, found.embedding)
    if kept:
        np.save(kept, coordinates)
    return coordinates


def trial(name: str, rows: int, seed: int, cache: Path | None) -> dict[str, Trial]:
    """Each quantity's estimate beside its true value."""
    truth = FLOWS[name]
    flow = convection(rows, seed=seed, **truth)
    coordinates = embedded(flow, cache and cache / f"{name}-{rows}-{seed}.npy")
    plane, timeline = as_series(coordinates[:, :2], flow.timeline)
    evidence = Evidence.of(flow.values, timeline, coordinates)
    further = coordinates[:, 2:4]
    fit = langevin(plane, timeline, handedness=None, evidence=evidence, further=further)
    long, short = transition_matrix(plane, timeline, further=further).lifetimes or (None, None)
    lives = truth["single_life"], truth["double_life"]
    return {
        "drift": (fit.drift, truth["drift"]),
        "diffusion": (fit.diffusion, truth["diffusion"]),
        "long life": (long, max(lives)),
        "short life": (short, min(lives)),
        "damping": (fit.damping, truth["damping"]),
    }


def summary(trials: list[Trial]) -> tuple[float, str]:
    """The coverage, in which a missing estimate is a miss, and the cells after it."""
    truth = trials[0][1]
    value, low, high = np.array([(e.value, e.low, e.high) for e, _ in trials if e]).T
    coverage = int(np.count_nonzero((low <= truth) & (truth <= high))) / len(trials)
    cells = f"{truth:.4g} | {np.median(value):.4g} | {np.median(high - low):.3g}"
    return coverage, f"{cells} | {len(trials) - len(value)}"


@click.command()
@click.argument("flows", nargs=-1, type=click.Choice(list(FLOWS)))
@click.option("--rows", type=click.IntRange(1_000), default=9_280, show_default=True)
@click.option("--seeds", type=click.IntRange(1), default=200, show_default=True)
@click.option(
    "--cache",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that keeps the embeddings, which take most of the time, for the next run.",
)
def main(flows: tuple[str, ...], rows: int, seeds: int, cache: Path | None) -> None:
    click.echo("| Flow | Quantity | Covered | Truth | Median | Median width | No estimate |")
    click.echo("|---" * 7 + "|")
    missed = False
    for name in flows or DEFAULT_FLOWS:
        trials = defaultdict(list)
        for seed in range(seeds):
            for quantity, found in trial(name, rows, seed, cache).items():
                trials[quantity].append(found)
        for quantity, found in trials.items():
            coverage, cells = summary(found)
            # The damping's interval also spans a systematic error, and so may cover more often.
            off = coverage < LEAST or (coverage > MOST and quantity != "damping")
            missed |= off
            click.echo(f"| {name} | {quantity} | {coverage:.1%}{' **missed**' * off} | {cells} |")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
