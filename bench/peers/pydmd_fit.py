# /// script
# requires-python = ">=3.12"
# dependencies = ["pydmd"]
# ///
"""PyDMD's standard DMD of the centred rows. A rank of 0 is its choice from the noise level."""

import warnings

from protocol import ARGUMENTS, answer, given

warnings.simplefilter("ignore")
from pydmd import DMD  # noqa: E402

[rank] = ARGUMENTS
rows = given("rows")


def fit() -> dict:
    model = DMD(svd_rank=rank).fit((rows - rows.mean(axis=0)).T)
    return {"multipliers": model.eigs}


answer(fit)
