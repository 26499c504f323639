"""The radius as a particle in a well: dr = (r − r^1.5 / √r₀) / τ dt + √D_r dW."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.jackknife import half_width, positive_estimate, without_each
from attractory.core.langevin.displacement import Displacements, displacements
from attractory.core.langevin.fit import coefficient
from attractory.core.results import Array, Caveat, Estimate, Value
from attractory.core.timeline import Timeline

BINS, BINS_IN_ONE_SHOWN = 320, 8
LARGEST_GAP = 0.05
LEVELS = (0.8, 0.45)
STEADY = 1e-9


@dataclass(frozen=True)
class Well:
    """p(r) ∝ exp((r² − 0.8 r^2.5 / √r₀) / v), with v = τ D_r."""

    rest: Annotated[Estimate, Value("r₀, the radius at the bottom of the well.")]
    spread: Annotated[Estimate, Value("v = τ D_r, about the variance of the radius.")]
    diffusion: Annotated[Estimate, Value("D_r, the strength of the radius's forcing.")]
    relaxation_time: Annotated[Estimate, Value("τ.")]


@dataclass(frozen=True)
class Radius:
    """Lengths are in the units of the plane."""

    mean: Annotated[float, Value("The mean radius.")]
    ballistic: Annotated[float, Value("a, of Var[Δr] = a t² at the shortest lag.")]
    diffusion: Annotated[float, Value("D, of Var[Δr] = D t until half of its final level.")]
    well: Annotated[Well | None, Value("The particle in a well, if that fits.")]
    well_gap: Annotated[
        float | None, Value("The largest gap between the well's and the data's distributions.")
    ]
    lag_time: Annotated[Floats, Array("The lags of the radius.", ("radius_lag",), "{time}")]
    variance: Annotated[Floats, Array("Var[Δr].", ("radius_lag",))]
    level: Annotated[Floats, Array("The middle of each bin of the radius.", ("radius_bin",))]
    potential: Annotated[Floats, Array("−ln p(r); NaN in an empty bin.", ("radius_bin",))]
    well_potential: Annotated[Floats | None, Array("−ln p(r) of the well.", ("radius_bin",))]
    warnings: tuple[Caveat, ...]


def radial_motion(radius: Floats, timeline: Timeline, *, cyclic: bool) -> Radius | None:
    """How an evenly sampled radius wanders; None if it is constant. A `cyclic` one has no well."""
    present = radius[timeline.present]
    mean, deviation = present.mean(), present.std()
    if deviation <= STEADY * mean:
        return None
    moved = displacements(radius, timeline.spans())
    low, high = present.min(), present.max()
    width = (high - low) / BINS
    bins = np.minimum(((present - low) / width).astype(np.intp), BINS - 1)
    blocks = np.array_split(bins, moved.variances.shape[0] - 1)
    counts = without_each(
        np.array([np.bincount(block, minlength=BINS) for block in blocks], float).T
    )
    shares, levels = counts / counts.sum(axis=0), low + width * (np.arange(BINS) + 0.5)

    well = gap = well_shares = None
    reason = "no well has a distribution like the radius's"
    if fitted := _likeliest_well(levels, shares):
        rests, spreads, well_shares, below = fitted
        gap = float(np.abs(below + np.cumsum(well_shares - shares[:, 0])).max())
        variances = ((levels[:, None] - levels @ shares) ** 2 * shares).sum(axis=0)
        rates = _decay_rates(moved, variances)
        if gap > LARGEST_GAP:
            reason = (
                f"its distribution function is off by {gap:.3f}, over the limit of {LARGEST_GAP}"
            )
        elif cyclic:
            reason = "it follows the shape of a limit cycle, and is not driven by noise"
        elif rates is None:
            reason = "the radius's autocovariance does not decay steadily over the record's lags"
        else:
            diffusions = 2 * rates / timeline.dt * variances
            units = "", "", f"1/{timeline.unit}", timeline.unit
            found = zip((rests, spreads, diffusions, spreads / diffusions), units, strict=True)
            well = Well(*(positive_estimate(each[0], each[1:], unit) for each, unit in found))

    def potential(fine: Floats) -> Floats:
        density = fine.reshape(-1, BINS_IN_ONE_SHOWN).mean(axis=1) / width
        return -np.log(np.where(density > 0, density, np.nan))

    growing = max(int((np.maximum.accumulate(moved.variance) <= deviation**2).sum()), 1)
    caveat = Caveat("no_well", f"A particle in one well does not describe the radius: {reason}.")
    return Radius(
        mean=float(mean),
        ballistic=float(moved.variance[0] / timeline.dt**2),
        diffusion=float(coefficient(moved.at(slice(growing)), 1)[0] / timeline.dt),
        well=well,
        well_gap=gap,
        lag_time=moved.lags * timeline.dt,
        variance=moved.variance,
        level=levels.reshape(-1, BINS_IN_ONE_SHOWN).mean(axis=1),
        potential=potential(shares[:, 0]),
        well_potential=potential(well_shares) if well and well_shares is not None else None,
        warnings=() if well else (caveat,),
    )


def _likeliest_well(levels: Floats, shares: Floats) -> tuple[Floats, Floats, Floats, float] | None:
    """Each replica's r₀ and v, and the well's share of each bin and of all radii below them.

    ln p is linear in r² and r^2.5, so the likelihood is concave, and Newton's method finds where
    the well's means of those two equal the data's.
    """
    mean = levels @ shares[:, 0]
    spread = np.sqrt((levels - mean) ** 2 @ shares[:, 0]) / mean
    width = levels[1] - levels[0]
    extra = min(int(levels[0] / width), BINS)
    x = (levels[0] + width * np.arange(-extra, 2 * BINS)) / mean
    seen = slice(extra, extra + BINS)
    # These combinations are near (x − 1) and −(x − 1)² / 2 in standard units, however narrow.
    shapes = np.array([(x**2 - 1) / spread, (x**2 - 0.8 * x**2.5 - 0.2) / spread**2])
    wanted, weights = shapes[:, seen] @ shares, np.array([0.0, 1.0])
    for _ in range(50):
        exponent = weights @ shapes
        density = np.exp(exponent - exponent.max())
        density /= density.sum()
        means = shapes @ density
        curvature = (shapes * density) @ shapes.T - np.outer(means, means)
        steps = np.linalg.lstsq(curvature, wanted - means[:, None])[0]
        if (size := np.abs(steps[:, 0]).max()) < 1e-6:
            break
        weights += steps[:, 0] * min(0.5 / size, 1)
    tilt, depth = weights[:, None] + steps
    square = tilt / spread + depth / spread**2
    if size >= 1e-6 or min(square.min(), depth.min()) <= 0:
        return None
    rests = mean * (square * spread**2 / depth) ** 2
    return rests, mean**2 / square, density[seen], float(density[:extra].sum())


def _decay_rates(moved: Displacements, variances: Floats) -> Floats | None:
    """Each replica's k, per row, between the lags where Var r − V / 2 falls under two levels."""
    covariances = variances[:, None] - moved.variances / 2
    early, late = (int((covariances[0] < level * variances[0]).argmax()) for level in LEVELS)
    # An autocovariance that comes back belongs to an oscillation.
    later = (covariances / variances[:, None]).T[late:]
    if not late or any(abs(each[0]) > LEVELS[1] + half_width(each[1:]) for each in later):
        return None
    early = min(early, late - 1)
    first, last = covariances[:, early], covariances[:, late]
    if not ((first > last) & (last > 0)).all():
        return None
    rates = np.log(first / last) / (moved.lags[late] - moved.lags[early])
    # One that starts flat belongs to a smooth motion, not to a particle that noise drives.
    at_zero = first[0] * np.exp(rates[0] * moved.lags[early])
    return None if at_zero > 1.4 * variances[0] else np.asarray(rates)
