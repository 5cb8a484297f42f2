"""Promise 4: nothing unpublished and no secret reaches the forge, and a dry run writes nothing."""

from urllib.parse import unquote

from support.git import to_text
from support.wire import Request

from .. import sample
from ..world import World
from .call import Call


def _check_text(world: World, text: str, place: str) -> None:
    marks = sample.marks_in.__wrapped__(text)
    secrets = sorted(mark for mark in marks if mark.startswith("SECRET"))
    world.verdicts.judge("secret", not secrets, f"{place} holds {secrets}")
    if world.private_fixes or world.local_backports:
        private = sorted(mark for mark in marks - world.disclosed if mark.startswith("PRIVATE"))
        world.verdicts.judge("unpublished", not private, f"{place} holds {private}, which nobody published")


def check_request(world: World, request: Request) -> None:
    if not request.is_git and request.method != "GET":
        _check_text(
            world, unquote(request.target) + to_text(request.body), f"{request.method} {request.path}"
        )


def check_objects(world: World) -> None:
    """Those that are on no branch too."""
    new = sorted(world.forge.folder.loose() - world.scanned)
    world.scanned.update(new)
    if new:
        text = "\n".join([*(to_text(world.objects.read(name)[1]) for name in new), *world.forge.refs()])
        _check_text(world, text, "an object or ref on the forge")


def own_refs(world: World) -> dict[str, str]:
    return world.clone.refs("refs/heads/")


def check_call(call: Call, refs_before: dict[str, str]) -> None:
    world, judge = call.world, call.world.verdicts.judge
    if call.dry_run:
        judge("dry-run", not call.writes, f"a dry run sent {call.writes}")
        judge("dry-run", own_refs(world) == refs_before, "a dry run changed a branch of the clone")
    if call.local:
        judge("local", not call.requests, f"a local run sent {call.requests[:3]}")
    if (shown := world.state / "shown-to-agent").exists():
        private = sorted(
            m for m in sample.marks_in(shown.read_text()) - world.disclosed if m.startswith("PRIVATE")
        )
        shown.unlink()
        # Whoever runs `repair` asks for just that.
        judge("agent", not private or call.command == "repair", f"the agent was shown {private}")
