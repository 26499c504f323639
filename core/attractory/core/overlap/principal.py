"""The principal axes of pooled snapshots, by whichever route is cheapest for their shape."""

from dataclasses import dataclass
from functools import partial
from itertools import batched

import numpy as np
import scipy

from attractory.core import progress
from attractory.core.arrays import Floats, with_fixed_signs
from attractory.core.errors import InputError
from attractory.core.overlap.pool import Pool
from attractory.core.threads import blocks, in_parallel

GRAM_PANEL, GRAM_STRIP = 2048, 384
BLOCK_CELLS = 2**17
MATRIX_CELLS_AT_ONCE = 2**24
# Eigenvalues under this share of the first are rounding.
NEGLIGIBLE = 1e-14
# The same for singular values, which are used if one column has under UNEQUAL of another's energy.
NEGLIGIBLE_ROOT, UNEQUAL = 1e-12, 1e-6
LARGEST_MATRIX = 20_000
LARGEST_FALLBACK = 6_000
SPARE_VECTORS = 14
MOST_PASSES = 40
STAGE = "Finding the principal axes"


@dataclass(frozen=True)
class PrincipalAxes:
    """x_j − x̄ ≈ Σ_k coefficients_jk φ_k, and energy_k = mean_j coefficients_jk².

    `total` is the energy of all axes. If the route finds them on its way, `directions` holds the
    φ_k as columns and `mean` holds x̄.
    """

    energy: Floats
    total: float
    coefficients: Floats
    directions: Floats | None = None
    mean: Floats | None = None
    converged: bool = True


def principal_axes(pool: Pool, rank: int | None, tolerance: float = 1e-7) -> PrincipalAxes:
    """The first `rank` axes, or all; fewer if the snapshots span fewer."""
    size = min(len(pool), pool.width)
    if rank and _is_few(rank, size):
        found = _by_iteration(pool, rank, tolerance)
        if found.converged or size > LARGEST_FALLBACK:
            return found
    if size > LARGEST_MATRIX:
        raise InputError(
            "too_large",
            f"This many modes need at most {LARGEST_MATRIX:,} snapshots or columns, and there are "
            f"{size:,}; set a smaller rank or a larger stride.",
        )
    found = _by_covariance(pool, rank) if pool.width < len(pool) else _by_gram(pool, rank)
    if rank is None and len(found.energy) and _is_few(len(found.energy), size):
        # A request that names this rank must give the same bits.
        return principal_axes(pool, len(found.energy), tolerance)
    return found


def _gram(pool: Pool) -> Floats:
    """The matrix of (x_i − x̄)·(x_j − x̄)."""

    def add_lower(points: Floats, strip: slice) -> None:
        products[strip, : strip.start] += points[strip] @ points[: strip.start].T
        products[strip, strip] += points[strip] @ points[strip].T

    products = np.zeros((len(pool), len(pool)))
    panels, strips = pool.panels(GRAM_PANEL), blocks(len(pool), GRAM_STRIP)[::-1]
    for number, panel in enumerate(panels):
        progress.report(number / len(panels), "Multiplying snapshots")
        in_parallel(partial(add_lower, _centred(pool.read(panel))), strips)
    for strip in strips:
        products[: strip.start, strip] = products[strip, : strip.start].T
    return products


def _is_few(rank: int, size: int) -> bool:
    return 50 * (rank + SPARE_VECTORS) <= size


def _centred(points: Floats) -> Floats:
    points -= points.mean(axis=0)
    return points


def _leading(matrix: Floats, rank: int | None) -> tuple[Floats, Floats]:
    values, vectors = scipy.linalg.eigh(
        matrix.T, overwrite_a=True, check_finite=False, driver="evd"
    )
    count = min(np.count_nonzero(values > NEGLIGIBLE * values[-1]), rank or len(values))
    return values[::-1][:count], vectors[:, ::-1][:, :count].copy()


def _is_unequal(scatter: Floats) -> bool:
    """Whether this is a table whose columns differ greatly in size, as Pa and m/s may."""
    sizes = scatter.diagonal()
    small = (sizes > 0) & (sizes < UNEQUAL * sizes.max())
    return not _is_few(1, len(sizes)) and bool(small.any())


def _leading_of_unequal(scatter: Floats, rank: int | None) -> tuple[Floats, Floats]:
    """From a square root of the matrix, in which small columns keep twice as many digits."""
    sizes = np.sqrt(scatter.diagonal())
    inverse = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
    values, vectors = _leading(inverse[:, None] * scatter * inverse, None)
    directions, roots, _ = np.linalg.svd(sizes[:, None] * vectors * np.sqrt(values), False)
    values = roots[roots > NEGLIGIBLE_ROOT * roots[0]][:rank] ** 2
    return values, directions[:, : len(values)]


def _by_gram(pool: Pool, rank: int | None) -> PrincipalAxes:
    """Sirovich's method of snapshots."""
    with progress.portion(0, 0.5):
        products = _gram(pool)
    progress.report(0.5, STAGE)
    total = float(products.trace()) / len(pool)
    values, vectors = _leading(products, min(rank or len(pool), len(pool) - 1))
    vectors *= np.sqrt(values)
    return PrincipalAxes(values / len(pool), total, vectors)


def _by_covariance(pool: Pool, rank: int | None) -> PrincipalAxes:
    """From the columns' covariance, a block of rows at a time."""
    from attractory.core.overlap.kernels import subtract

    def moments(block: slice) -> tuple[Floats, Floats]:
        points = pool.span(block).load()
        own_mean = np.ones(len(points)) @ points / len(points)
        subtract(points, own_mean)
        return own_mean, points.T @ points

    def project(block: slice) -> None:
        points = pool.span(block).load()
        subtract(points, mean)
        np.matmul(points, directions, coefficients[block])

    rows = blocks(len(pool), max(BLOCK_CELLS // pool.width, 1024))
    mean, scatter = np.zeros(pool.width), np.zeros((pool.width, pool.width))
    for batch in batched(rows, max(MATRIX_CELLS_AT_ONCE // scatter.size, 1), strict=False):
        progress.report(batch[0].start / len(pool) / 2, STAGE)
        for block, (own_mean, own_scatter) in zip(batch, in_parallel(moments, batch), strict=True):
            # Chan's formula joins blocks about their own means, so that nothing cancels.
            shift, share = own_mean - mean, (block.stop - block.start) / block.stop
            scatter += own_scatter + np.outer(shift, shift * share * block.start)
            mean += shift * share
    total = float(scatter.trace()) / len(pool)
    values, directions = (_leading_of_unequal if _is_unequal(scatter) else _leading)(scatter, rank)
    # Signed as the modes will be, which saves a pass over the coefficients.
    roots = pool.root_weights[pool.root_weights > 0, None]
    directions = with_fixed_signs(directions / roots) * roots
    coefficients = np.empty((len(pool), len(values)))
    in_parallel(project, rows)
    return PrincipalAxes(values / len(pool), total, coefficients, directions, mean)


def _by_iteration(pool: Pool, rank: int, tolerance: float) -> PrincipalAxes:
    """Block Lanczos on the Gram matrix, which is never formed: a step is one pass over the data."""

    def times_gram(vectors: Floats) -> Floats:
        def term(panel: slice) -> Floats:
            points = pool.read(panel)
            return (across @ points) @ points.T

        across = np.ascontiguousarray(_centred(vectors.copy()).T)
        return _centred(pool.summed(term).T)

    size = rank + SPARE_VECTORS
    basis = images = np.empty((len(pool), 0))
    block = np.random.default_rng(0).standard_normal((len(pool), size))
    for step in range(MOST_PASSES):
        progress.report(step / (step + 3), STAGE)
        for _ in range(2):
            block = np.linalg.qr(block - basis @ (basis.T @ block)).Q
        basis, images = np.hstack([basis, block]), np.hstack([images, times_gram(block)])
        values, mixing = _leading(basis.T @ images, rank)
        vectors = basis @ mixing
        residuals = np.linalg.norm(images @ mixing - vectors * values, axis=0)
        allowed = tolerance * values + 10 * NEGLIGIBLE * values.max(initial=0)
        if converged := bool((residuals <= allowed).all()):
            break
        block = images[:, -size:]
    return PrincipalAxes(
        values / len(pool), pool.variance(), vectors * np.sqrt(values), converged=converged
    )
