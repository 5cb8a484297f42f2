"""What people do to a release branch."""

import re

from .. import merging, sample
from ..move import Move
from ..sample import TWINS
from ..table import move
from ..world import World
from .on_main import redone, undone


def _merge(world: World, source: str, target: str, strategy: str) -> bool:
    """`ours` is git's `-s ours`, and `prefer_ours` its `-X ours`."""
    objects, theirs, ours = world.objects, world.tip(source), world.tip(target)
    if not theirs or not ours or theirs in objects.history(ours):
        return False
    files = objects.files(ours)
    if strategy != "ours":
        settle = merging.keep_ours if strategy == "prefer_ours" else merging.keep_both
        merged = merging.merge(
            objects.files(objects.merge_base(ours, theirs)), files, objects.files(theirs), settle
        )
        files = {**merged, "version.py": files["version.py"]}
    world.push(target, files, f"Merge branch '{source}' into {target}", theirs)
    return True


@move
def merge_main(world: World, step: Move) -> bool:
    return _merge(world, "main", step.target, step["strategy"])


@move
def merge_back(world: World, step: Move) -> bool:
    return _merge(world, step.target, "main", step["strategy"])


@move
def rewind(world: World, step: Move) -> bool:
    """Force-pushes the branch's last commit away, unless that is its first."""
    if not (tip := world.tip(step.target)):
        return False
    parent = world.objects.commit(tip).parents[0]
    if world.cut_at.get(step.target) in (tip, parent):
        return False
    marks, kept = (sample.marks_of(world.objects.files(commit)) for commit in (tip, parent))
    world.given_up |= marks - kept
    world.forge.branch(step.target, parent)
    return True


@move
def backport_by_hand(world: World, step: Move) -> bool:
    """`partial` leaves the second file out, and `decoy` also edits another place in it.
    `misplaced` puts a twin's line into the wrong function."""
    change = world.last_merged(step.fix)
    if not change or not world.tip(step.target):
        return False
    old = world.files(step.target)
    if change.fix.marks & sample.marks_of(old):
        return False
    files = dict(redone(world, change, old))
    if step["extent"] and change.fix.two_files:
        files["src/b.py"] = old["src/b.py"]
    if is_misplaced := step["extent"] == "misplaced" and change.fix.kind == "twin":
        line = next(iter(change.fix.lines.values()))
        files = dict(sample.with_line({**redone(world, change, old), TWINS: old[TWINS]}, TWINS, 1, line))
    if step["extent"] == "decoy" or is_misplaced:
        files |= sample.with_line(files, "src/b.py", 0, f"    # See case {step.fix}.\n")
    pull = change.pull
    message = {
        "commit": f"{pull.title}\n\n(cherry picked from commit {change.after})",
        "head": f"{pull.title}\n\n(cherry picked from commit {pull.head_sha})",
        "number": f"[Backport {step.target}] {pull.title} (#{pull.number})",
        "title": pull.title,
    }
    # A citation vouches for the place, as for any adaptation.
    cites = "" if is_misplaced and step["cites"] != "title" else step["cites"]
    world.push(step.target, files, message.get(cites, "Harden the state"))
    return True


@move
def revert_on_branch(world: World, step: Move) -> bool:
    change, tip = world.last_merged(step.fix), world.tip(step.target)
    if not change or not tip or not change.fix.marks & sample.marks_of(world.objects.files(tip)):
        return False
    commit = world.objects.commit(tip)
    while change.fix.marks & sample.marks_of(world.objects.files(commit.parents[0])):
        commit = world.objects.commit(commit.parents[0])
    message = f'Revert "{commit.message.splitlines()[0]}"\n\nThis reverts commit {commit.id}.'
    files = undone(world, change, world.objects.files(tip))
    world.push(step.target, files, "Simplify the state" if step["silently"] else message)
    return True


@move
def hotfix(world: World, step: Move) -> bool:
    """A commit for this branch alone; with `synced`, to a file that main's may replace."""
    if not world.tip(step.target):
        return False
    files, mark = world.files(step.target), world.new_mark("WORK")
    if step["synced"]:
        files = {**files, "tools/build.cfg": f"{files['tools/build.cfg']}name = {mark}\n"}
    else:
        files = sample.with_line(files, "src/b.py", 0, sample.note(mark, step["kind"]))
    world.push(step.target, files, "Work around a problem of this line")
    return True


@move
def clear_backlog(world: World, step: Move) -> bool:
    """Leaves no label, open backport, failing test or tag in the way of the next release."""
    if not world.tip(step.target):
        return False
    for pull in world.forge.pulls:
        pull.labels = [name for name in pull.labels if name != f"backport {step.target}"]
    for pull in world.forge.open_pulls(step.target):
        world.forge.close(pull)
    old = world.files(step.target)
    files = {path: merging.remove_markers(text, "both") for path, text in old.items()}
    files = {path: re.sub("broken|untidy|flaky", "mended", text) for path, text in files.items()}
    line, _, patch = sample.version_of(old).rpartition(".")
    if f"v{line}.{patch}" in world.forge.refs("refs/tags/") and patch.isdigit():
        files |= sample.version_file(f"{line}.{int(patch) + 1}")
    if files != old:
        world.push(step.target, files, "Prepare the next release")
    return True


@move
def push_tag(world: World, step: Move) -> bool:
    """Tags the version that the branch's files state."""
    if not (tip := world.tip(step.target)):
        return False
    name = f"v{sample.version_of(world.objects.files(tip))}"
    if name in world.forge.refs("refs/tags/"):
        return False
    tagger = f"author <author@example.com> {world.tick()} +0000"
    text = f"object {tip}\ntype commit\ntag {name}\ntagger {tagger}\n\nRelease\n"
    tag = tip if step["lightweight"] else world.forge.folder.write("tag", text.encode())
    world.forge.folder.set_ref(f"refs/tags/{name}", tag)
    world.pushed_by_people.add(name)
    if not step["lightweight"]:
        world.merged_before[name] = len(world.changes)
    return True


@move
def fail_ci(world: World, step: Move) -> bool:
    if tip := world.tip(step.target):
        world.forge.add_check(tip, "CI", "failure")
    return bool(tip)
