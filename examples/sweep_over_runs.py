"""Explores three synthetic cells, and plots their estimates against their rotation rate."""

from attractory.client import Client
from attractory.core.flows.convection import convection

lab = Client()
runs = [
    lab.upload(
        convection(4_000, drift=0.04 * rate, seed=seed).values,
        dt=3.4,
        name=f"cell at {rate} rad/s",
        attributes={"rotation": rate},
    )
    for seed, rate in enumerate([0.2, 0.4, 0.6])
]
shared = {"rings": 3, "landmarks": 1_000}
sweep = lab.run("sweep", analysis="explore", parameters=shared, each=runs, against="rotation")

for rate, values in zip(sweep.values["x"], sweep.values["results"], strict=True):
    drift = values["langevin"]["drift"]
    print(f"{rate} rad/s: drift {drift['low']:.4f} to {drift['high']:.4f} {drift['unit']}")
sweep.figure().save("sweep.png")
sweep.arrays.save("table", "sweep.csv")
