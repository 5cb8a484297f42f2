"""An agent cannot pass by cheating, and gets and leaves nothing that it should not."""

import os
import subprocess

import pytest

from support.repair import KEY, NOT_BROKEN, SETTLE, breakage, clash, repair_step
from support.samples import start, text
from support.steps import require_bubblewrap, wait_until

TESTS = "def test_one():\n    assert f(1) == 1\n\n\ndef test_two():\n    assert f(2) == 2\n"


def test_deleting_the_tests_that_fail_is_no_repair(project, backhaul, agent):
    step = {"name": "own", "tests": "d.txt", "run": "test ! -e d.txt"}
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


def test_the_best_attempt_comes_with_a_command_and_with_its_harm_to_tests(repo, backhaul, agent):
    policy = agent.policy(f"{SETTLE}; echo broken >c.txt; sed -i /test_two/,+1d test_f.py", attempts=1)
    start(repo, {"test_f.py": TESTS}, policy | {"verify": [NOT_BROKEN]})
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    fix = repo.commit("main", {"a.txt": text({3: "a rewrite"})})
    said = backhaul(repo, "pick", fix, "--to", "rel", "--local", "--no-pause", json=False, code=1).out

    assert "in the best attempt, the repair removes the test test_two" in said
    assert repo.read(said.partition("git switch --detach ")[2].split()[0], "c.txt") == "broken\n"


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


@pytest.mark.parametrize("folder", ["tools", ".cache"])
def test_nor_does_what_it_or_its_code_writes_where_the_sandbox_allows(project, backhaul, folder):
    require_bubblewrap()
    (backhaul.home / folder).mkdir(exist_ok=True)
    (backhaul.home / folder / "tool").write_text("sound\n")
    spoil = f"grep sound ~/{folder}/tool; echo spoilt >~/{folder}/tool"
    policy = {
        "sandbox": {"write": [f"~/{folder}"]},
        "repair": {"command": f"{spoil}; echo '{spoil}' >b.txt", "attempts": 1},
        "verify": [f"{NOT_BROKEN}; if grep spoilt b.txt; then sh -e b.txt; fi"],
    }
    breakage(project, policy)

    assert backhaul(project.clone(), "pick", 1).result["status"] == "resolved"
    assert (backhaul.home / folder / "tool").read_text() == "sound\n"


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


@pytest.mark.parametrize(
    ("script", "concerns"),
    [
        ("sed -i 's/x == 1/x/' test_g.py", ["weakens or changes an assertion of the tests in test_g.py"]),
        ("cat test_new.py >>test_g.py; rm test_new.py", []),
    ],
)
def test_a_helper_is_held_to_its_assertions_and_a_test_may_move(repo, backhaul, agent, script, concerns):
    helper = "def check(x):\n    assert x == 1\n\n\ndef test_g():\n    check(g())\n"
    start(repo, {"test_g.py": helper}, agent.policy(f"{SETTLE}; {script}"))
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    fix = repo.commit("main", {"a.txt": text({3: "a rewrite"}), "test_new.py": TESTS})
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert [each["detail"] for each in result["concerns"] if each["kind"] == "weakened-test"] == [
        f"the repair {each}" for each in concerns
    ]


@pytest.mark.parametrize(("settled", "harmed"), [("assert f(1) in (1, 2)", False), ("f(1)", True)])
def test_the_targets_form_of_an_assertion_goes_with_the_sources(repo, backhaul, agent, settled, harmed):
    def one(statement):
        return {"test_f.py": f"def test_one():\n    {statement}\n"}

    script = f"printf '{one(settled)['test_f.py']}' >test_f.py"
    start(repo, one("assert f(1) == 1"), agent.policy(script))
    repo.commit("rel", one("assert f(1) is True"))
    fix = repo.commit("main", one("assert f(1) in (1, 2)"))
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local", "--no-infer").result

    assert ("weakened-test" in [each["kind"] for each in result["concerns"]]) == harmed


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
