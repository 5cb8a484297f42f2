"""What the repair command is told."""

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
