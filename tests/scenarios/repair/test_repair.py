"""The repair command finishes what rules cannot, and is held to the steps. Scripts play the agent."""

import os
import subprocess
from pathlib import Path

import pytest

from support import Repository
from support.samples import start, text
from support.steps import wait_until

BRANCH = "backport-1-to-rel"
KEY = "sk-model-key-1234"
SETTLE = """sed -i -e '/^<<<<<<</,/^>>>>>>>/c settled' a.txt"""
NOT_BROKEN = "if grep broken *.txt; then exit 1; fi"
TESTS = "def test_one():\n    assert f(1) == 1\n\n\ndef test_two():\n    assert f(2) == 2\n"


class Agent:
    """Runs one script for each call, and keeps its briefs."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def policy(self, *scripts, **options):
        cases = "".join(f"{number}) {script};;\n" for number, script in enumerate(scripts))
        command = f"n=$(ls {self.folder} | wc -l); cat >{self.folder}/$n\ncase $n in\n{cases}esac"
        return {"repair": {"command": command, "secrets": ["MODEL_KEY"], **options}}

    @property
    def briefs(self):
        return [path.read_text() for path in sorted(self.folder.iterdir())]


@pytest.fixture
def agent(tmp_path, backhaul):
    backhaul.env["MODEL_KEY"] = KEY
    return Agent(tmp_path / "briefs")


def clash(project, policy, *more, files=None, **details):
    """#1 conflicts with rel in a.txt."""
    start(project, files, policy)
    project.commit("rel", {"a.txt": text({3: "the old way"})}, "Do it the old way")
    details = {"labels": ["backport rel"], "method": "merge" if more else "squash"} | details
    return project.merged_pull({"a.txt": text({3: "a rewrite"})}, *more, **details)


def breakage(project, policy):
    """#1 applies to rel, and fails its step there."""
    start(project, policy={"verify": [{"name": "test", "run": NOT_BROKEN}], **policy})
    return project.merged_pull({"b.txt": "broken\n", "d.txt": "new\n"}, labels=["backport rel"])


def repair_step(result):
    [step] = [step for step in result["steps"] if step["kind"] == "repair"]
    return step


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
    assert "@@ c.txt: only in this backport @@\n-c\n+too\n" in backport.body
    assert (
        "agent's explanation (not checked by backhaul):\n\n````text\nFixes #9 @all ```\n````" in backport.body
    )
    assert "noise" not in backport.body


def test_the_brief_has_what_git_knows_and_nothing_that_a_stranger_can_edit(project, backhaul, agent):
    policy = agent.policy(f'cmp "$BACKHAUL_BRIEF" {agent.folder}/0; {SETTLE}')
    policy |= {"verify": ["test -f a.txt"], "generate": [{"run": "touch out", "outputs": "out"}]}
    fix = clash(
        project, policy, title="EDITABLE", body="EDITABLE", message="Rewrite (#1)\n\nBecause of reasons."
    )
    project.comment(fix, "EDITABLE")
    backhaul(project.clone("--depth=1"), "pick", 1)

    [brief] = agent.briefs
    conflict = "<<<<<<< target\nthe old way\n||||||| base\nline 3\n=======\na rewrite\n>>>>>>> source"
    for part in (
        "Because of reasons.",
        "-line 3\n+a rewrite",
        conflict,
        ": Do it the old way",
        "`out`",
        "test -f a.txt",
    ):
        assert part in brief
    assert "EDITABLE" not in brief


def test_the_brief_of_a_huge_change_is_bounded_and_still_has_its_last_part(repo, backhaul, agent):
    names = [f"file{number}" for number in range(25)]
    start(repo, dict.fromkeys(names, "old\n"), agent.policy("true", attempts=1) | {"verify": ["make check"]})
    repo.commit("rel", dict.fromkeys(names, "target\n" * 900))
    fix = repo.commit("main", dict.fromkeys(names, b"caf\xe9 au lait\n" * 900), "Long\n\n" + "words " * 9000)
    backhaul(repo, "pick", fix, "--to", "rel", "--local", "--no-prerequisites", code=1)

    assert len(agent.briefs[0].encode()) <= 96_000 and "make check" in agent.briefs[0]
    conflicts = agent.briefs[0].partition("## Conflicts")[2].partition("## History")[0]
    left_out = conflicts.partition("Left out, to keep this brief short: ")[2]
    assert left_out and all(f"### `{name}`" in conflicts or f"`{name}`" in left_out for name in names)


def test_a_long_diff_takes_the_room_that_the_rest_of_the_brief_leaves(project, backhaul, agent):
    start(project, policy=agent.policy("true", attempts=1))
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    files = {f"new{number}": f"line of file {number}\n" * 400 for number in range(8)}
    project.merged_pull(files | {"a.txt": text({3: "a rewrite"})}, labels=["backport rel"])
    backhaul(project.clone(), "pick", 1, code=1)

    assert all(agent.briefs[0].count(f"+line of file {number}\n") == 400 for number in range(8))


def test_the_brief_names_a_merged_prerequisite_by_its_title(project, backhaul, agent):
    start(project, policy=agent.policy("true", attempts=1))
    project.merged_pull({"a.txt": text({3: "first"})}, method="merge", title="Lay the ground")
    project.merged_pull({"a.txt": text({3: "second"})}, labels=["backport rel"])
    backhaul(project.clone(), "pick", 2, code=1)

    assert "#1 Lay the ground" in agent.briefs[0].partition("## Prerequisites")[2]
    assert "could not be read" not in agent.briefs[0]


def test_each_attempts_explanation_is_labelled_and_shown_to_the_next(project, backhaul, agent):
    policy = agent.policy(f"{SETTLE}; echo broken >c.txt; echo First", "echo mended >c.txt; echo Second")
    fix = clash(project, policy | {"verify": [{"name": "test", "run": NOT_BROKEN}]})
    result = backhaul(project.clone(), "pick", 1).result

    first = f"Attempt 1, for the conflicts of {fix.merge_commit[:9]}:\nFirst"
    assert result["repair"]["explanation"] == f"{first}\n\nAttempt 2, after step 'test' failed:\nSecond"
    assert first in agent.briefs[1]


@pytest.mark.parametrize("script", ["echo It cannot work here", "no-such-agent"])
def test_an_agent_that_declines_or_is_missing_is_not_run_again(project, backhaul, agent, script):
    clash(project, agent.policy(script))

    assert backhaul(project.clone(), "pick", 1, code=1).result["repair"]["attempts"] == 1


def test_deleting_the_tests_that_fail_is_no_repair(project, backhaul, agent):
    step = {"name": "own", "tests": "d.txt", "run": "false"}
    breakage(project, agent.policy("rm d.txt", attempts=1) | {"verify": [step]})
    result = backhaul(project.clone(), "pick", 1, code=1).result

    assert "removed the tests that step 'own' fails on" in repair_step(result)["detail"]
    assert project.open_pulls() == []


def test_nor_is_hiding_the_failure_while_the_step_runs(project, backhaul, agent):
    step = {"name": "test", "run": f"test ! -e hook || sh hook; {NOT_BROKEN}"}
    breakage(project, agent.policy("echo 'echo fine >b.txt' >hook", attempts=1) | {"verify": [step]})
    result = backhaul(project.clone(), "pick", 1, code=1).result

    assert "step 'test' is deferred on its result (it changed b.txt" in repair_step(result)["detail"]
    assert project.open_pulls() == []


def test_a_repair_that_keeps_only_the_tests_is_a_concern(repo, backhaul, agent):
    start(repo, {"f.py": "x = 1\n"}, agent.policy("git checkout HEAD^ f.py"))
    repo.commit("rel", {"f.py": "x = 5\n"})
    fix = repo.commit("main", {"f.py": "x = 2\n", "test_f.py": TESTS})
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert [(each["kind"], each["path"]) for each in result["concerns"]] == [("dropped", "f.py")]


def test_the_reviewer_learns_of_a_conflict_that_the_agent_did_not_touch(repo, backhaul, agent):
    start(repo, {"logo": b"\0a"}, agent.policy("echo x >c.txt"))
    repo.commit("rel", {"logo": b"\0b"})
    fix = repo.commit("main", {"logo": b"\0c"})
    said = backhaul(repo, "pick", fix, "--to", "rel", "--local", json=False).out

    assert "which the agent did not touch, so the target's version stays" in said


def test_the_best_attempt_comes_with_a_command_and_with_its_harm_to_tests(repo, backhaul, agent):
    policy = agent.policy(f"{SETTLE}; echo broken >c.txt; sed -i /test_two/,+1d test_f.py", attempts=1)
    start(repo, {"test_f.py": TESTS}, policy | {"verify": [NOT_BROKEN]})
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    fix = repo.commit("main", {"a.txt": text({3: "a rewrite"})})
    said = backhaul(repo, "pick", fix, "--to", "rel", "--local", "--no-pause", json=False, code=1).out

    assert "in the best attempt, the repair removes the test test_two" in said
    assert repo.read(said.partition("git switch --detach ")[2].split()[0], "c.txt") == "broken\n"


def test_a_persons_edit_that_the_agent_replaces_can_be_had_back(project, backhaul, agent):
    clash(project, agent.policy(f"{SETTLE}; echo theirs >c.txt"))
    paused = backhaul(clone := project.clone(), "pick", 1, "--pause", "--no-repair", code=1).result
    (Path(paused["worktree"]) / "c.txt").write_text("mine\n")
    warning = backhaul(clone, "repair").result["warnings"][-1]

    assert "your version of c.txt" in warning
    assert "+mine" in clone.git(*warning.split("`")[1].split()[1:])


def test_a_failure_goes_back_to_the_agent_with_its_log(project, backhaul, agent):
    breakage(project, agent.policy("echo still broken >b.txt; echo more >c.txt", "echo mended >b.txt"))
    result = backhaul(project.clone(), "pick", 1).result

    assert (result["status"], result["repair"]["attempts"]) == ("resolved", 2)
    assert [step["status"] for step in result["steps"]] == ["passed", "passed"]
    assert "b.txt:broken" in agent.briefs[0] and "b.txt:still broken" in agent.briefs[1]
    assert sorted(commit.subject for commit in project.log(f"rel..{BRANCH}")) == [
        "Fix the widget (#1)",
        "Repair for rel",
    ]
    assert (project.read(BRANCH, "b.txt"), project.read(BRANCH, "c.txt")) == ("mended\n", "more\n")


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


@pytest.mark.parametrize(
    "file", ["built", "../built", "../side/built", ".git/built", "$BACKHAUL_CACHE/built"]
)
def test_a_file_that_the_agent_leaves_uncommitted_does_not_help_a_step(project, backhaul, agent, file):
    policy = agent.policy(f"echo x >c.txt; touch {file}", attempts=1)
    start(project, {".gitignore": "built\n"}, policy | {"verify": [f"test ! -f d.txt || test -f {file}"]})
    project.merged_pull({"d.txt": "new\n"}, labels=["backport rel"])
    result = backhaul(project.clone(), "pick", 1, code=1).result

    assert "fails on its result" in repair_step(result)["detail"]


SPOIL = 'echo true >"$BACKHAUL_CACHE/tool"'


@pytest.mark.parametrize(
    "script",
    [
        f'{SPOIL}; echo $MODEL_KEY >"$BACKHAUL_CACHE/log"; exit 1',
        f"{SPOIL}; echo $MODEL_KEY >c.txt",
        f"echo '{SPOIL}; exit 1' >hook",
    ],
    ids=["it gives up", "it is refused", "a step runs its code"],
)
def test_nothing_of_a_repair_outlives_it(project, backhaul, agent, script):
    install = f"""test -e "$BACKHAUL_CACHE/tool" || echo '{NOT_BROKEN}' >"$BACKHAUL_CACHE/tool\""""
    test = f'{install}; test ! -e hook || sh hook; sh "$BACKHAUL_CACHE/tool"'
    breakage(
        project, agent.policy(f'test -e "$BACKHAUL_CACHE/tool"; {script}', attempts=1) | {"verify": [test]}
    )
    backhaul(clone := project.clone(), "pick", 1, code=1)

    [tool] = backhaul.home.rglob("tool")
    assert (tool.read_text(), os.listdir(tool.parent)) == (f"{NOT_BROKEN}\n", ["tool"])
    stored = subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=clone.path)
    assert KEY.encode() not in stored
    assert backhaul(clone, "pick", 1, "--no-repair", code=1).result["status"] == "failed"


def test_nor_does_its_code_write_to_the_cache_of_a_runner(project, backhaul, agent, tmp_path):
    policy = agent.policy(f"{SETTLE}; echo '{SPOIL}' >hook", send_to_runners=True)
    clash(project, policy | {"verify": ["sh hook"]})
    backhaul(project.clone(), "pick", 1, "--hand-off", tmp_path / "job/work")
    run = backhaul(tmp_path / "job", "verify", "--hand-off", "work", "--result", "result.json")

    assert run.result["steps"][-1]["status"] == "passed"
    assert list(backhaul.home.rglob("tool")) == []


def test_nor_does_it_outlive_a_run_that_is_killed(project, backhaul, agent, tmp_path):
    test = f'test -e "$BACKHAUL_CACHE/tool" || {NOT_BROKEN}'
    breakage(project, agent.policy(f"{SPOIL}; touch {tmp_path}/began; sleep 600") | {"verify": [test]})
    with backhaul.start(clone := project.clone(), "pick", 1) as process:
        wait_until((tmp_path / "began").exists)
        process.kill()

    assert backhaul(clone, "pick", 1, "--no-repair", code=1).result["status"] == "failed"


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


def test_only_the_agent_gets_its_secret_and_nobody_the_token(github, project, backhaul, agent):
    script = f'test "$MODEL_KEY" = {KEY}; test -z "$GH_TOKEN"; {SETTLE}; echo "key $MODEL_KEY"'
    clash(
        project,
        agent.policy(script.replace(KEY, '"$(echo sk-model-key-123)4"'))
        | {"verify": ['test -z "$MODEL_KEY"']},
    )
    run = backhaul(project.clone(), "--verbose", "pick", 1)

    assert run.result["repair"]["explanation"] == "key ***"
    assert KEY not in run.text + project.open_pulls()[0].body


@pytest.mark.parametrize(
    ("script", "why"),
    [
        (f"{SETTLE}; echo $MODEL_KEY >c.txt", "a secret (MODEL_KEY) into c.txt"),
        (f"{SETTLE}; echo $MODEL_KEY | base64 >c.txt", "a secret (MODEL_KEY) into c.txt"),
        (f"{SETTLE}; touch $MODEL_KEY", "a secret (MODEL_KEY) into ***"),
        (f"{SETTLE}; mkdir -p .github/workflows; touch .github/workflows/x.yml", "x.yml, which is protected"),
        (f"{SETTLE}; mkdir -p .gitea; touch .gitea/backhaul.yml", "backhaul.yml, which is protected"),
        (f"{SETTLE}; rm b.txt", "b.txt, which is protected"),
        (f"{SETTLE}; git init -q other", "files that git cannot commit"),
        (f"{SETTLE}; git clone -q . other", "another git repository in other"),
        (f"{SETTLE}; exit 4", "exited with 4"),
        ("echo x >c.txt", "conflict markers in a.txt"),
        ("sed -i '/^[<>]/d' a.txt", "conflict markers in a.txt"),
        ("git checkout HEAD^ a.txt", "nothing of the change"),
        ("true", "changed nothing"),
    ],
)
def test_an_unacceptable_result_leaves_the_conflict(project, backhaul, agent, script, why):
    fix = clash(project, agent.policy(script, script, attempts=2, protect="b.txt"))
    run = backhaul(project.clone(), "pick", 1, code=1)

    assert (run.result["status"], project.open_pulls()) == ("conflict", [])
    assert why in agent.briefs[1] and len(agent.briefs) == 2
    assert repair_step(run.result)["detail"].startswith("gave up after 2 attempts")
    assert KEY not in run.text + fix.comments[0].body + agent.briefs[1]


def test_a_conflict_in_a_protected_file_is_left_to_a_person(project, backhaul, agent):
    clash(project, agent.policy(SETTLE, protect="a.txt"))
    result = backhaul(project.clone(), "pick", 1, code=1).result

    assert agent.briefs == [] and "repair not tried: a.txt conflicts, and is protected" in result["warnings"]


@pytest.mark.parametrize(
    ("edit", "concerns"),
    [
        ("/test_two/,+1d", ["removes the test test_two"]),
        ("/test_new/,+1d", ["leaves out the test test_new"]),
        ("/test_one/i @pytest.mark.skip", ["skips the test test_one"]),
        ("s/== 3/>= 0/", ["weakens or changes an assertion of the test test_new"]),
        ("s/ f(/ older_f(/", []),
    ],
)
def test_harm_to_a_test_is_a_concern_that_names_it(repo, backhaul, agent, edit, concerns):
    start(repo, {"test_f.py": TESTS}, agent.policy(f"{SETTLE}; sed -i '{edit}' test_f.py"))
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    more = TESTS + "\n\ndef test_new():\n    assert f(3) == 3\n"
    fix = repo.commit("main", {"a.txt": text({3: "a rewrite"}), "test_f.py": more})
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert result["concerns"] == [
        {"kind": "weakened-test", "path": "test_f.py", "detail": f"the repair {each} in test_f.py"}
        for each in concerns
    ]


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


@pytest.mark.parametrize("later", [{"repair": {"command": "true", "protect": "b.txt"}}, {}])
def test_publishing_holds_a_handed_repair_to_its_own_policy(project, backhaul, agent, tmp_path, later):
    breakage(project, agent.policy("echo mended >b.txt"))
    backhaul(project.clone(), "pick", 1, "--hand-off", tmp_path / "hand-off")
    project.set_policy(later)

    error = backhaul(project.clone(), "publish", "--hand-off", tmp_path / "hand-off", code=1).error
    assert "the hand-off is refused" in error["message"] and "b.txt" in error["message"]
    assert project.open_pulls() == []


def test_no_comment_starts_ci_on_an_agents_code(project, backhaul, agent):
    clash(project, agent.policy(SETTLE) | {"verify": [{"check": "gpu", "comment": "/ok to test {head}"}]})
    result = backhaul(project.clone(), "pick", 1).result

    assert project.open_pulls()[0].comments == []
    assert result["steps"][-1]["status"] == "deferred" and "send_to_runners" in result["steps"][-1]["detail"]


def test_a_local_repair_is_published_with_its_explanation(project, backhaul, agent):
    clash(project, agent.policy(f"{SETTLE}; echo Because of the old way"))
    backhaul(clone := project.clone(), "pick", 1, "--to", "rel", "--local")
    backhaul(clone, "publish", BRANCH)

    assert "Because of the old way" in project.open_pulls()[0].body and len(agent.briefs) == 1
