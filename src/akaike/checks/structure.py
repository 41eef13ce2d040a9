"""What the search for repairs found, as checks."""

from collections.abc import Iterator

from akaike.checks.records import Check
from akaike.checks.subject import advised
from akaike.errors import listed
from akaike.repairs.records import DEPENDENCE, Search


def structure_checks(search: Search, criterion: str) -> Iterator[Check]:
    advice = "Put these lines in the config, in the place of any keys of the same name:", search.lines
    for name, is_dependence in (("independence", True), ("error structure", False)):
        repairs = [r for r in search.adopted if (r.problem.fault in DEPENDENCE) == is_dependence]
        found = [f"{r.problem.words}, for which {r.change} gains {r.gain:.1f} {criterion}" for r in repairs]
        found += [
            f"{one.words}, for which no remedy could be fitted" for one in search.unrepaired if is_dependence
        ]
        if found:
            message = f"Found in the global model's residuals: {'; '.join(found)}."
            gain = sum(repair.gain for repair in repairs) if repairs else None
            yield advised(name, "fail", gain, message, advice if repairs else None)
        elif is_dependence and search.searched:
            message = f"The residuals show no clear dependence by {listed(search.searched)}."
            yield Check(name, "pass", None, message)
