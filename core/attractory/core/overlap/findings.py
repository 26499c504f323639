"""A comparison in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import scipy

from attractory.core.arrays import Bools, Floats
from attractory.core.overlap.maps import Correlation
from attractory.core.results import Caveat
from attractory.core.wording import joined, listed

FLOORS_APART = 1.3
SIMILAR_SHARE = 0.1
SIGNIFICANCE = 0.05
VISITED = 0.01
MOST_SENTENCES = 7
HIGH_FLOOR = 0.5
POOR_STRESS = 0.2


def overlap_findings(
    labels: Sequence[str], distance: Floats, floor: Floats, scale: float
) -> Iterator[str]:
    """Sentences that sort the runs into the indistinguishable, the similar and the lone."""
    apart = distance + np.diag(np.full(len(labels), np.inf))
    same = (apart < FLOORS_APART * floor) | (apart == 0)
    similar = (apart < SIMILAR_SHARE * scale) & ~same
    for names, pairs, complete in _groups(labels, same, same):
        verdict = "" if complete else " form a chain in which neighbours"
        yield (
            f"{names}{verdict} cannot be told apart at this length: MAO "
            f"{_span(distance[pairs])}, against a noise floor of {_span(floor[pairs])}."
        )
    for names, pairs, complete in _groups(labels, similar, same | similar):
        verdict = "are similar" if complete else "form a chain of similar runs"
        yield (
            f"{names} {verdict}: MAO {_span(distance[pairs])}, or "
            f"{_span(100 * distance[pairs] / scale, 2)}% of the reference scale."
        )
    alone = np.flatnonzero(~(same | similar).any(axis=1))
    if len(alone) > MOST_SENTENCES:
        yield f"{len(alone)} runs stand alone: {joined([labels[run] for run in alone.tolist()])}."
        alone = np.array([apart.min(axis=1).argmax()])
    for run in alone.tolist():
        nearest = int(apart[run].argmin())
        gap = f"MAO {apart[run, nearest]:.3g}"
        if scale:
            gap += f", or {apart[run, nearest] / scale:.2g} times the reference scale"
        if len(labels) == 2:
            yield f"{labels[0]} and {labels[1]} differ: {gap}."
            return
        yield f"{labels[run]} stands alone; nearest is {labels[nearest]}, at {gap}."


def clear_correlations(correlations: Sequence[Correlation], map: str) -> list[Correlation]:
    """Those of one map that chance does not explain, allowing for how many were tried."""
    tried = [entry for entry in correlations if entry.map == map]
    return [entry for entry in tried if entry.p_value * len(tried) < SIGNIFICANCE]


def attribute_findings(correlations: Sequence[Correlation]) -> Iterator[str]:
    """The axes of the map of runs that follow an attribute."""
    clear = clear_correlations(correlations, "map")
    for entry in clear:
        yield (
            f"Axis {entry.axis} of the map of runs follows {entry.attribute}: correlation "
            f"{entry.correlation:+.2f} over {entry.runs} runs."
        )
    if correlations and not clear:
        yield "No axis of the map of runs follows an attribute more closely than chance allows."


def cluster_findings(labels: Sequence[str], probabilities: Floats, error: float) -> Iterator[str]:
    """Which runs share clusters, and how well cluster MAO stands in for MAO."""
    visitors = Counter(tuple(np.flatnonzero(p >= VISITED).tolist()) for p in probabilities.T)
    total = probabilities.shape[1]
    shared = [(runs, count) for runs, count in visitors.most_common() if len(runs) > 1]
    for runs, count in shared[:MOST_SENTENCES]:
        names = joined([labels[run] for run in runs])
        yield f"{names} share {count} of the {total} clusters among themselves."
    if not shared:
        yield f"No cluster holds {VISITED:.0%} of each of two runs."
    yield f"Cluster MAO differs from MAO by {error:.1%} over all pairs."


def caveats(
    labels: Sequence[str], own_floor: Floats, reference: int, scale: float, stress: float
) -> Iterator[Caveat]:
    if single := [name for name, floor in zip(labels, own_floor, strict=True) if np.isnan(floor)]:
        yield Caveat(
            "no_noise_floor", f"A run of one snapshot has no noise floor: {listed(single)}."
        )
    if not scale:
        yield Caveat(
            "no_scale",
            f"{labels[reference]} does not fluctuate, so it gives no scale by which runs could be "
            "called similar; choose another reference.",
        )
    elif (share := own_floor[reference] / scale) > HIGH_FLOOR:
        yield Caveat(
            "high_noise_floor",
            f"The noise floor of {labels[reference]} is {share:.0%} of its fluctuation, so runs "
            "may differ and still not be told apart; use longer runs or a smaller subdomain.",
        )
    if stress > POOR_STRESS:
        message = f"The map distorts distances by {stress:.0%}; read the matrix, or add dimensions."
        yield Caveat("high_stress", message)


def _groups(
    labels: Sequence[str], linked: Bools, close: Bools
) -> Iterator[tuple[str, Bools, bool]]:
    """Each connected set of runs, its links, and whether every two of its runs are `close`."""
    count, group = scipy.sparse.csgraph.connected_components(
        scipy.sparse.csr_array(np.asarray(linked, float))
    )
    for inside in group == np.arange(count)[:, None]:
        if (size := inside.sum()) > 1:
            within = np.outer(inside, inside)
            names = joined(list(compress(labels, inside)))
            yield names, linked & within, close[within].sum() == size * (size - 1)


def _span(values: Floats, digits: int = 3) -> str:
    values = np.nan_to_num(values)
    return " to ".join(
        dict.fromkeys(f"{value:.{digits}g}" for value in (values.min(), values.max()))
    )
