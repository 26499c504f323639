# /// script
# requires-python = ">=3.12"
# dependencies = ["tidynamics"]
# ///
"""tidynamics' mean squared displacement of each run. It fits nothing and gives no interval."""

import numpy as np
import tidynamics
from protocol import answer, given

runs = given("runs")
answer(lambda: {"msd": np.mean([tidynamics.msd(run) for run in runs], axis=0)})
