"""Says how one run differs from the one before.

Scores and log-likelihoods are never compared, or even kept: they mean nothing across versions of the data.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from akaike.errors import listed
from akaike.frame.table import Table
from akaike.history.records import Change, named
from akaike.history.rows import compare_rows
from akaike.history.snapshot import Snapshot
from akaike.rounding import datum, number, weight

LEADING_MODELS = 5
_LEAST_WEIGHT_SHIFT = 0.01
_LEAST_EFFECT_SHIFT = 0.025  # of the interval's width: about a tenth of a standard error
_CHECK_STATES = {"pass": "passes", "note": "has a note", "fail": "fails"}
_CHECK_PASTS = {"pass": "it passed", "note": "it had a note", "fail": "it failed", "": "it was not made"}


def differences(old: Snapshot, new: Snapshot, table: Table) -> Iterator[Change]:
    yield from _causes(old, new)
    yield from _rows(old, new, table)
    yield from _levels(old, new)
    yield from _candidates(old, new)
    if old.criterion != new.criterion:
        message = f"Models are now ranked by {new.criterion}, where the last run used {old.criterion}."
        yield Change("criterion", "criterion", old.criterion, new.criterion, message)
    yield from _ranks(old, new)
    yield from _weights(old, new)
    if old.response == new.response:
        yield from _effects(old, new)
    yield from _checks(old, new)


def added_since_first_run(first_members: list[str], new: Snapshot) -> Iterator[Change]:
    """A set that grows after its results were seen no longer holds only prior hypotheses."""
    if added := [name for name in new.members if name not in first_members]:
        kind = "Terms" if new.all_subsets else "Candidates"
        names = listed(map(named, added), 20)
        message = f"{kind} added since the first run, after its results were known: {names}."
        yield Change("candidate", "since the first run", "", ", ".join(added), message)


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [key for key in {**new, **old} if old.get(key) != new.get(key)]


def _causes(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    # A file that was only renamed is no change of data.
    if sorted(old.data.values()) != sorted(new.data.values()):
        yield Change("cause", "data", "", "", f"The data changed: {listed(_differing(old.data, new.data))}.")
    if keys := _differing(old.config, new.config):
        yield Change("cause", "config", "", "", f"The config changed: {listed(keys, 20)}.")
    if names := _differing(old.software, new.software):
        versions = [
            f"{name} from {old.software.get(name, 'none')} to {new.software.get(name, 'none')}"
            for name in names
            if name != "code"
        ]
        message = f"The software changed: {listed(versions, 20) or 'the code of akaike'}."
        yield Change("cause", "software", "", "", message)


def _rows(old: Snapshot, new: Snapshot, table: Table) -> Iterator[Change]:
    def change(subject: str, message: str) -> Change:
        return Change("rows", subject, str(old.rows), str(new.rows), message)

    if old.columns != new.columns:
        if old.rows != new.rows or old.data != new.data:
            count = f"The analysis uses {new.rows:,} rows, and used {old.rows:,} before."
            yield change("used", f"{count} The models use other columns now, so rows cannot be matched.")
        return
    found = compare_rows(old.row_marks, new.row_marks)
    is_located = len(found.new_rows) and not (found.added and found.edited)
    place = f" ({table.locate(found.new_rows)})" if is_located else ""
    if found.added:
        yield change("added", f"{_rows_were(found.added)} added to the analysis{place}.")
    if found.removed:
        yield change("removed", f"{_rows_were(found.removed)} removed from the analysis.")
    if found.edited:
        yield change("edited", f"{_rows_were(found.edited)} edited{place}.")
    if found.reordered:
        yield change("reordered", "The rows are the same, in another order.")


def _rows_were(count: int) -> str:
    return "1 row was" if count == 1 else f"{count:,} rows were"


def _levels(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    for column in (column for column in new.levels if column in old.levels):
        before, after = old.levels[column], new.levels[column]
        if gained := sorted(set(after) - set(before)):
            yield Change(
                "level", column, "", ", ".join(gained), f"New in {named(column)}: {listed(gained, 10)}."
            )
        if lost := sorted(set(before) - set(after)):
            yield Change(
                "level", column, ", ".join(lost), "", f"No longer in {named(column)}: {listed(lost, 10)}."
            )
        if before[0] != after[0] and any(effect["predictor"] == column for effect in new.effects):
            message = f"The reference level of {named(column)} is now {after[0]}, and was {before[0]}."
            yield Change("level", column, before[0], after[0], message)


def _candidates(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    if old.all_subsets == new.all_subsets:
        noun = "The term" if new.all_subsets else "The model"
        for name in _differing(old.members, new.members):
            before, after = old.members.get(name), new.members.get(name)
            if before is None:
                yield Change("candidate", name, "", after or name, f"{noun} {named(name)} was added.")
            elif after is None:
                yield Change("candidate", name, before or name, "", f"{noun} {named(name)} was removed.")
            else:
                yield Change(
                    "candidate",
                    name,
                    before,
                    after,
                    f"{noun} {named(name)} is now {after}, and was {before}.",
                )
    if old.candidates != new.candidates:
        message = f"The number of candidates went from {old.candidates:,} to {new.candidates:,}."
        yield Change("candidate", "count", str(old.candidates), str(new.candidates), message)


def _leading_in_either(old: Snapshot, new: Snapshot) -> list[str]:
    return list(dict.fromkeys([*list(new.weights)[:LEADING_MODELS], *list(old.weights)[:LEADING_MODELS]]))


def _model(name: str, run: Snapshot) -> str:
    return named("no predictors" if run.all_subsets and name == "1" else name)


def _ranks(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    was, now = ({name: str(rank) for rank, name in enumerate(run.weights, 1)} for run in (old, new))
    old_best, new_best = next(iter(was)), next(iter(now))
    if old_best != new_best:
        message = f"The best model is now {_model(new_best, new)}, and was {_model(old_best, old)}."
        yield Change("rank", "best model", old_best, new_best, message)
    for name in _leading_in_either(old, new):
        before, after = was.get(name, ""), now.get(name, "")
        model = _model(name, new if after else old)
        if not before:
            message = f"The model {model} is at rank {after}, and was not among the leading models before."
        elif not after:
            message = f"The model {model} was at rank {before}, and is no longer among the leading models."
        else:
            message = f"The model {model} moved from rank {before} to rank {after}."
        if before != after:
            yield Change("rank", name, before, after, message)


def _weights(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    groups = (
        ("weight of the model", old.weights, new.weights, _leading_in_either(old, new)),
        ("summed weight of", old.summed_weights, new.summed_weights, list(new.summed_weights)),
    )
    for what, was, now, names in groups:
        for name in (name for name in names if name in was and name in now):
            if abs(now[name] - was[name]) >= _LEAST_WEIGHT_SHIFT:
                subject = name if was is old.weights else f"{name} (summed)"
                shown = _model(name, new) if was is old.weights else named(name)
                message = f"The {what} {shown} went from {weight(was[name])} to {weight(now[name])}."
                yield Change("weight", subject, repr(was[name]), repr(now[name]), message)


def _effects(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    earlier = {_effect_name(effect): effect for effect in old.effects}
    for now in new.effects:
        name = _effect_name(now)
        was = earlier.get(name)
        if was is None or not _has_moved(was, now):
            continue
        shown = named(now["predictor"]) + name.removeprefix(now["predictor"])
        message = f"The effect of {shown} went from {_estimate(was)} to {_estimate(now)}."
        if _span(was) != _span(now):
            message += f" It is now measured from {_span(now)}, and was from {_span(was)}."
        if None not in (_is_clear(was), _is_clear(now)) and _is_clear(was) != _is_clear(now):
            message += f" Its interval now {'excludes' if _is_clear(now) else 'includes'} zero."
        before, after = (
            "" if effect["estimate"] is None else repr(effect["estimate"]) for effect in (was, now)
        )
        yield Change("effect", name, before, after, message)


def _effect_name(effect: dict[str, Any]) -> str:
    contrast = f" ({effect['to']} against {effect['from']})" if effect["levels"] else ""
    outcome = f" on {effect['outcome']}" if "outcome" in effect else ""
    return f"{effect['predictor']}{contrast}{outcome}"


def _has_moved(was: dict[str, Any], now: dict[str, Any]) -> bool:
    if _is_clear(was) != _is_clear(now):
        return True
    if _estimate(was) == _estimate(now):
        return False
    if None in (was["estimate"], now["estimate"], _is_clear(now)):
        return True
    return bool(abs(now["estimate"] - was["estimate"]) >= _LEAST_EFFECT_SHIFT * (now["upper"] - now["lower"]))


def _estimate(effect: dict[str, Any]) -> str:
    return "withheld" if effect["estimate"] is None else number(effect["estimate"])


def _span(effect: dict[str, Any]) -> str:
    return " to ".join(end if isinstance(end, str) else datum(end) for end in (effect["from"], effect["to"]))


def _is_clear(effect: dict[str, Any]) -> bool | None:
    lower, upper = effect["lower"], effect["upper"]
    return None if lower is None or upper is None else bool(lower > 0 or upper < 0)


def _checks(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    for name in _differing(old.checks, new.checks):
        before, after = old.checks.get(name, ""), new.checks.get(name, "")
        if {before, after} != {"", "pass"}:
            state = _CHECK_STATES.get(after, "does not apply")
            message = f"The check of {name} now {state}; last time {_CHECK_PASTS[before]}."
            yield Change("check", name, before, after, message)
