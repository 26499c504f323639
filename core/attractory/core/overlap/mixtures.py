"""Fields that are weighted sums of snapshots: means, centroids and modes."""

from typing import TYPE_CHECKING

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.overlap.pool import Pool
from attractory.core.threads import in_parallel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIXING_PANEL = 512


def mix_fields(pool: Pool, mixing: Floats | csr_array, fields: Floats, stage: str) -> None:
    """Set fields_k = Σ_j mixing_kj (u_j − origin) in every cell, with or without weight.

    A cell that a snapshot lacks is NaN.
    """

    def mix(panel: slice) -> None:
        with np.errstate(invalid="ignore", over="ignore"):
            mixed = mixing @ whole.read(panel)
        mixed[np.isinf(mixed)] = np.nan
        fields[:, panel] = mixed

    whole = pool.unweighted()
    # Each panel goes through all of `mixing`, so many fields call for wide panels.
    in_parallel(mix, whole.panels(max(MIXING_PANEL, len(fields) // 2)), stage)
