"""Writes the synthetic files that the examples and tutorials read, into the current folder."""

import numpy as np

from attractory.core.flows.convection import convection
from attractory.core.flows.wakes import wakes

cell = convection()
np.savetxt(
    "run1.csv",
    np.column_stack([cell.timeline.time, cell.values]),
    fmt="%.7g",
    delimiter=",",
    header=",".join(["time (s)", *cell.columns]),
    comments="",
)
print("run1.csv  a convection cell, seen by 3 rings of 8 thermometers")

flow = wakes(runs=4, snapshots=200, width=600)
x, y = flow.points.T.reshape(2, *flow.shape)
for number, run in enumerate(flow.runs, 1):
    np.savez(
        f"wake{number}.npz",
        time=run.timeline.time,
        u=run.values.reshape(-1, *flow.shape),
        x=x,
        y=y,
        weights=flow.areas.reshape(flow.shape),
    )
    print(f"wake{number}.npz  {run.name}, with a drag of {run.drag:.3f}")
