"""Opening and merging pull requests, as people and GitHub's buttons do."""

from collections.abc import Sequence

from support import Pull

from .. import merging
from ..objects import Files
from ..world import PEOPLE, World


def open_pull(world: World, stages: Sequence[Files], title: str, base: str = "main", body: str = "") -> Pull:
    tip, head = world.tip(base), f"topic-{len(world.forge.issues) + 1}"
    for number, files in enumerate(stages, 1):
        tip = world.write(files, f"{title}{f', part {number}' if len(stages) > 1 else ''}\n\n{body}", tip)
    world.forge.branch(head, tip)
    return world.forge.open_pull(title=title, base=base, head=head, body=body, author=PEOPLE)


def merge_pull(world: World, pull: Pull, how: str) -> bool:
    """`merge`, `rebase`, `bare` for a squash with just the title, or else a squash with the description.
    False if it conflicts."""
    objects, tip = world.objects, world.tip(pull.base)
    commits = objects.between(tip, pull.head_sha)

    def merged(base: str, onto: str, theirs: str) -> Files:
        return merging.merge(objects.files(base), objects.files(onto), objects.files(theirs), merging.refuse)

    try:
        files = merged(objects.merge_base(tip, pull.head_sha), tip, pull.head_sha)
        landed = []
        if how == "merge":
            subject = f"Merge pull request #{pull.number} from example/{pull.head}"
            landed = [world.write(files, f"{subject}\n\n{pull.title}", tip, pull.head_sha)]
        elif how == "rebase":
            for commit in (each for each in commits if len(each.parents) == 1):
                files = merged(commit.parents[0], tip, commit.id)
                tip = world.write(files, commit.message, tip, authored=commit.authored)
                landed.append(tip)
        else:
            description = "" if how == "bare" else pull.body or ""
            landed = [world.write(files, f"{pull.title} (#{pull.number})\n\n{description}", tip)]
    except merging.ConflictError:
        return False
    if not commits or not landed:
        return False
    world.forge.mark_merged(pull, landed, how if how in ("merge", "rebase") else "squash")
    return True
