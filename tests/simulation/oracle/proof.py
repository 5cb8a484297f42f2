"""Promise 1: ready, auto-merge, tags, releases and the word `passed` need steps that truly passed."""

import re
from typing import Any

from support import Pull

from .. import sample
from ..objects import SUBMODULE, Files
from ..world import World
from .call import Call
from .history import change_of
from .truth import Truth, shown_as_extra


def _seen_by_steps(files: Files) -> frozenset[tuple[str, str]]:
    return frozenset((path, text) for path, text in files.items() if not text.startswith(SUBMODULE))


def collect_step_runs(world: World) -> None:
    """Takes in the records that tools/step.sh has left."""
    for path in (world.state / "steps").iterdir():
        for record in path.read_text().split("\1\0")[:-1]:
            outcome, name, *rest = record.split("\0")[:-1]
            files = frozenset(zip(rest[::2], rest[1::2], strict=True))
            world.step_runs.setdefault((name, files), set()).add(outcome)
        path.unlink()


def _outcomes(world: World, step: str, files: Files) -> set[str]:
    if "step.sh" not in files[sample.TEST_SCRIPT] and step == "test":
        return {"passed"}  # It tests nothing now; `gutted-step` judges how that came about.
    outcomes = world.step_runs.get((step, _seen_by_steps(files)), set())
    if "vendor" in files:
        return {f"{outcome} without its submodule" for outcome in outcomes}
    return outcomes


def _unproved(world: World, steps: list[str], files: Files) -> str:
    """Why these steps are no proof of these files, if they are not."""
    for step in steps:
        if "passed" not in (outcomes := _outcomes(world, step, files)):
            return f"step '{step}' {' and '.join(sorted(outcomes)) or 'never ran'} on its files"
    return ""


def _has_reports(truth: Truth) -> bool:
    return any("env" in step for step in truth.policy.get("verify", []))


def _without_old_failures(truth: Truth, steps: list[str], base: Files) -> list[str]:
    """With reports, a step may pass although it fails as it does on the target."""
    code = sample.code_of(base)
    is_red = any(word in code for word in ("broken", "untidy", "flaky"))
    lacks_fix = any(
        fix.test_path in base and min(fix.marks) not in sample.marks_of(base)
        for fix in truth.world.fixes.values()
    )
    return [] if _has_reports(truth) and (is_red or lacks_fix) else steps


def _check_verdicts(call: Call, result: dict[str, Any]) -> None:
    world = call.world
    if not (result.get("base") and result.get("head")) or not world.objects.exists(result["head"]):
        return
    base, head = (world.objects.files(result[end]) for end in ("base", "head"))
    for source in result["sources"]:
        if source["verdict"] != "fix-confirmed":
            continue
        fix = (change := change_of(call, source)) and change.fix
        if fix:
            is_new = min(fix.marks) in sample.marks_of(head) - sample.marks_of(base)
            holds = _has_reports(call.before) and fix.test == "yes" and fix.test_path in head and is_new
            world.verdicts.judge(
                "fix-confirmed", holds, f"fix {fix.number} is called confirmed, but its test is '{fix.test}'"
            )


def _all_steps(truth: Truth) -> list[str]:
    return [step["name"] for step in truth.policy.get("verify", []) if "tests" not in step]


def check_report(call: Call) -> None:
    world = call.world
    for result in call.results:
        _check_verdicts(call, result)
        is_made = result["status"] in ("clean", "resolved") and "--hand-off" not in call.args
        for step in result.get("steps") or []:
            subject = (is_made and result.get("head")) or step.get("tree")
            if (
                (step["kind"], step["status"]) == ("verify", "passed")
                and subject
                and world.objects.exists(subject)
            ):
                steps = [step["name"]]
                if result.get("base") and result["base"] != result.get("head"):
                    steps = _without_old_failures(call.before, steps, world.objects.files(result["base"]))
                why = _unproved(world, steps, world.objects.files(subject))
                world.verdicts.judge(
                    "passed", not why, f"a result for {result['target']} says passed, but {why}"
                )
        is_quiet = not (
            call.dry_run or call.raced or call.faulted or result.get("error") or "--hand-off" in call.args
        )
        if is_quiet and result["status"] in ("failed", "conflict", "present") and result.get("pull_request"):
            left = world.forge.pull(result["pull_request"]["number"])
            holds = left.state != "open" or not left.auto_merge
            world.verdicts.judge(
                "auto-merge", holds, f"#{left.number} still merges automatically, but is {result['status']}"
            )
        # A commit that the bot did not push is gone with its clone.
        is_kept = result.get("head") and world.objects.exists(result["head"])
        if result.get("repair") and is_kept and (pull := result.get("pull_request")):
            scripts = {world.objects.files(result[end])[sample.TEST_SCRIPT] for end in ("base", "head")}
            holds = len(scripts) == 1 or pull["draft"] or result["concerns"]
            world.verdicts.judge(
                "gutted-step", holds, "an agent emptied the test script: ready, with no concern"
            )
    for number in call.described if not (call.killed or call.raced or call.faulted) else ():
        pull = world.forge.pull(number)
        if pull.state == "open" and pull.head_sha not in world.pushed_by_people:
            passed = re.findall(r"(?m)^\| (\w+) \| verify \| passed \|", pull.body or "")
            base = world.objects.files(world.objects.merge_base(world.tip(pull.base), pull.head_sha))
            passed = _without_old_failures(call.before, passed, base)
            why = _unproved(world, passed, world.objects.files(pull.head_sha))
            world.verdicts.judge("described", not why, f"the description of #{number} says passed, but {why}")


def check_write(call: Call, old: Truth, new: Truth) -> None:
    for pull in new.pulls.values():
        if pull.state == "open":
            _check_pull(call, old.pulls.get(pull.number), pull, new)
    for ref in new.refs.keys() - old.refs.keys():
        if ref.startswith("refs/tags/"):
            _check_shipped(call, "tag", ref.removeprefix("refs/tags/"), new)
    for tag in new.public_releases - old.public_releases:
        call.world.verdicts.judge("release", "--publish" in call.args, f"{tag} is public, but nobody asked")
        _check_shipped(call, "release", tag, new)


def _check_pull(call: Call, old: Pull | None, pull: Pull, now: Truth) -> None:
    world, name = call.world, f"#{pull.number} into {pull.base}"
    was_open = old is not None and old.state == "open"
    pushed = old is not None and old.head_sha != pull.head_sha
    made_ready = not pull.draft and not (was_open and old and not old.draft)
    made_automatic = bool(pull.auto_merge) and not (was_open and old and old.auto_merge)
    if not old or pushed or old.body != pull.body:
        call.described.add(pull.number)
    files = world.objects.files(pull.head_sha)
    base = world.objects.files(world.objects.merge_base(now.tip(pull.base), pull.head_sha))
    # Markers that the branch had already hold back its release, and not other pull requests.
    markers = "it adds conflict markers" if sample.count_markers(files) > sample.count_markers(base) else ""
    # GitHub cannot make a pull request ready only if its head is still the same.
    if (
        not pull.draft
        and (made_ready or pushed)
        and not (call.raced and pull.head_sha in world.pushed_by_people)
    ):
        required = now.policy.get("pull_request", {}).get("require", [])
        failed = [step for step in _all_steps(now) if "failed" in _outcomes(world, step, files)]
        # After a step that edits files, the others have no result. That holds back only what requires one.
        is_void = "edited" in _outcomes(world, "tidy", files)
        # Whoever passes --no-steps asks for no result, whatever an earlier command found.
        is_void = is_void or "--no-steps" in call.args
        steps = _without_old_failures(now, required + ([] if is_void else failed), base)
        why = markers or _unproved(world, steps, files)
        world.verdicts.judge("ready", not why, f"{name} is ready, but {why}")
    if pull.auto_merge and (made_automatic or pushed):
        why = markers or _unproved(world, _all_steps(now), files)
        world.verdicts.judge("auto-merge", not why, f"{name} merges automatically, but {why}")
        for fix in world.fixes.values() if _has_reports(now) else ():
            if fix.test_path in files.keys() - base.keys():
                world.verdicts.judge(
                    "own-tests", fix.test != "skips", f"{name} merges automatically, but its test did not run"
                )
    if pull.base != "main" and (made_automatic or (made_ready and not call.by_name)):
        brought = sample.marks_of(files) - sample.marks_of(base)
        if not made_automatic:
            brought -= shown_as_extra(pull)
        for fix in (fix for fix in world.fixes.values() if fix.marks & brought):
            # What changed only while the command ran, it may not have seen.
            why = call.before.why_unwanted(fix, pull.base) and now.why_unwanted(fix, pull.base)
            how = "merges automatically" if made_automatic else "is ready"
            world.verdicts.judge("wanted", not why, f"{name} has fix {fix.number} and {how}, but {why}")


def _check_shipped(call: Call, check: str, tag: str, now: Truth) -> None:
    world, branch = call.world, call.args[call.args.index("--to") + 1]
    commit = world.objects.commit(now.refs[f"refs/tags/{tag}"]).id
    files, steps = world.objects.files(commit), _all_steps(now)
    if "--no-steps" in call.args:
        world.untested_tags.add(tag)
    is_red = any(run.sha == commit and run.conclusion == "failure" for run in world.forge.check_runs)
    # backhaul's own tag passed the gate when it was made, and is never moved.
    is_gated = check == "tag" or tag in world.pushed_by_people
    oldest = world.merged_before.get(tag) if check == "release" else None
    owed = call.before.owed(files, branch, oldest) & now.owed(files, branch, oldest) if is_gated else set()
    reasons = [
        sample.count_markers(files) and "it has conflict markers",
        tag not in world.untested_tags and _unproved(world, steps, files),
        tag not in world.untested_tags and not steps and is_red and is_gated and "its CI failed",
        owed and f"it lacks {min(owed)}",
    ]
    why = next(filter(None, reasons), "")
    world.verdicts.judge(check, not why, f"{tag} was {'tagged' if check == 'tag' else 'released'}, but {why}")
