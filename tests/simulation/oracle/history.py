"""Promise 2: what status, where and pick say that a branch has is true of its files."""

import re
from typing import Any

from .. import sample
from ..objects import Files
from ..world import Change
from .call import Call
from .truth import Truth


def check_report(call: Call) -> None:
    if call.command == "status":
        for branch in call.report.get("branches") or []:
            _check_status(call, branch)
    elif call.command == "where" and (change := change_of(call, call.report.get("change") or {})):
        for branch in call.report["branches"]:
            _check_where(call, change, branch)
    elif call.command in ("pick", "publish", "continue", "bot"):
        for result in call.results:
            _check_result(call, result)


def check_write(call: Call, old: Truth, new: Truth) -> None:
    objects = call.world.objects
    for pull in new.pulls.values():
        if pull.number not in old.pulls and not sample.count_markers(files := objects.files(pull.head_sha)):
            base = objects.files(objects.merge_base(new.tip(pull.base), pull.head_sha))
            twice = _doubled(files) - _doubled(base)
            call.world.verdicts.judge(
                "twice", not twice, f"#{pull.number} has the line of {sorted(twice)} twice"
            )


def check_agreement(change: Change, branch: str, status: Call, where: Call, pick: Call) -> None:
    number, judge = change.pull.number, status.world.verdicts.judge
    rows = [
        row
        for each in status.report.get("branches") or []
        for row in each["changes"]
        if row["pr"] == number and not _is_imported(row)
    ]
    places = [each for each in where.report.get("branches") or [] if each["name"] == branch]
    outcomes = [result["status"] for result in pick.results if result["target"] == branch]
    if len(rows) != 1 or not places or not outcomes:
        return
    state, located, outcome = rows[0]["state"], places[0]["state"], outcomes[0]
    opens = outcome in ("clean", "resolved", "conflict")
    contradictions = [
        state != located,
        state == "backported" and opens and not status.before.is_reverted(change.fix),
        state == "excluded" and opens and not pick.by_name,
        state in ("owed", "partial") and outcome == "present",
    ]
    said = f"status says {state}, where {located} and pick {outcome}"
    judge("agreement", not any(contradictions), f"of #{number} on {branch}, {said}")


def _doubled(files: Files) -> set[str]:
    code = sample.code_of(files)
    return {mark for mark in sample.marks_of(files) if code.count(f'"{mark}"') > 1}


def _is_imported(named: dict[str, Any]) -> bool:
    return bool(named.get("title") == sample.IMPORTED)


def change_of(call: Call, named: dict[str, Any]) -> Change | None:
    """The one that a report names, unless that is only one of its commits."""
    if _is_imported(named):
        return None
    commits = named.get("commits") or [named.get("commit")]
    for change in call.before.changes:
        if named.get("pr") == change.pull.number or (not named.get("pr") and change.pull.landed == commits):
            return change
    return None


def _is_current(truth: Truth, change: Change) -> bool:
    """Whether main is still as the change left it. Only then do the files show who has it."""
    same = truth.changes_of(change.fix)
    return same[-1].reverts == change.reverts and truth.is_on_main(change.fix) != change.reverts


def _lacks(truth: Truth, change: Change, files: Files, branch: str) -> str:
    """Why these files do not have the change, if they do not."""
    found = change.fix.marks & sample.marks_of(files)
    if change.reverts:
        found -= sample.marks_of(truth.main)  # A merge may have brought a part back.
        return f"{min(found)} is still there" if found else ""
    if not truth.has(files, change.fix, branch):
        return f"{min(change.fix.marks - found)} is not there"
    # Another fix's conflict in the same function is no fault of this one.
    conflicts = "".join(re.findall(r"(?ms)^<{7} .*^>{7} ", files["src/a.py"]))
    is_in_one = f"limit = {100 + change.fix.number}\n" in conflicts or sample.marks_in(conflicts) & found
    brought_markers = change.fix.kind == "clash" and is_in_one
    return "its lines are between conflict markers" if brought_markers else ""


def _check_state(call: Call, change: Change, state: str, branch: str, files: Files) -> None:
    truth, judge = call.before, call.world.verdicts.judge
    said = f"{call.command} calls #{change.pull.number} {state} on {branch}"
    if state == "backported" and _is_current(truth, change):
        why = _lacks(truth, change, files, branch)
        judge("backported", not why, f"{said}, but {why}")
    elif state == "owed" and not change.reverts and _is_current(truth, change):
        code = sample.code_of(files)
        is_there = all(line in code for line in change.fix.lines.values()) and not sample.count_markers(files)
        # Of a clash, the branch may have kept its own limit; then only a citation can tell.
        judge("owed", not is_there or change.fix.kind == "clash", f"{said}, but all its lines are there")


def _check_status(call: Call, branch: dict[str, Any]) -> None:
    truth, name = call.before, branch["name"]
    if not branch.get("head") or truth.is_retired(name):
        return
    files = call.world.objects.files(branch["head"])
    for change in truth.changes:
        # A rebased pull request has a row for each commit.
        states = {row["state"] for row in branch["changes"] if change_of(call, row) is change}
        if len(states) == 1:
            _check_state(call, change, states.pop(), name, files)
    for row in filter(_is_imported, branch["changes"]):
        # `pick --local` takes it along, since it stands right before the fix.
        was_picked = any(row["commit"] in (pull.body or "") for pull in truth.pulls.values())
        is_mistaken = row["state"] in ("owed", "open", "excluded") and not call.local and not was_picked
        call.world.verdicts.judge("owed", not is_mistaken, f"an imported commit is {row['state']} on {name}")
    if (branch["ready"] or call.code == 0) and not call.local:
        owed = (
            {"a backport with conflict markers"} if sample.count_markers(files) else truth.owed(files, name)
        )
        call.world.verdicts.judge("gate", not owed, f"status --check passes {name} despite {sorted(owed)}")


def _check_where(call: Call, change: Change, branch: dict[str, Any]) -> None:
    truth, objects, name = call.before, call.world.objects, branch["name"]
    if not truth.tip(name):
        return
    _check_state(call, change, branch["state"], name, objects.files(truth.tip(name)))
    for tag in branch["tags"] if len(truth.changes_of(change.fix)) == 1 else []:
        why = _lacks(truth, change, objects.files(truth.refs[f"refs/tags/{tag}"]), name)
        call.world.verdicts.judge("tags", not why, f"where lists {tag} for #{change.pull.number}, but {why}")


def _check_result(call: Call, result: dict[str, Any]) -> None:
    world, truth, target = call.world, call.before, result["target"]
    changes = [each for source in result.get("sources") or [] if (each := change_of(call, source))]
    if result["status"] == "present" and not call.raced and truth.tip(target):
        for change in (change for change in changes if _is_current(truth, change)):
            why = _lacks(truth, change, world.objects.files(truth.tip(target)), target)
            world.verdicts.judge(
                "present", not why, f"#{change.pull.number} is `present` on {target}, but {why}"
            )
    if (
        result["status"] == "clean"
        and call.command == "pick"
        and world.objects.exists(result["head"] or "0" * 40)
    ):
        fixes = [change.fix for change in changes if not change.reverts and _is_current(truth, change)]
        fixes += [fix for fix in world.fixes.values() if fix.private_branch in call.args]
        for fix in fixes:
            holds = truth.has(world.objects.files(result["head"]), fix, target)
            world.verdicts.judge(
                "whole", holds, f"fix {fix.number} is `clean` on {target}, with lines missing"
            )
