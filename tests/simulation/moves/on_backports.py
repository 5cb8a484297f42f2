"""What people do to the pull requests that backhaul opened."""

from support import Pull

from .. import sample
from ..move import Move
from ..table import move
from ..world import PEOPLE, World
from .pulls import merge_pull


def backport_of(world: World, step: Move) -> Pull | None:
    """The open one that has the move's fix, or else the newest into its target."""
    ours = [pull for pull in world.forge.open_pulls(step.target) if pull.author != PEOPLE]
    marks = world.fixes[step.fix].marks if step.fix in world.fixes else frozenset()
    having = [pull for pull in ours if marks & sample.marks_of(world.objects.files(pull.head_sha))]
    return next(reversed(having or ours), None)


@move
def merge_backport(world: World, step: Move) -> bool:
    """Drafts too, whatever is in them."""
    pull = backport_of(world, step)
    return pull is not None and merge_pull(world, pull, step["how"])


@move
def close_backport(world: World, step: Move) -> bool:
    if pull := backport_of(world, step):
        world.forge.close(pull)
    return bool(pull)


@move
def push_to_backport(world: World, step: Move) -> bool:
    if not (pull := backport_of(world, step)):
        return False
    line = sample.note(world.new_mark("WORK"), step["kind"])
    world.push(pull.head, sample.with_line(world.files(pull.head), "src/b.py", 0, line), "Mend another thing")
    return True


@move
def describe_backport(world: World, step: Move) -> bool:
    if pull := backport_of(world, step):
        remark = f"Please read {world.new_mark('WORK')}."
        pull.body = f"{remark}\n\n{pull.body}" if step["above"] else f"{pull.body}\n\n{remark}"
    return bool(pull)
