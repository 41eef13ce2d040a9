"""Fits one shard of a candidate set."""

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, join_shards, no_fits
from akaike.boundary.space import CHUNK_SECONDS
from akaike.parallel import in_parallel


def fit_candidates(candidates: Candidates, shard: int = 0, shards: int = 1, threads: int = 1) -> Fits:
    """Joined in order, the shards give every candidate."""
    if not candidates.is_divisible and shard:
        return no_fits()
    if candidates.subsets:
        return candidates.spaces[0].fit_subsets(candidates.subsets, shard, shards, threads)
    seconds = candidates.fit_seconds
    threads = threads if seconds > CHUNK_SECONDS else 1
    return join_shards(list(in_parallel(lambda s: s.fit(s.every_term), candidates.spaces, threads, seconds)))
