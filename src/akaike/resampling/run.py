"""Plans and runs the resampling analyses."""

from collections.abc import Callable

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.model import Simulable
from akaike.boundary.needs import lack
from akaike.boundary.replicates import Resamplable
from akaike.config.settings import Settings
from akaike.frame.table import Column
from akaike.ranking.rank import global_model
from akaike.ranking.records import Ranking
from akaike.resampling import stability
from akaike.resampling.baseline import noise_baselines, open_terms
from akaike.resampling.cross_validation import FOLDS, cross_validate
from akaike.resampling.planning import planner_for
from akaike.resampling.records import Effort, NoiseBaseline, Resampling
from akaike.resampling.reselection import Reselection

ANALYSES = ("baseline", "stability", "sample_size", "cross_validation", "leave_out")
REPLICATES = (1000, 500, 200)
SUBSAMPLES = (200, 100, 40)  # at each size
COPIES = 3  # of each row, in a bootstrap of groups


def resample(
    candidates: Candidates,
    fits: Fits,
    ranking: Ranking,
    settings: Settings,
    strata: dict[str, Column],
    threads: int = 1,
    progress: Callable[[str, int, int], None] | None = None,
    wanted: tuple[str, ...] | None = None,
    is_brief: bool = False,  # the baselines will be read only for what they support
    baselines: tuple[NoiseBaseline, ...] = (),  # if they are known already
) -> Resampling:
    if settings.resamples == 0:
        return Resampling(settings.seed, dict.fromkeys(ANALYSES, Effort("switched off")), "")
    if reason := lack(candidates.spaces, Resamplable):
        return Resampling(settings.seed, dict.fromkeys(ANALYSES, Effort("not applicable", reason=reason)), "")
    selection = Reselection(
        candidates, fits, ranking, global_model(candidates, ranking), settings.seed, threads, progress
    )
    grouping = next(iter(stability.outermost_units(candidates)), None)
    units, levels = grouping.codes if grouping else None, stability.strata(candidates, strata)
    efforts = _plan(selection, settings.resamples, grouping.size if grouping else None, len(levels))
    efforts |= {name: Effort("switched off") for name in ANALYSES if wanted and name not in wanted}
    runs = {name: effort for name, effort in efforts.items() if effort.method in ("exact", "quadratic")}
    return Resampling(
        seed=settings.seed,
        efforts=efforts,
        grouped_by=grouping.name if grouping else "",
        baselines=baselines
        or (
            noise_baselines(selection, runs["baseline"], is_brief and settings.resamples is None)
            if "baseline" in runs
            else ()
        ),
        selected_share=stability.selected_shares(selection, runs["stability"], units)
        if "stability" in runs
        else None,
        sample_sizes=stability.weights_by_size(selection, runs["sample_size"])
        if "sample_size" in runs
        else None,
        folds=runs["cross_validation"].replicates if "cross_validation" in runs else 0,
        predictive=cross_validate(selection, runs["cross_validation"], units)
        if "cross_validation" in runs
        else (),
        left_out=stability.without_each(selection, runs["leave_out"], levels) if "leave_out" in runs else (),
    )


def _plan(selection: Reselection, wanted: int | None, groups: int | None, strata: int) -> dict[str, Effort]:
    candidates, whole = selection.candidates, selection.whole
    planner = planner_for(candidates, selection.shortcut, wanted)
    terms, sizes = len(open_terms(selection)), len(stability.subsample_sizes(selection))
    subsamples = SUBSAMPLES if wanted is None else (max(wanted // len(stability.SHARES), min(wanted, 10)),)
    efforts = {
        "baseline": planner.effort(REPLICATES, terms),
        "stability": planner.effort(REPLICATES, COPIES if groups else 1),
        "sample_size": planner.effort(subsamples, sizes, is_fixed=True),
        "cross_validation": planner.effort(
            (min(FOLDS, groups or candidates.n),), 1 + 2 / len(candidates), is_fixed=True
        ),
        "leave_out": planner.effort((strata,), is_fixed=True),
    }
    is_alone = selection.ranking.ranked < 2
    obstacles = [
        *((name, is_alone, "only one model is ranked") for name in ANALYSES if name != "cross_validation"),
        ("baseline", not candidates.subsets, "named sets are unbalanced"),
        ("baseline", lack([whole], Simulable), Simulable.absence),
        ("baseline", whole.spec.formula.clusters, "the models do not say how their clusters differ"),
        ("baseline", not terms, "every term is kept"),
        ("sample_size", not sizes, "there are too few rows to take fewer"),
        (
            "leave_out",
            not strata,
            f"no site, year or group column has {stability.FEWEST_STRATA} to {stability.MOST_STRATA} levels",
        ),
    ]
    return efforts | {
        name: Effort("not applicable", reason=reason)
        for name, applies, reason in reversed(obstacles)
        if applies
    }
