"""The candidates under the adopted repairs, as an analysis of their own."""

from dataclasses import replace

from akaike.boundary.candidates import Candidates
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.frame.records import Frame, Sampling
from akaike.ranking.records import Ranking
from akaike.repairs.records import Search
from akaike.repairs.rewriting import Rewriter, as_text

LONGEST_SELECTION = 180  # seconds, as estimated
LEADING = 64  # the subsets that are repeated, where all would take longer


def repaired_inputs(
    settings: Settings, frame: Frame, ranking: Ranking, search: Search
) -> tuple[Settings, Frame]:
    rewriter = Rewriter(settings, frame)
    specs = tuple(map(rewriter.parse, search.models))
    settings = replace(settings, models=search.models, predict=None)
    table = rewriter.table(specs)[0]
    frame = replace(frame, table=table, specs=specs, new=None, strata={}, sampling=Sampling())
    if frame.constraints is None or _is_affordable(frame):
        return settings, frame
    (whole,), (model,) = specs, search.models
    written = {str(term) for term in ranking.global_spec.terms}
    leading = ranking.selection.terms[: min(LEADING, ranking.ranked)]
    held = [
        [t for t in whole.terms if f" + {t} + " in f" + {label} + " or str(t) not in written]
        for label in leading
    ]
    specs = tuple(replace(whole.holding(some), name=" + ".join(map(str, some)) or "1") for some in held)
    models = tuple(as_text(model, spec) for spec in specs)
    return replace(settings, models=models, is_all_subsets=False), replace(
        frame, specs=specs, constraints=None
    )


def _is_affordable(frame: Frame) -> bool:
    try:
        return Candidates(frame.specs, frame.constraints, frame.table).fit_seconds < LONGEST_SELECTION
    except AkaikeError:  # there are more than its new kind allows
        return False
