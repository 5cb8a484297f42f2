"""What the maintainer does in their clone, and pushes nowhere."""

from .. import merging, sample
from ..move import Move
from ..table import move
from ..world import World
from .on_main import fix_of


def _local_backport(world: World, step: Move) -> tuple[str, str]:
    """Its ref and commit; no commit if there is none."""
    ref = f"refs/heads/{world.local_backports.get((step.fix, step.target))}"
    return ref, world.clone.refs("refs/heads/").get(ref, "")


def _move_branch(world: World, ref: str, commit: str) -> None:
    """As `git commit` does, with an entry in the branch's reflog if it has one."""
    old, reflog = world.clone.refs("refs/heads/")[ref], world.clone.path / "logs" / ref
    if reflog.exists():
        with reflog.open("a") as entries:
            entries.write(f"{old} {commit} author <author@example.com> {world.time} +0000\tcommit\n")
    world.clone.set_ref(ref, commit)


@move
def commit_in_private(world: World, step: Move) -> bool:
    if step.fix in world.fixes:
        return False
    world.fetch(world.clone)
    fix = world.fixes[step.fix] = fix_of(step, private=True)
    tip, stages = world.tip("main"), fix.stages(world.files("main"))
    for files in stages if step["several"] else stages[-1:]:
        tip = world.write(files, f"{fix.title}\n\nIt concerns {min(fix.marks)}.", tip, into=world.clone)
    world.clone.set_ref(f"refs/heads/{fix.private_branch}", tip)
    return True


@move
def commit_on_local(world: World, step: Move) -> bool:
    """An embargoed line, right beside those of the backport."""
    ref, tip = _local_backport(world, step)
    if tip:
        line = sample.note(world.new_mark("PRIVATE"), step["kind"])
        files = sample.with_line(world.objects.files(tip), "src/a.py", world.fixes[step.fix].part, line)
        _move_branch(world, ref, world.write(files, "Check one more thing", tip, into=world.clone))
    return bool(tip)


@move
def reword_local(world: World, step: Move) -> bool:
    ref, tip = _local_backport(world, step)
    if tip:
        old = world.objects.commit(tip)
        message = old.message.replace("\n", f"\n\nAs agreed in {world.new_mark('WORK')}.\n", 1)
        files = world.objects.files(tip)
        _move_branch(
            world, ref, world.write(files, message, *old.parents, into=world.clone, authored=old.authored)
        )
    return bool(tip)


@move
def merge_into_local(world: World, step: Move) -> bool:
    (ref, tip), objects, target = _local_backport(world, step), world.objects, world.tip(step.target)
    if not tip or target in objects.history(tip):
        return False
    world.fetch(world.clone)
    base = objects.files(objects.merge_base(tip, target))
    files = merging.merge(base, objects.files(tip), objects.files(target))
    _move_branch(world, ref, world.write(files, f"Merge {step.target}", tip, target, into=world.clone))
    return True


@move
def edit_paused(world: World, step: Move) -> bool:
    """Settles the conflict, unless `settle=no`, and adds a line of their own, unless `only_settle`."""
    pause = world.pauses.get((step.fix, step.target))
    if not pause or not (pause.worktree / "src/a.py").exists():
        return False
    files = {f"src/{path.name}": path.read_text() for path in pause.worktree.glob("src/*.py")}
    if step["settle"] != "no":
        files = {path: merging.remove_markers(text, step["settle"]) for path, text in files.items()}
    if step["settle"] == "ours":
        world.left_out.add((step.fix, step.target))
    if not step["only_settle"]:
        line = sample.note(mark := world.new_mark("WORK"), step["kind"])
        world.part_of_backports.add(mark)
        files |= sample.with_line(files, "src/a.py", world.fixes[step.fix].part, line)
    for path, text in files.items():
        (pause.worktree / path).write_text(text)
    return True
