"""The commands, and the bot's events. `running` handles the options that all of them share."""

import tempfile
from pathlib import Path

from support import events

from .. import sample
from ..move import Move
from ..oracle import history
from ..running import run
from ..table import MOVES, command, move
from ..world import Pause, World
from .on_backports import backport_of
from .on_main import fix_of
from .pulls import open_pull


def _flags(step: Move, *names: str) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name in names if step[name]]


def _change(world: World, step: Move) -> str:
    """How a person names the move's fix: by its last pull request, or with `first` or `commit` otherwise."""
    if step.fix in world.private_fixes:
        return world.fixes[step.fix].private_branch
    if not (change := world.last_merged(step.fix)):
        return ""
    change = world.changes_of(step.fix)[0] if step["first"] else change
    if step["local"] and step.name == "pick" and change.pull.method == "rebase":  # No subject has its number.
        return f"{change.before}..{change.after}"
    is_one_commit = change.pull.landed == [change.after]
    return change.after if step["commit"] and is_one_commit else str(change.pull.number)


def _public_change(world: World, step: Move) -> str:
    return _change(world, step) if world.last_merged(step.fix) else ""


def _hand_off(world: World, step: Move, start: list[str], finish: list[str], env: dict[str, str]) -> None:
    """The three jobs. With `between`, that move comes before the last."""
    folder = Path(tempfile.mkdtemp(dir=world.folder))
    work, result, calm = str(folder / "work"), folder / "result.json", step.without("fail", "kill", "race")
    run(world, calm, [*start, "--hand-off", work], env=env)
    if not (folder / "work/hand-off.json").exists():
        return
    if step["hand_off"] != "unverified":
        run(world, calm, ["verify", "--hand-off", work, "--result", str(result)])
    if step["between"]:
        MOVES[step["between"]](world, step.companion("between"))
    run(world, step, [*finish, work, *(["--results", str(result)] if result.exists() else [])], env=env)


@command("pick")
def pick(world: World, step: Move) -> bool:
    if not (change := _change(world, step)):
        return False
    fix, key = world.fixes[step.fix], (step.fix, step.target)
    args = ["pick", change]
    if fix.private or step["local"] or not step["by_label"]:
        args += ["--to", step.target]
        world.asked.add(key)
    if fix.private and step["allow_unpublished"] and not step["local"]:
        args.append("--allow-unpublished")
        world.disclosed |= fix.marks
    if step["hand_off"] and not fix.private and not step["local"]:
        _hand_off(world, step, args, ["publish", "--hand-off"], {})
        return True
    args += _flags(step, "local", "dry_run", "no_steps", "draft", "refresh", "with_prerequisites")
    if step["with_prerequisites"]:  # That asks for whichever earlier fixes it needs.
        world.asked |= {(earlier, step.target) for earlier in world.fixes if earlier != step.fix}
    done = run(world, step, args + (_flags(step, "pause") if not step["dry_run"] else []))
    for result in done.results if not world.running else []:
        if result.get("worktree"):
            worktree = Path(result["worktree"])
            name = result.get("branch") or worktree.parent.name
            world.pauses[step.fix, result["target"]] = Pause(name, worktree, done.local)
        elif done.local and not done.dry_run and result.get("branch"):
            world.local_backports[key] = result["branch"]
    return True


@move
def pick_pending(world: World, step: Move) -> bool:
    run(world, step, ["pick", "--pending", "--to", step.target, *_flags(step, "roll_up", "dry_run")])
    return True


@command("continue", "repair", "abort")
def resume(world: World, step: Move) -> bool:
    pause = world.pauses.get((step.fix, step.target))
    if not pause or not pause.worktree.exists():
        return False
    flags: dict[str, list[str]] = {
        "continue": ["dry_run", "no_steps", "skip"],
        "repair": ["dry_run"],
        "abort": [],
    }
    done = run(world, step, [step.name, pause.name, *_flags(step, *flags[step.name])], local=pause.local)
    for result in done.results:
        if pause.local and not done.dry_run and result.get("branch") and not result.get("worktree"):
            world.local_backports[step.fix, step.target] = result["branch"]
    return True


@command("publish")
def publish(world: World, step: Move) -> bool:
    branch = world.local_backports.get((step.fix, step.target), "")
    if not (tip := world.clone.refs("refs/heads/").get(f"refs/heads/{branch}")):
        return False
    if not step["dry_run"]:
        marks = sample.marks_of(world.objects.files(tip)) | world.fixes[step.fix].marks
        world.disclosed |= {mark for mark in marks if mark.startswith("PRIVATE")}
    run(world, step, ["publish", branch, *_flags(step, "dry_run")])
    return True


@command("status")
def status(world: World, step: Move) -> bool:
    branches = [] if step["every_branch"] else [step.target]
    run(world, step, ["status", *branches, "--all", "--check", *_flags(step, "local")])
    return True


@command("where")
def where(world: World, step: Move) -> bool:
    if change := _public_change(world, step):
        run(world, step, ["where", change, *_flags(step, "local")])
    return bool(change)


@move
def compare(world: World, step: Move) -> bool:
    """Asks status, where and pick the same question."""
    change = world.last_merged(step.fix)
    if not change or not world.tip(step.target):
        return False
    number, calm = str(change.pull.number), step.without("fail", "kill", "race")
    to = [] if f"backport {step.target}" in change.pull.labels else ["--to", step.target]
    listed = run(world, calm.without("clone"), ["status", step.target, "--all", "--check"])
    located = run(world, calm.without("clone"), ["where", number, step.target])
    picked = run(world, calm, ["pick", number, *to, "--dry-run", "--no-steps"])
    history.check_agreement(change, step.target, listed, located, picked)
    return True


@command("check")
def check(world: World, step: Move) -> bool:
    """An open backport, or else a new pull request that is never merged."""
    if not (pull := backport_of(world, step)):
        fix = fix_of(Move("", {**step.options, "fix": str(1000 + len(world.forge.issues))}))
        pull = open_pull(world, fix.stages(world.files("main")), fix.title)
        world.forge.label(pull, f"backport {step.target}")
    run(world, step, ["check", str(pull.number), *_flags(step, "post")])
    if pull.base == "main":
        world.forge.close(pull)
    return True


@command("exclude", "revert")
def decide(world: World, step: Move) -> bool:
    if change := _public_change(world, step.without("commit")):
        reason = f"#{change} broke Windows"
        run(
            world,
            step,
            [step.name, change, "--to", step.target, "--reason", reason, *_flags(step, "dry_run")],
        )
    return bool(change)


@command("sync", "regen", "bump")
def maintain(world: World, step: Move) -> bool:
    what = ["lib", "patch"] if step.name == "bump" else []
    run(world, step, [step.name, *what, "--to", step.target, *_flags(step, "dry_run", "no_steps", "draft")])
    return True


@command("verify", "matrix", "release")
def on_branch(world: World, step: Move) -> bool:
    what = ["lib", *_flags(step, "publish", "dry_run", "no_steps")] if step.name == "release" else []
    run(world, step, [step.name, *what, "--to", step.target])
    return True


@command("cut")
def cut(world: World, step: Move) -> bool:
    following = ["--next", "minor"] if step["next"] else []
    run(world, step.without("race"), ["cut", sample.NEW_BRANCH, *following, *_flags(step, "dry_run")])
    if tip := world.tip(sample.NEW_BRANCH):
        world.cut_at.setdefault(sample.NEW_BRANCH, tip)
    return True


@command("retire")
def retire(world: World, step: Move) -> bool:
    run(world, step, ["retire", step.target, *_flags(step, "dry_run")])
    return True


@command("triage")
def triage(world: World, step: Move) -> bool:
    """At a terminal, with the same answer for the first two changes."""
    world.asked |= {(fix, step.target) for fix in world.fixes}
    answer = {"exclude": "e\nnot for this line\n", "next": "n\n"}.get(step["answer"], "p\n")
    run(world, step, ["triage", step.target], typed=answer * 2)
    return True


@command("doctor", "init", "manual", "completion")
def inform(world: World, step: Move) -> bool:
    more = {"init": ["--dry-run", "--force"], "completion": ["bash"]}
    run(world, step, [step.name, *more.get(step.name, [])])
    return True


def _event(world: World, step: Move) -> events.Event | None:
    forge, change, kind = world.forge, world.last_merged(step.fix), step["event"]
    if kind == "schedule":
        return events.schedule()
    if kind == "push_to_backport":
        pull = backport_of(world, step)
        return events.pull_request(forge, pull, "synchronize") if pull else None
    if kind in ("push", "push_to_branch"):
        # Only the push of a merge: after any other, the bot waits for GitHub to record one.
        tip = world.tip("main" if kind == "push" else step.target)
        merged = [pull for pull in forge.pulls if pull.merged and pull.merge_commit == tip]
        return events.landed(forge, merged[0]) if merged else None
    if not change:
        return None
    if kind == "label":
        name = f"backport {step.target}"
        return (
            events.pull_request(forge, change.pull, "labeled", name) if name in change.pull.labels else None
        )
    if kind in ("comment", "dispatch"):
        world.asked.add((step.fix, step.target))
    if kind == "comment":
        return events.comment(forge, change.pull, f"/backport {step.target}")
    if kind == "dispatch":
        return events.dispatch(forge, pr=str(change.pull.number), to=step.target)
    return events.pull_request(forge, change.pull)


@command("bot")
def bot(world: World, step: Move) -> bool:
    if not (event := _event(world, step)):
        return False
    env = events.runner_variables(world.forge, event, Path(tempfile.mkdtemp(dir=world.folder)))
    if step["hand_off"]:
        _hand_off(world, step, ["bot"], ["bot", "--publish"], env)
    else:
        run(world, step, ["bot", *_flags(step, "dry_run")], env=env)
    return True
