"""The result tables, as plain columns. The workflow writes them as CSV, and `compare` as DataFrames."""

from collections.abc import Callable

from akaike.analysis import Analysis
from akaike.averaging.records import Averages
from akaike.averaging.stage import Averaging
from akaike.resampling.records import Resampling
from akaike.tables import averages, ranking, rows
from akaike.tables.columns import Columns

_ONLY_IF_RUN = ("tests", "sample_size", "cross_validation", "repaired_selection", "repaired_effects")


def tables_of(analysis: Analysis) -> dict[str, Columns]:
    """By file name. Tables of analyses that did not run are left out."""
    tables = {name: make(analysis) for name, make in TABLES.items()}
    return {name: t for name, t in tables.items() if name not in _ONLY_IF_RUN or len(next(iter(t.values())))}


def _averaged(analysis: Analysis) -> Averages | Averaging:
    """The workflow has the whole record and no fits. In Python, only what is asked for is computed."""
    return analysis.averages if "averages" in vars(analysis) else analysis.averaging


def _resampled(analysis: Analysis) -> Resampling | None:
    return None if analysis.settings.resamples == 0 else analysis.resampling


def _repaired_selection(analysis: Analysis) -> Columns:
    if repaired := analysis.repairs.repaired:
        return ranking.selection_table(repaired.ranking, repaired.resampling, repaired.averages.r2)
    return {name: [] for name in TABLES["selection"](analysis)}


TABLES: dict[str, Callable[[Analysis], Columns]] = {
    "selection": lambda a: ranking.selection_table(a.ranking, _resampled(a), _averaged(a).r2),
    "importance": lambda a: ranking.importance_table(a.ranking, a.noise, a.supported),
    "coefficients": lambda a: averages.coefficients_table(_averaged(a).coefficients),
    "models": lambda a: averages.models_table(_averaged(a).models),
    "effects": lambda a: averages.effects_table(_averaged(a).effects),
    "means": lambda a: averages.means_table(_averaged(a).means),
    "contrasts": lambda a: averages.contrasts_table(_averaged(a).contrasts),
    "curves": lambda a: averages.curves_table(_averaged(a).curves),
    "predictions": lambda a: rows.predictions_with_rows(a.averages, a.frame),
    "rows": lambda a: rows.rows_table(a.frame, _averaged(a).rows),
    "correlations": lambda a: rows.correlations_table(a.frame),
    "checks": lambda a: ranking.checks_table(a.checks),
    "repairs": lambda a: ranking.repairs_table(a.search, a.settings.repairs),
    "repaired_selection": _repaired_selection,
    "repaired_effects": lambda a: averages.effects_table(
        r.averages.effects if (r := a.repairs.repaired) else ()
    ),
    "tests": lambda a: ranking.tests_table(a.ranking),
    "sample_size": lambda a: ranking.sample_size_table(a.resampling),
    "cross_validation": lambda a: ranking.cross_validation_table(a.resampling),
}
