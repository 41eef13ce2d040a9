"""What the search for repairs found, as checks."""

from collections.abc import Iterator
from math import isfinite

from akaike.checks.records import Check
from akaike.checks.subject import advised
from akaike.errors import listed
from akaike.repairs.records import DEPENDENCE, Repair, Search


def _gain(repair: Repair, criterion: str) -> str:
    return f"gains {repair.gain:.1f} {criterion}" if isfinite(repair.gain) else "corrects the errors"


def structure_checks(search: Search, criterion: str) -> Iterator[Check]:
    advice = "Put these lines in the config, in the place of any keys of the same name:", search.lines
    for name, is_dependence in (("independence", True), ("error structure", False)):
        repairs = [r for r in search.adopted if (r.problem.fault in DEPENDENCE) == is_dependence]
        found = [f"{r.problem.words}, for which {r.change} {_gain(r, criterion)}" for r in repairs]
        found += [
            f"{one.words}, for which no remedy could be fitted" for one in search.unrepaired if is_dependence
        ]
        if found:
            message = f"Found in the global model's residuals: {'; '.join(found)}."
            gain = sum(repair.gain for repair in repairs if isfinite(repair.gain)) or None
            yield advised(name, "fail", gain, message, advice if repairs else None)
        elif is_dependence and search.searched:
            message = f"The residuals show no clear dependence by {listed(search.searched)}."
            yield Check(name, "pass", None, message)
