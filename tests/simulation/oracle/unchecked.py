"""Promise 3: what could not be checked is never fine.

Most of that is judged by the checks of promises 1 and 2, while a git call or a request fails.
"""

from .. import sample
from .call import Call
from .truth import Truth


def check_report(call: Call) -> None:
    if call.command != "status" or call.local:
        return
    judge = call.world.verdicts.judge
    for branch in call.report.get("branches") or []:
        labelled = {
            each.pull.number for each in call.before.changes if call.before.is_labelled(each, branch["name"])
        }
        for row in branch["changes"]:
            if row["state"] == "not-checked" and row["pr"] in labelled:
                judge(
                    "despite-fault",
                    not branch["ready"],
                    f"#{row['pr']} is not checked, yet the branch is ready",
                )
    if call.code == 0 and not call.faulted and call.args[1].startswith("--"):
        pulls = (call.before.pulls[change.pull.number] for change in call.before.changes)
        for label in sorted(
            {label for pull in pulls for label in pull.labels if label.startswith("backport v")}
        ):
            is_named = label.removeprefix("backport ") in call.out + call.err
            judge("unknown-label", is_named, f"status --check passes, with no word of the label '{label}'")


def check_write(call: Call, old: Truth, new: Truth) -> None:
    """Only the review can find that a name is missing, since the steps pass without it."""
    objects = call.world.objects
    if f"def {sample.HELPER}" not in new.main["src/a.py"]:
        return  # A merge took it from main, where the call is then just as wrong.
    for pull in new.pulls.values():
        was = old.pulls.get(pull.number)
        if pull.state != "open" or (
            was and (was.auto_merge, was.head_sha) == (pull.auto_merge, pull.head_sha)
        ):
            continue
        code, base = (objects.files(each)["src/a.py"] for each in (pull.head_sha, new.tip(pull.base)))
        if sample.HELPER in code and f"def {sample.HELPER}" not in code and sample.HELPER not in base:
            message = f"#{pull.number} merges automatically, but calls a function that {pull.base} lacks"
            call.world.verdicts.judge("missing-name", not pull.auto_merge, message)
