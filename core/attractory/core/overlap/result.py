"""What a comparison of runs gives."""

from dataclasses import dataclass
from typing import Annotated

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.overlap.maps import Correlation
from attractory.core.results import Array, Caveat, Value

PAIRS = ("from_run", "to_run")
RUN_MAP = ("from_run", "map_axis")


@dataclass(frozen=True)
class Comparison:
    """The fields from `inertia` on are None without clusters. Rows run through the runs in turn."""

    findings: Annotated[tuple[str, ...], Value("What the comparison shows, in plain sentences.")]
    labels: Annotated[tuple[str, ...], Value("The runs' names.")]
    snapshots: Annotated[Ints, Value("The snapshots used from each run.", dims=("from_run",))]
    distance: Annotated[Floats, Value("MAO between every two runs.", dims=PAIRS)]
    directed: Annotated[
        Floats, Value("The mean distance from the row's run to the column's nearest.", dims=PAIRS)
    ]
    noise_floor: Annotated[
        Floats, Value("The MAO to expect if the two runs shared one attractor.", dims=PAIRS)
    ]
    reference_scale: Annotated[float, Value("√(2 TKE) of the reference run.")]
    map: Annotated[Floats, Value("Each run's place, by classical scaling of MAO.", dims=RUN_MAP)]
    stress: Annotated[float, Value("The relative error of distances on the map.")]
    share_kept: Annotated[float, Value("The map's share of the positive eigenvalues.")]
    negative_share: Annotated[
        float, Value("The negative eigenvalues' share: what no flat map can show.")
    ]
    correlations: Annotated[
        tuple[Correlation, ...], Value("Each map's axes against the runs' numeric attributes.")
    ]
    reused_pairs: Annotated[int, Value("Pairs of runs taken from an earlier comparison.")]
    fingerprints: Annotated[
        tuple[str, ...], Value("For each run, a hash of the rows and weights that were used.")
    ]
    warnings: tuple[Caveat, ...]

    inertia: Annotated[float | None, Value("The sum of squared distances to centroids.")] = None
    probabilities: Annotated[
        Floats | None, Value("Each run's share in each cluster.", dims=("from_run", "centroid"))
    ] = None
    cluster_distance: Annotated[Floats | None, Value("Cluster MAO.", dims=PAIRS)] = None
    cluster_error: Annotated[
        float | None, Value("|cluster MAO − MAO| / |MAO|, in the root mean square over pairs.")
    ] = None
    cluster_map: Annotated[
        Floats | None, Value("Each run's place, by classical scaling of cluster MAO.", dims=RUN_MAP)
    ] = None
    cluster_stress: Annotated[float | None, Value("The stress of the cluster map.")] = None
    jensen_shannon: Annotated[
        Floats | None, Value("Jensen-Shannon distance of the probabilities, 0 to 1.", dims=PAIRS)
    ] = None
    snapshot_share_kept: Annotated[
        float | None, Value("The share of the snapshots' variance that their map keeps.")
    ] = None
    centroids: Annotated[
        Floats | None, Array("Each cluster's mean snapshot.", ("centroid", "column"), "{data}")
    ] = None
    centroid_map: Annotated[
        Floats | None, Array("Each centroid on the map of snapshots.", ("centroid", "map_axis"))
    ] = None
    cluster: Annotated[
        Ints | None, Array("Each snapshot's cluster, from 0; −1 if it has gaps.", ("row",))
    ] = None
    snapshot_map: Annotated[
        Floats | None, Array("Each snapshot's place on the map of snapshots.", ("row", "map_axis"))
    ] = None
    run: Annotated[Ints | None, Array("The run that each row belongs to, from 0.", ("row",))] = None
    selected: Annotated[
        Bools | None, Array("Whether the snapshot shaped distances and clusters.", ("row",))
    ] = None
