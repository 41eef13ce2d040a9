"""The stages of an analysis, and what each depends on. Keys, inputs and resources all follow from this.

A stage has one name, for its rule, its script, its cached file and its log. To add one, give it an entry
here, a rule in `rules/` and a script in `scripts/`, and name it in the `needs` of the stages that read it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from akaike.workflow.size import Size


@dataclass(frozen=True)
class Stage:
    needs: tuple[str, ...]
    settings: tuple[str, ...]  # those that it reads and the stages that it needs do not
    seconds: Callable[[Size], float]  # on one core, without start-up
    record: str = ""  # the property of `Analysis` that it fills, for the stages that need it


_AVERAGING = ("confidence", "average_over", "standardise")

STAGES = {
    # Every setting that no other stage claims belongs to ingest, so a new one can only rerun too much.
    "ingest": Stage((), (), lambda size: size.reading_seconds),
    "new_rows": Stage(("ingest",), ("predict",), lambda size: size.reading_seconds),
    "fit": Stage(("ingest",), (), lambda size: size.fit_seconds / size.shards),
    "ranking": Stage(
        ("ingest", "fit"),
        ("criterion", "c_hat", "seed"),
        lambda size: size.analyses * size.candidates * 2e-6,
        "ranking",
    ),
    "checks": Stage(
        ("ingest", "fit", "ranking"),
        ("repairs",),
        lambda size: size.analyses * (0.05 + size.rows * 2e-5),
        "checks",
    ),
    "averaging": Stage(
        ("ingest", "new_rows", "fit", "ranking"),
        _AVERAGING,
        lambda size: size.analyses * 0.012 * size.terms + size.fit_seconds,
        "averages",
    ),
    "resampling": Stage(
        ("ingest", "fit", "ranking"), ("resamples",), lambda size: size.resampling_seconds, "resampling"
    ),
    "repairs": Stage(
        ("ingest", "ranking", "checks"),
        ("resamples", *_AVERAGING),
        lambda size: 2 * size.fit_seconds + size.resampling_seconds,  # at worst: most analyses need none
        "repairs",
    ),
    "report": Stage(
        ("ingest", "new_rows", "ranking", "checks", "averaging", "resampling", "repairs"),
        ("name", "title", "labels", "pdf", "figures", "table_rows"),
        lambda size: size.analyses * 1.5,
    ),
}
