"""What the workers load before their first job. A job loads whatever else it needs."""

from akaike.config.kinds import kind_of
from akaike.report.pango import has_pango
from akaike.workflow.planning.plan import Plan


def for_computing(plan: Plan) -> list[str]:
    """Nothing, if only reports are to be made again."""
    unchecked = [
        dataset.settings
        for dataset in plan.datasets.values()
        if not (dataset.folder / "cache" / f"checks.{dataset.keys['checks']}.npz").exists()
    ]
    modules = [
        module
        for settings in unchecked
        for model in settings.models
        for module in (
            "akaike.workflow.jobs.ingest",
            f"akaike.kinds.{kind_of(model).name}.space",
            "scipy.special",
            *kind_of(model).slow_libraries(model),
        )
    ]
    return list(dict.fromkeys(modules))


def for_drawing(plan: Plan) -> list[str]:
    has_pdf = (
        any(dataset.settings.pdf and dataset.has_work for dataset in plan.datasets.values()) and has_pango()
    )
    return ["akaike.workflow.jobs.report", "akaike.report.figures", *["weasyprint"] * has_pdf]
