"""What the templates are given, and the verdict as plain text."""

import re
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from akaike.drawing.sizes import MOST_POINTS
from akaike.frame.correlations import STRONG
from akaike.report.findings import Findings
from akaike.report.models import Models
from akaike.report.rates import as_rates
from akaike.report.templating import environment
from akaike.report.verdict import judge

# Reports get sent on, and field data can locate a rare species, so these are never embedded.
TABLES_OF_ROWS = ("predictions.csv", "rows.csv")
# Nor are these, where a predictor is a coordinate.
TABLES_OF_SETTINGS = ("effects.csv", "repaired_effects.csv", "contrasts.csv", "means.csv", "curves.csv")


def context_of(findings: Findings) -> dict[str, Any]:
    """`conclusive` is the same again, for the analysis that the verdict rests on."""
    return _own(findings) | {
        "survives": findings.supported,
        "conclusive": _own(findings.conclusive),
        "prose": _own(_for_prose(findings)),
        "written": judge(findings),
        "written_ranking": findings.ranking,
    }


def _for_prose(findings: Findings) -> Findings:
    """With a label for every column, terms are written as a paper has them. Units stay with the numbers."""
    labels = {column.name: column.name for column in findings.summary.columns} | findings.labels
    bare = {name: re.sub(r" \([^()]*\)$", "", label) for name, label in labels.items()}
    return replace(findings, labels=bare if len(set(bare.values())) == len(set(labels.values())) else labels)


def _own(findings: Findings) -> dict[str, Any]:
    is_located = any(effect.predictor in findings.coordinates for effect in findings.averages.effects)
    return vars(findings) | {
        "averages": as_rates(findings.averages),
        "models": Models(findings.ranking, findings.label),
        "verdict": judge(findings),
        "strong_correlation": STRONG,
        "spec_of": {spec.name: spec for spec in findings.specs},
        "baselines": {baseline.term: baseline for baseline in findings.resampling.baselines},
        "tables_of_rows": TABLES_OF_ROWS + (TABLES_OF_SETTINGS if is_located else ()),
        "most_points": MOST_POINTS,
        "label": findings.label,
    }


def headline(findings: Findings) -> str:
    """The verdict in brief, for the command's last line, the index and status.json."""
    return _plain("report/headline.html", findings)


def opening(findings: Findings) -> str:
    """The report's opening paragraphs."""
    return _plain("report/opening.html", findings)


def brief_findings(findings: Findings) -> str:
    """The supported effects, in sentences."""
    return _plain("report/brief.html", findings)


def notebook_view(findings: Findings) -> str:
    """The opening and the leading models, as HTML."""
    return _render_conclusive("report/notebook.html", findings)


def _render_conclusive(template: str, findings: Findings) -> str:
    context = context_of(findings)
    final = context["conclusive"] | {"repairs": findings.repairs, "alone": True, "on_screen": False}
    return environment().get_template(template).render(context | final)


def _plain(template: str, findings: Findings) -> str:
    html = _render_conclusive(template, findings)
    blocks = re.split(r"(<pre>.*?</pre>)|</p>", html, flags=re.DOTALL)
    texts = (
        Markup(block[5:-6]).unescape() if block.startswith("<pre>") else Markup(block).striptags()
        for block in filter(None, blocks)
    )
    return "\n\n".join(filter(None, texts)).replace("\N{NO-BREAK SPACE}", " ")
