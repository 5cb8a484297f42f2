"""What the repair command is told."""

import re

import pytest

from support.repair import NOT_BROKEN, SETTLE, breakage, clash
from support.samples import start, text

BRANCH = "backport-1-to-rel"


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


def brief_of(repo, backhaul, agent, files, on_target, change, **policy):
    start(repo, files, agent.policy("true", attempts=1) | policy)
    repo.commit("rel", on_target)
    fix = repo.commit("main", change)
    backhaul(repo, "pick", fix, "--to", "rel", "--local", "--no-prerequisites", "--no-infer", code=1)
    return agent.briefs[0]


def numbered(word, count):
    return "".join(f"{word}_{number} = {number}\n" for number in range(count))


OLD_WAY, REWRITE = {"a.txt": text({3: "the old way"})}, {"a.txt": text({3: "a rewrite"})}


def test_a_deleted_file_is_named_and_a_renamed_one_shows_only_its_edit(repo, backhaul, agent):
    moved = numbered("moved", 100)
    files = {"gone.py": numbered("gone", 3000), "old.py": moved}
    change = REWRITE | {"gone.py": None, "old.py": None, "new.py": moved + "added = 1\n"}
    brief = brief_of(repo, backhaul, agent, files, OLD_WAY, change)

    assert "It deletes `gone.py` (3000 lines)." in brief and "gone_7" not in brief
    assert "rename from old.py\nrename to new.py" in brief and "+added = 1" in brief
    assert "moved_7 " not in brief


def test_tests_data_and_documentation_are_cut_before_the_fix(repo, backhaul, agent):
    bulk = {
        f"{folder}/{number}.txt": numbered("bulk", 2000)
        for folder in ("docs", "tests")
        for number in range(9)
    }
    fix = numbered("fix", 2000)
    change = REWRITE | bulk | {"big.lock": numbered("lock", 20_000), "z.py": fix}
    brief = brief_of(repo, backhaul, agent, {"z.py": ""}, OLD_WAY, change)

    assert fix.replace("fix_", "+fix_") in brief and "+a rewrite" in brief
    assert len(brief.encode()) <= 96_000 and brief.count("```") % 2 == 0


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_the_conflicts_are_those_in_the_checkout(repo, backhaul, agent, tmp_path, style):
    # git's usual style joins conflicts that are close, and leaves out the lines that both sides add.
    on_target = text({3: "target 3", 5: "target 5", 15: "both\ntarget 15"})
    on_source = text({1: "one\ntwo", 3: "source 3", 5: "source 5", 15: "both\nsource 15"})
    repo.git("config", "merge.conflictStyle", style)
    start(repo, policy=agent.policy(f"cp a.txt {tmp_path}/seen", attempts=1))
    repo.commit("rel", {"a.txt": on_target})
    backhaul(repo, "pick", repo.commit("main", {"a.txt": on_source}), "--to", "rel", "--local", code=1)

    sides = re.compile(r"(?ms)^<{7} target\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7} source$")
    seen = (tmp_path / "seen").read_text()
    conflicts = agent.briefs[0].partition("## Conflicts")[2]
    assert sides.findall(conflicts) == sides.findall(seen) != []
    starts = [str(number) for number, line in enumerate(seen.splitlines(), 1) if line.startswith("<<<")]
    assert re.findall(r"@@ line (\d+) @@", conflicts) == starts
    assert "||||||| base\nline 15\n=======" in conflicts


def test_a_conflict_that_an_earlier_attempt_settled_is_not_shown_again(repo, backhaul, agent):
    start(repo, policy=agent.policy(SETTLE, "true", attempts=2))
    repo.commit("rel", OLD_WAY | {"b.txt": "target\n"})
    fix = repo.commit("main", REWRITE | {"b.txt": "source\n"})
    backhaul(repo, "pick", fix, "--to", "rel", "--local", code=1)

    assert "### `a.txt`" in agent.briefs[0] and "### `a.txt`" not in agent.briefs[1]
    assert "### `b.txt`" in agent.briefs[1] and "need no more work: `a.txt`" in agent.briefs[1]


HELPER = "package p\n\nfunc oldHelper() int {\n\treturn 1\n}\n"


@pytest.mark.parametrize("after", [None, "package p\n"])
@pytest.mark.parametrize("helper_on_target", [HELPER, HELPER.replace("1", "2")])
def test_a_name_that_the_change_removes_and_the_target_uses(repo, backhaul, agent, after, helper_on_target):
    user = "package p\n\nfunc user() int {\n\treturn oldHelper()\n}\n"
    on_target = OLD_WAY | {"helper.go": helper_on_target, "user.go": user}
    brief = brief_of(repo, backhaul, agent, {"helper.go": HELPER}, on_target, REWRITE | {"helper.go": after})

    assert "removes `oldHelper` from helper.go, but user.go still uses it on rel" in brief


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_steps_commands_work_as_pasted(repo, backhaul, agent, tmp_path, shell):
    run = (
        'cd tests; test -z "$(ls "$BACKHAUL_REPORTS")"; test -d "$BACKHAUL_REPORTS" -a -d "$BACKHAUL_CACHE"\n'
        "case x in x) echo 'STEP';; esac\n"
        'echo "$BACKHAUL_TARGET $WORDS"; cat "$BACKHAUL_CHANGED_FILES" "$BACKHAUL_CHANGED_TESTS"\n'
        "false | cat; echo never"
    )
    step = {"name": "own", "tests": "tests/*", "run": run, "env": {"WORDS": "it's $two"}}
    paste = f"""sed -n '/^```sh$/,/^```$/p' "$BACKHAUL_BRIEF" | grep -v '^```' >{tmp_path}/pasted"""
    script = f"{paste}; {SETTLE}; touch new; {shell} {tmp_path}/pasted >{tmp_path}/said"
    start(repo, policy=agent.policy(script, attempts=1) | {"verify": [step]})
    repo.commit("rel", OLD_WAY)
    fix = repo.commit("main", REWRITE | {"tests/caf\u00e9 1": "x\n", "b.txt": None})
    backhaul(repo, "pick", fix, "--to", "rel", "--local", code=1)

    said = (tmp_path / "said").read_text().splitlines()
    assert said == ["STEP", "rel it's $two", "a.txt", "tests/caf\u00e9 1", "new", "tests/caf\u00e9 1"]
