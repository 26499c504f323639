"""The principal axes of pooled snapshots, by whichever route is cheapest for their shape."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, islice

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Floats, with_fixed_signs
from attractory.core.errors import InputError
from attractory.core.krylov import Ritz, refinements
from attractory.core.overlap.eigenpairs import (
    NEGLIGIBLE,
    NEGLIGIBLE_IF_UNEQUAL,
    leading,
    leading_of_unequal,
)
from attractory.core.overlap.pool import Pool, scatter
from attractory.core.threads import blocks, in_parallel

GRAM_PANEL, GRAM_STRIP = 2048, 384
BLOCK_CELLS = 2**18
MATRIX_CELLS_AT_ONCE = 2**24
CENTRING_SAMPLE = 256
# In a table, singular values are used if one column has under UNEQUAL of another's energy.
WIDEST_TABLE, UNEQUAL = 750, 1e-6
LARGEST_MATRIX = 20_000
SPARE_VECTORS = 10
STAGE = "Finding the principal axes"


@dataclass(frozen=True)
class PrincipalAxes:
    """x_j − x̄ ≈ Σ_k coefficients_jk φ_k, and energy_k = mean_j coefficients_jk².

    `total` is the energy of all axes, and those under `resolution` times the first's are rounding.
    If the route finds them on its way, `fields` holds ū − origin and the φ_k / √w as rows.
    """

    energy: Floats
    total: float
    coefficients: Floats
    fields: Floats | None = None
    resolution: float = NEGLIGIBLE


def principal_axes(pool: Pool, rank: int | None, tolerance: float = 1e-7) -> PrincipalAxes:
    """The first `rank` axes, or all; fewer if the snapshots span fewer."""
    if rank and _is_few(rank, pool) and (found := _by_iteration(pool, rank, tolerance)):
        return found
    if (size := min(len(pool), pool.width)) > LARGEST_MATRIX:
        raise InputError(
            "too_large",
            f"This many modes need at most {LARGEST_MATRIX:,} snapshots or columns, and there are "
            f"{size:,}; set a smaller rank or a larger stride.",
        )
    found = _by_covariance(pool, rank) if pool.width < len(pool) else _by_gram(pool, rank)
    if rank is None and len(found.energy) and _is_few(len(found.energy), pool):
        # A request that names this rank must give the same bits.
        return principal_axes(pool, len(found.energy), tolerance)
    return found


def _is_few(rank: int, pool: Pool) -> bool:
    """Whether a few passes cost less than the whole matrix."""
    most = min(len(pool) // 25, pool.width // 50) - SPARE_VECTORS
    return rank <= most and pool.width >= WIDEST_TABLE


def _by_gram(pool: Pool, rank: int | None) -> PrincipalAxes:
    """Sirovich's method of snapshots, from the matrix of (x_i − x̄)·(x_j − x̄)."""

    def add_upper(points: Floats, strip: slice) -> None:
        products[strip, strip] += points[strip] @ points[strip].T
        products[strip, strip.stop :] += points[strip] @ points[strip.stop :].T

    products, panels = np.zeros((len(pool), len(pool))), pool.panels(GRAM_PANEL)
    strips = blocks(len(pool), min(GRAM_STRIP, len(pool) // 4 + 1))
    for number, panel in enumerate(panels):
        progress.report(number / len(panels) / 2, "Multiplying snapshots")
        points = pool.read(panel)
        points -= points.mean(axis=0)
        in_parallel(partial(add_upper, points), strips)
    progress.report(0.5, STAGE)
    total = float(products.trace()) / len(pool)
    values, vectors = leading(products, min(rank or len(pool), len(pool) - 1))
    vectors *= np.sqrt(values)
    return PrincipalAxes(values / len(pool), total, vectors)


def _by_covariance(pool: Pool, rank: int | None) -> PrincipalAxes:
    """From the columns' covariance, a block of rows at a time."""

    def moved(pool: Pool, shift: Floats) -> Pool:
        origin = pool.origin.copy()
        origin[weighted] += shift / roots
        return replace(pool, origin=origin)

    def moments(block: slice) -> tuple[Floats, Floats]:
        points = near.span(block).load()
        # Unlike @, dot releases the GIL even when its result is small.
        return np.dot(np.ones(len(points)), points), np.dot(points.T, points)

    def project(block: slice) -> None:
        np.matmul(centred.span(block).load(), directions, coefficients[block])

    weighted = pool.root_weights > 0
    roots, rows = (
        pool.root_weights[weighted],
        blocks(len(pool), max(BLOCK_CELLS // pool.width, 1024)),
    )
    # Products are taken about a sample's mean, so that little cancels.
    sample = replace(pool, rows=[own[:: len(pool) // CENTRING_SAMPLE + 1] for own in pool.rows])
    near = moved(pool, sample.load().mean(axis=0))
    sums, products = np.zeros(pool.width), np.zeros((pool.width, pool.width))
    for batch in batched(rows, max(MATRIX_CELLS_AT_ONCE // products.size, 1), strict=False):
        progress.report(batch[0].start / len(pool) / 2, STAGE)
        for own_sums, own_products in in_parallel(moments, batch):
            sums += own_sums
            products += own_products
    products -= np.outer(sums, sums / len(pool))
    centred, sizes = moved(near, sums / len(pool)), products.diagonal().clip(0)
    unequal = pool.width < WIDEST_TABLE and ((sizes > 0) & (sizes < UNEQUAL * sizes.max())).any()
    values, directions = (leading_of_unequal if unequal else leading)(products, rank)
    # Signed as the modes will be, which saves a pass over the coefficients.
    modes = with_fixed_signs(directions / roots[:, None])
    directions, coefficients = modes * roots[:, None], np.empty((len(pool), len(values)))
    in_parallel(project, rows)
    return PrincipalAxes(
        values / len(pool),
        float(sizes.sum()) / len(pool),
        coefficients,
        np.vstack([(centred.origin - pool.origin)[weighted], modes.T]),
        NEGLIGIBLE_IF_UNEQUAL if unequal else NEGLIGIBLE,
    )


def _by_iteration(pool: Pool, rank: int, tolerance: float) -> PrincipalAxes | None:
    """From the Gram matrix, which is never formed: a step is one pass over the data.

    Gives up when the whole matrix would cost no more, which the second step can often foresee.
    """
    scatters: dict[slice, float] = {}

    def total() -> float:
        return math.fsum(scatters.values())

    def times_gram(vectors: Floats) -> Floats:
        def term(panel: slice) -> Floats:
            points = pool.read(panel)
            if panel not in scatters:
                scatters[panel] = scatter(points)
            return (across @ points) @ points.T

        across = np.ascontiguousarray(vectors.T)
        # As shares of the total, or the solver would take the data to the fourth power.
        return pool.summed(term).T / (total() or 1)

    progress.report(0, STAGE)
    start = np.random.default_rng(0).standard_normal((len(pool), rank + SPARE_VECTORS))
    steps = refinements(times_gram, start, known=np.full(len(pool), len(pool) ** -0.5))
    size = min(len(pool), pool.width)
    most = size // 2 // start.shape[1]
    for step, ritz in enumerate(islice(steps, most)):
        progress.report(step / (step + 3), STAGE)
        shares = ritz.values[:rank]
        allowed = tolerance * shares + NEGLIGIBLE * shares[0]
        if (ritz.errors[:rank] <= allowed).all():
            values = total() * shares[shares > NEGLIGIBLE * shares[0]]
            coefficients = ritz.vectors[:, : len(values)] * np.sqrt(values)
            return PrincipalAxes(values / len(pool), total() / len(pool), coefficients)
        if step == 1 and size <= LARGEST_MATRIX and not _may_settle(ritz, allowed, 2 * most // 3):
            break
    return None


def _may_settle(ritz: Ritz, allowed: Floats, steps: int) -> bool:
    """By Chebyshev's bound: errors shrink slowly for modes barely above the last spare one."""
    floor = max(ritz.values[-1], NEGLIGIBLE * ritz.values[0])
    rates = np.arccosh(np.maximum(2 * ritz.values[: len(allowed)] / floor - 1, 1))
    excess = np.log(np.maximum(ritz.errors[: len(allowed)] / allowed, 1))
    return bool((excess <= steps * rates).all())
