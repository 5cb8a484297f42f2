"""What people do on main."""

import copy

from support import Pull

from .. import merging, sample
from ..move import Move
from ..objects import Files
from ..sample import Fix
from ..table import move
from ..world import Change, World
from .pulls import merge_pull, open_pull


def fix_of(step: Move, *, private: bool = False) -> Fix:
    return Fix(step.fix, step["kind"], bool(step["two_files"]), step["with_test"], private)


def undone(world: World, change: Change, files: Files) -> Files:
    return merging.merge(world.objects.files(change.after), files, world.objects.files(change.before))


def redone(world: World, change: Change, files: Files) -> Files:
    return merging.merge(world.objects.files(change.before), files, world.objects.files(change.after))


def _merge(
    world: World, fix: Fix, pull: Pull, how: str, *, reverts: bool = False, is_silent: bool = False
) -> None:
    before = world.tip("main")
    merge_pull(world, pull, how)
    if pull.base != "main":
        merge_pull(world, world.forge.open_pull(title="Add a feature", head=pull.base), "bare")
    world.changes.append(Change(fix, pull, before, world.tip("main"), reverts, is_silent))


def _labels(step: Move) -> list[str]:
    branches = {"no": [], "both": sample.BRANCHES, "typo": [f"v{step.target}"]}
    return [f"backport {branch}" for branch in branches.get(step["label"], [step.target])]


@move
def land(world: World, step: Move) -> bool:
    """With `how=feature` it goes into a feature branch, which is then squashed. With `imported`, an unrelated
    commit with its number comes first."""
    if step.fix in world.fixes:
        return False
    fix = world.fixes[step.fix] = fix_of(step)
    base = f"feature-{step.fix}" if step["how"] == "feature" else "main"
    world.forge.branch(base, "main")
    pull = open_pull(world, fix.stages(world.files("main")), fix.title, base)
    if step["imported"]:
        files = {**world.files("main"), f"src/imported{pull.number}.py": f"origin = {pull.number}\n"}
        world.push("main", files, f"{sample.IMPORTED} (#{pull.number})")
    world.forge.label(pull, *_labels(step))
    _merge(world, fix, pull, step["how"])
    return True


@move
def label(world: World, step: Move) -> bool:
    if change := world.last_merged(step.fix):
        world.forge.label(change.pull, *_labels(step))
    return bool(change)


@move
def unlabel(world: World, step: Move) -> bool:
    name = f"backport {step.target}"
    labelled = [change.pull for change in world.changes_of(step.fix) if name in change.pull.labels]
    for pull in labelled:
        pull.labels.remove(name)
    return bool(labelled)


@move
def revert_on_main(world: World, step: Move) -> bool:
    """With `hidden` it comes with other work under another title, and `silently` without a word of it."""
    change, files = world.last_merged(step.fix), world.files("main")
    if not change or not change.fix.marks <= sample.marks_of(files):
        return False
    title, body = f'Revert "{change.pull.title}"', f"Reverts example/widget#{change.pull.number}"
    if step["words"] == "git":
        body = f"This reverts commit {change.after}."
    files = undone(world, change, files)
    is_silent = step["hidden"] == "silently" or (bool(step["hidden"]) and step["how"] == "bare")
    if step["hidden"]:
        number = len(world.changes)
        title, body = f"Tidy part {number}", "" if is_silent else f"{body}\n\n* Tidy\n* Move things"
        files = {**files, f"src/part{number}.py": "".join(f"value_{n} = {number}\n" for n in range(9))}
    pull = open_pull(world, [files], title, body=body)
    _merge(world, change.fix, pull, step["how"], reverts=True, is_silent=is_silent)
    return True


@move
def reland(world: World, step: Move) -> bool:
    change, files = world.last_merged(step.fix), world.files("main")
    if not change or change.fix.marks & sample.marks_of(files):
        return False
    title = f"Take care of input {step.fix}" if step["retitled"] else f'Reapply "{change.fix.title}"'
    pull = open_pull(world, [redone(world, change, files)], title)
    world.forge.label(pull, *_labels(step))
    _merge(world, change.fix, pull, step["how"])
    return True


@move
def exclude_by_hand(world: World, step: Move) -> bool:
    change, files = world.last_merged(step.fix), world.files("main")
    policy = copy.deepcopy(sample.load_policy(files[sample.POLICY]))
    if not change or not (branch := policy["branches"].get(step.target)):
        return False
    listed = branch.get("exclude") or []
    if any(str(each["change"]).lstrip("#") == str(change.pull.number) for each in listed):
        return False
    branch["exclude"] = [*listed, {"change": change.pull.number, "reason": "too risky"}]
    pull = open_pull(world, [{**files, sample.POLICY: sample.dump_policy(policy)}], "Update the policy")
    return merge_pull(world, pull, "")
