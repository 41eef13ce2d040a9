"""Whether there are enough clusters for the sandwich estimator."""

from collections.abc import Iterator

from akaike.boundary.clusters import ClusterSpace
from akaike.checks.records import Check

ENOUGH_CLUSTERS = 10


def cluster_count(space: ClusterSpace) -> Iterator[Check]:
    if not (clusters := space.clusters):
        return
    effective = round(space.effective_clusters)
    is_few = effective < ENOUGH_CLUSTERS
    message = f"Standard errors rest on the differences among {clusters.size:,} levels of {clusters.name}"
    message += f", which are so unequal in size that they count as {effective:,}" * (
        effective < 0.8 * clusters.size
    )
    worry = f" With fewer than {ENOUGH_CLUSTERS} they are rough, and a real effect is easily missed."
    yield Check("clusters", "note" if is_few else "pass", clusters.size, f"{message}.{worry * is_few}")
