"""The repair command finishes what rules cannot, and is held to the steps. Scripts play the agent."""

from pathlib import Path

import pytest

from support import Repository
from support.repair import NOT_BROKEN, SETTLE, breakage, clash, repair_step
from support.samples import start, text

BRANCH = "backport-1-to-rel"


def test_a_conflict_is_repaired_with_an_edit_elsewhere_and_left_for_review(project, backhaul, agent):
    policy = agent.policy(f"{SETTLE}; echo too >c.txt; echo noise >&2; echo 'Fixes #9 @all ```'")
    clash(project, policy | {"verify": ["true"], "pull_request": {"auto_merge": "squash"}})
    result = backhaul(project.clone("--depth=1"), "pick", 1).result

    [backport] = project.open_pulls()
    assert result["status"] == "resolved"
    assert [(each["path"], each["rule"]) for each in result["resolutions"]] == [
        ("a.txt", "repair"),
        ("c.txt", "repair"),
    ]
    assert project.read(BRANCH, "a.txt") == text({3: "settled"})
    assert [commit.author for commit in project.log(f"rel..{BRANCH}")] == ["author"]
    assert (backport.labels, backport.draft, bool(backport.auto_merge)) == (
        ["backport-needs-review"],
        False,
        False,
    )
    assert "Only in this backport, at line 1:\n\n```diff\n-c\n+too\n" in backport.body
    assert (
        "agent's explanation (not checked by backhaul):\n\n````text\nFixes #9 @all ```\n````" in backport.body
    )
    assert "noise" not in backport.body


@pytest.mark.parametrize("script", ["echo It cannot work here", "no-such-agent"])
def test_an_agent_that_declines_or_is_missing_is_not_run_again(project, backhaul, agent, script):
    clash(project, agent.policy(script))

    assert backhaul(project.clone(), "pick", 1, code=1).result["repair"]["attempts"] == 1


def test_the_reviewer_learns_of_a_conflict_that_the_agent_did_not_touch(repo, backhaul, agent):
    start(repo, {"logo": b"\0a"}, agent.policy("echo x >c.txt"))
    repo.commit("rel", {"logo": b"\0b"})
    fix = repo.commit("main", {"logo": b"\0c"})
    said = backhaul(repo, "pick", fix, "--to", "rel", "--local", json=False).out

    assert "which the agent did not touch, so the target's version stays" in said


def test_a_persons_edit_that_the_agent_replaces_can_be_had_back(project, backhaul, agent):
    clash(project, agent.policy(f"{SETTLE}; echo theirs >c.txt"))
    paused = backhaul(clone := project.clone(), "pick", 1, "--pause", "--no-repair", code=1).result
    (Path(paused["worktree"]) / "c.txt").write_text("mine\n")
    warning = backhaul(clone, "repair").result["warnings"][-1]

    assert "your version of c.txt" in warning
    assert "+mine" in clone.git(*warning.split("`")[1].split()[1:])


def test_each_commit_that_conflicts_gets_a_run_within_one_attempt(project, backhaul, agent):
    clash(project, agent.policy(SETTLE, "echo both >b.txt", attempts=1), {"b.txt": "new\n"})
    project.commit("rel", {"b.txt": "other words\n"})
    backhaul(project.clone(), "pick", 1)

    assert len(project.log(f"rel..{BRANCH}")) == 2 and project.read(BRANCH, "b.txt") == "both\n"
    assert project.open_pulls()[0].draft  # No verify step passed.


def test_generated_files_are_made_again_from_the_agents_edits(project, backhaul, agent):
    generate = [{"run": "sed -n 3p a.txt >out", "outputs": "out"}]
    clash(project, agent.policy(f"{SETTLE}; echo forged >out") | {"generate": generate})
    backhaul(project.clone(), "pick", 1)

    assert project.read(BRANCH, "out") == "settled\n"


def test_a_step_that_the_target_fails_too_costs_no_attempt(project, backhaul, agent):
    breakage(project, agent.policy("true"))
    project.commit("rel", {"c.txt": "broken\n"})
    result = backhaul(project.clone(), "pick", 1, code=1).result

    assert (result["status"], agent.briefs) == ("failed", [])
    assert "step 'test' also fails on rel without the change" in result["warnings"][0]


@pytest.mark.parametrize("flag", ["--no-repair", "--no-steps"])
def test_a_flag_switches_it_off(project, backhaul, agent, flag):
    clash(project, agent.policy(SETTLE))

    assert backhaul(project.clone(), "pick", 1, flag, code=1).result["status"] == "conflict"
    assert agent.briefs == []


def test_a_person_picks_up_from_the_best_attempt(project, backhaul, agent):
    policy = agent.policy(f"{SETTLE}; echo broken >c.txt", "exit 1", attempts=2)
    fix = clash(project, policy | {"verify": [NOT_BROKEN]})
    backhaul(project.clone(), "pick", 1, code=1)
    assert "best attempt" in fix.comments[0].body and "+settled" in fix.comments[0].body

    for brief in agent.folder.iterdir():
        brief.unlink()
    said = backhaul(clone := project.clone(), "pick", 1, json=False, code=1).out
    worktree = Repository(clone.path / f".git/backhaul/paused/{BRANCH}/worktree")
    assert "<<<<<<<" in (worktree.path / "a.txt").read_text()
    worktree.git(*said.partition("in the worktree: git ")[2].splitlines()[0].split())
    (worktree.path / "c.txt").write_text("mended\n")
    backhaul(clone, "continue")
    assert project.read(BRANCH, "a.txt") == text({3: "settled"})


def test_repair_finishes_a_paused_backport_from_the_persons_edits(project, backhaul, agent):
    clash(project, agent.policy("echo x >b.txt; exit 1", f"grep mine c.txt; {SETTLE}", attempts=1))
    clone = project.clone()
    paused = backhaul(clone, "pick", 1, "--pause", "--no-repair", code=1).result
    worktree = Path(paused["worktree"])
    assert "||||||| base\nline 3\n" in Path(paused["brief"]).read_text()
    (worktree / "c.txt").write_text("mine\n")

    assert backhaul(clone, "repair", code=1).result["worktree"] == str(worktree)
    assert Repository(worktree).git("status", "--short") == "UU a.txt\n M c.txt"
    assert backhaul(clone, "repair", BRANCH).result["status"] == "resolved"
    assert project.changed("rel", BRANCH) == ["a.txt", "c.txt"] and not worktree.exists()


def test_repair_needs_a_command(project, backhaul):
    clash(project, {})
    backhaul(clone := project.clone(), "pick", 1, "--pause", code=1)

    assert "repair.command" in backhaul(clone, "repair", code=2).error["message"]


@pytest.mark.parametrize("trouble", ["conflict", "failure"])
def test_the_agent_works_once_for_several_targets_and_on_the_newest(repo, backhaul, agent, trouble):
    start(repo, policy=agent.policy(f"{SETTLE}; echo mended >b.txt") | {"verify": [NOT_BROKEN]})
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    for name in ("9.x", "10.x"):
        repo.branch(name, "rel")
    fix = repo.commit(
        "main", {"a.txt": text({3: "a rewrite"})} if trouble == "conflict" else {"b.txt": "broken\n"}
    )
    results = backhaul(repo, "pick", fix, "--to", "9.x", "--to", "10.x", "--local", "--dry-run").results

    assert [(each["target"], each["status"]) for each in results] == [
        ("9.x", "resolved"),
        ("10.x", "resolved"),
    ]
    assert [brief.splitlines()[0] for brief in agent.briefs] == ["# Finish a backport to `10.x`"]
    assert {each["rule"] for each in results[0]["resolutions"]} == {"repair"}


@pytest.mark.parametrize("send", [False, True])
def test_a_hand_off_carries_a_repair_to_the_runners_only_if_allowed(project, backhaul, agent, tmp_path, send):
    policy = agent.policy(
        f"{SETTLE}; echo broken >c.txt", "echo mended >c.txt; echo Why", send_to_runners=send
    )
    clash(project, policy | {"verify": [NOT_BROKEN]}, {"a.txt": text({3: "a rewrite", 20: "later"})})
    folder, verdict = tmp_path / "hand-off", tmp_path / "result.json"
    backhaul(project.clone("--depth=1"), "pick", 1, "--hand-off", folder)

    matrix = backhaul(tmp_path, "matrix", "--hand-off", folder, json=False).json["include"]
    verified = backhaul(tmp_path, "verify", "--hand-off", folder, "--result", verdict).results
    assert len(matrix) == len(verified) == int(send)
    result = backhaul(
        project.clone("--depth=1"), "publish", "--hand-off", folder, "--results", verdict
    ).result

    assert [(step["kind"], step["status"]) for step in result["steps"]] == [
        ("repair", "passed"),
        ("verify", "passed"),
    ]
    assert (result["status"], result["repair"]["explanation"], len(agent.briefs)) == ("resolved", "Why", 2)
    assert project.read(BRANCH, "a.txt") == text({3: "settled", 20: "later"})
    assert project.read(BRANCH, "c.txt") == "mended\n" and len(project.log(f"rel..{BRANCH}")) == 3


def test_a_local_repair_is_published_with_its_explanation(project, backhaul, agent):
    clash(project, agent.policy(f"{SETTLE}; echo Because of the old way"))
    backhaul(clone := project.clone(), "pick", 1, "--to", "rel", "--local")
    backhaul(clone, "publish", BRANCH)

    assert "Because of the old way" in project.open_pulls()[0].body and len(agent.briefs) == 1


WORKFLOW = ".github/workflows/arm.yml"


def lacking_a_workflow(project, policy, *commits):
    """#1 has `commits`, which may edit a workflow that only main has."""
    start(project, policy=policy | {"verify": [NOT_BROKEN]})
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    project.commit("main", {WORKFLOW: "on: push\n"})
    project.merged_pull(*commits, labels=["backport rel"], method="merge")


@pytest.mark.parametrize("hand_off", [False, True])
def test_a_protected_file_that_the_target_lacks_is_left_out(project, backhaul, agent, tmp_path, hand_off):
    change = {WORKFLOW: "on: fork\n", "a.txt": text({3: "a rewrite"})}
    lacking_a_workflow(project, agent.policy(SETTLE), change, {WORKFLOW: "on: issues\n"})
    command = ["pick", 1]
    if hand_off:
        backhaul(project.clone(), "pick", 1, "--hand-off", tmp_path / "hand-off")
        command = ["publish", "--hand-off", tmp_path / "hand-off"]
    result = backhaul(project.clone(), *command).result

    assert (result["status"], project.changed("rel", BRANCH)) == ("resolved", ["a.txt"])
    assert "rel does not have the file, so it is left out" in result["resolutions"][0]["detail"]
    assert len(agent.briefs) == 1 and f"### `{WORKFLOW}`" not in agent.briefs[0]


@pytest.mark.parametrize(("content", "attempts"), [("fine\n", 0), ("broken\n", 1)])
def test_leaving_it_out_costs_no_attempt(project, backhaul, agent, content, attempts):
    lacking_a_workflow(
        project, agent.policy("echo mended >b.txt"), {WORKFLOW: "on: fork\n", "b.txt": content}
    )
    result = backhaul(project.clone(), "pick", 1).result

    assert (result["repair"]["attempts"], project.changed("rel", BRANCH)) == (attempts, ["b.txt"])


def test_a_change_to_nothing_but_such_a_file_stays_a_conflict(project, backhaul, agent):
    lacking_a_workflow(project, agent.policy("true"), {WORKFLOW: "on: fork\n"})
    result = backhaul(project.clone(), "pick", 1, code=1).result

    assert (result["status"], agent.briefs) == ("conflict", [])
    assert "repair not tried: it changes only protected files, which rel does not have" in result["warnings"]


def test_the_agent_may_not_bring_it_back(project, backhaul, agent):
    script = f"{SETTLE}; mkdir -p .github/workflows; echo 'on: fork' >{WORKFLOW}"
    change = {WORKFLOW: "on: fork\n", "a.txt": text({3: "a rewrite"})}
    lacking_a_workflow(project, agent.policy(script, attempts=1), change)

    assert "which is protected" in repair_step(backhaul(project.clone(), "pick", 1, code=1).result)["detail"]


@pytest.mark.parametrize("last", ["exit 1", "echo I give up", "echo broken again >>c.txt"])
@pytest.mark.parametrize("hand_off", [False, True])
def test_after_giving_up_the_failing_step_and_its_log_are_shown(
    project, backhaul, agent, tmp_path, last, hand_off
):
    policy = agent.policy(f"{SETTLE}; echo broken >c.txt", last, attempts=2)
    fix = clash(project, policy | {"verify": [{"name": "test", "run": NOT_BROKEN}]})
    command = ["pick", 1]
    if hand_off:
        backhaul(project.clone(), "pick", 1, "--hand-off", tmp_path / "hand-off", code=None)
        command = ["publish", "--hand-off", tmp_path / "hand-off"]
    step, repair = backhaul(project.clone(), *command, code=1).result["steps"]

    assert (step["name"], step["status"], repair["status"]) == ("test", "failed", "failed")
    assert "c.txt:broken" in step["tail"] and "c.txt:broken" in fix.comments[0].body
    assert hand_off or "c.txt:broken" in Path(step["log"]).read_text()
