# /// script
# requires-python = ">=3.12"
# dependencies = ["tidynamics"]
# ///
"""tidynamics' mean squared displacement at every lag. It fits nothing and gives no interval."""

import tidynamics
from protocol import answer, given

angle = given("angle")
answer(lambda: {"msd": tidynamics.msd(angle)}, repeats=3)
