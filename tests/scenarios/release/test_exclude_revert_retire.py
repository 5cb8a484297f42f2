"""`exclude`, `revert` and `retire`, and how `cut` keeps the rest of a repository in step."""

import pytest

POLICY_PATH = ".github/backhaul.yml"
WORKFLOW_PATH = ".github/workflows/backhaul.yml"
POLICY = """\
schema: 1
branches:
  # Supported until June.
  1.0.x:
    state: active  # for now
"""


def start(project, policy=POLICY):
    project.commit("main", {"a": "a\n", "b": "b\n", "version": "1.0.0\n"}, "Start")
    project.set_policy(policy)
    project.branch("1.0.x")
    return project.clone()


def fix(project, path, **details):
    return project.merged_pull({path: "fixed\n"}, title=f"Fix {path}", labels=["backport 1.0.x"], **details)


def exclude(backhaul, clone, *words, reason="too risky", code=0):
    return backhaul(clone, "exclude", *words, "--to", "1.0.x", "--reason", reason, code=code)


def test_exclusions_grow_one_pull_request_and_open_the_gate(backhaul, project, github):
    clone = start(project, POLICY + "verify: ['false']\n")
    first, second = fix(project, "a"), fix(project, "b")
    exclude(backhaul, clone, first.number, "--dry-run")
    assert github.writes() == []

    exclude(backhaul, clone, first.number)
    project.commit("main", {"c": "c\n"})
    exclude(backhaul, clone, second.number, reason='needs "x": #2\nand @y')

    assert exclude(backhaul, clone, first.number).result["status"] == "open"
    [pull] = project.open_pulls()
    assert (
        project.read(pull.head, POLICY_PATH)
        == POLICY.replace(
            "1.0.x:\n",
            "1.0.x:\n    exclude:\n"
            "      - {change: 1, reason: too risky}\n"
            '      - {change: 2, reason: "needs \\"x\\": #2 and @y"}\n',
        )
        + "verify: ['false']\n"
    )
    assert "#1 on `1.0.x`: too risky" in pull.body and "@y" not in pull.body
    backhaul(clone, "status", "--check", code=1)
    project.land(pull)
    backhaul(clone, "status", "--check")
    assert exclude(backhaul, clone, first.number).result["status"] == "present"
    assert exclude(backhaul, clone, fix(project, "d").number).result["pull_request"]["number"] != pull.number


def test_a_persons_edit_and_a_closed_proposal_are_respected(backhaul, project):
    clone = start(project)
    one, two, three = (fix(project, name).number for name in "abc")
    exclude(backhaul, clone, one)
    [edited] = project.open_pulls()
    head = project.commit(edited.head, {"note": "mine\n"})

    assert exclude(backhaul, clone, one).result["status"] == "open"
    exclude(backhaul, clone, two)
    project.close(project.open_pulls()[1])
    project.close(edited)
    exclude(backhaul, clone, three)

    assert project.rev(edited.head) == head
    policy = project.read(project.open_pulls()[0].head, POLICY_PATH)
    assert [f"change: {number}," in policy for number in (one, two, three)] == [False, False, True]


def test_a_local_exclusion_grows_its_branch(backhaul, repo):
    start(repo)
    repo.commit("main", {"a": "1\n"}, "One (#5)")
    other = repo.commit("main", {"b": "2\n"}, "Two (#5)\n")
    repo.commit("main", {"c": "3\n"}, "Three (#6)")

    exclude(backhaul, repo, 6, "--local")
    branch = exclude(backhaul, repo, other, "--local").result["branch"]

    policy = repo.read(branch, POLICY_PATH)
    assert "change: 6," in policy and other in policy and "change: 5," not in policy
    assert "reason" in exclude(backhaul, repo, 6, "--local", reason=" ", code=2).error["message"]
    assert "--to" in backhaul(repo, "exclude", 6, "--reason", "no", "--local", code=2).error["hint"]


@pytest.mark.parametrize(("together", "method"), [(False, "squash"), (True, "squash"), (True, "merge")])
def test_revert_undoes_one_backport_and_it_is_not_owed_again(backhaul, project, github, together, method):
    clone = start(project)
    bad, good = fix(project, "a").number, fix(project, "b").number
    for numbers in [(bad, good)] if together else [(bad,), (good,)]:
        backhaul(clone, "pick", *numbers)
        project.land(project.open_pulls()[0], method)
    writes = len(github.writes())
    backhaul(clone, "revert", bad, "--to", "1.0.x", "--dry-run")
    assert len(github.writes()) == writes

    def revert():
        run = backhaul(clone, "revert", bad, "--to", "1.0.x", "--reason", "it hangs")
        return [result["status"] for result in run.results]

    assert (revert(), revert()) == (["clean", "clean"], ["open", "open"])
    for pull in project.open_pulls():
        project.land(pull)

    assert (project.read("1.0.x", "a"), project.read("1.0.x", "b")) == ("a\n", "fixed\n")
    assert revert() == ["present", "present"]
    [branch] = backhaul(clone, "status", "--check").json["branches"]
    assert [change["state"] for change in branch["changes"][:2]] == ["excluded", "backported"]


def test_an_open_revert_holds_the_release_back(backhaul, project):
    clone = start(project, POLICY + "components: {lib: {}}\n")
    backhaul(clone, "pick", fix(project, "a").number)
    project.land(project.open_pulls()[0])
    backhaul(clone, "revert", 1, "--to", "1.0.x")
    project.land(project.open_pulls("main")[0])

    [branch] = backhaul(clone, "status", "--check", code=1).json["branches"]

    assert [revert["pr"] for revert in branch["open_reverts"]] == [3]
    assert "#3 (open)" in backhaul(clone, "release", "lib", "1.0.1", code=1).error["message"]
    project.land(project.pull(3))
    backhaul(clone, "status", "--check")


def test_status_knows_of_an_exclusion_that_is_not_merged(backhaul, project):
    clone = start(project)
    exclude(backhaul, clone, fix(project, "a").number)

    [change] = backhaul(clone, "status", "--check", code=1).json["branches"][0]["changes"]

    assert change["evidence"].endswith("#2 is open to exclude it") and change["next"].endswith("/pull/2")


def test_a_retired_branch_is_not_released(backhaul, project):
    clone = start(project, POLICY.replace("active", "retired") + "components: {lib: {}}\n")

    result = backhaul(clone, "release", "lib", "1.0.1", "--to", "1.0.x").result

    assert (result["status"], result["warnings"]) == ("skipped", ["1.0.x is retired"])
    assert project.releases == [] and project.git("tag", "--list", "*1.0.1") == ""


def test_where_shows_whether_a_fix_of_a_branch_was_ported_forward(backhaul, project):
    clone = start(project)
    project.merged_pull({"a": "fixed here first\n"}, base="1.0.x")

    def states():
        return {place["name"]: place["state"] for place in backhaul(clone, "where", 1).json["branches"]}

    assert states() == {"1.0.x": "backported", "main": "not-requested"}
    backhaul(clone, "pick", 1, "--to", "main")
    project.land(project.open_pulls()[0])
    assert states() == {"1.0.x": "backported", "main": "backported"}


def test_a_revert_that_stops_records_nothing(backhaul, project):
    clone = start(project)
    number = fix(project, "a").number
    assert "does not have #1" in backhaul(clone, "revert", number, "--to", "1.0.x", code=1).error["message"]
    backhaul(clone, "pick", number)
    [backport] = project.open_pulls()
    project.land(backport, "rebase")
    assert "revert 1 " in backhaul(clone, "revert", backport.number, "--to", "1.0.x", code=2).error["hint"]
    project.commit("1.0.x", {"a": "fixed better\n"})

    result = backhaul(clone, "revert", number, "--to", "1.0.x", code=1).result

    assert (result["status"], result["conflicts"][0]["path"]) == ("conflict", "a")
    assert project.open_pulls() == []


def test_retire_ends_a_line_and_leaves_peoples_own_work(backhaul, project, github):
    clone = start(project, POLICY + "    labels: [bug]\npull_request: {auto_merge: squash}\n")
    project.add_label("bug")
    backhaul(clone, "pick", fix(project, "a").number)
    [backport] = project.open_pulls()
    own = project.open_pull({"c": "c\n"}, base="1.0.x")
    writes = len(github.writes())
    shown = backhaul(clone, "retire", "1.0.x", "--dry-run", json=False).out
    assert "1.0.x: would take no more backports\n  would close #2" in shown
    assert len(github.writes()) == writes

    backhaul(clone, "retire", "1.0.x")

    assert (backport.state, bool(backport.auto_merge), own.state) == ("closed", False, "open")
    assert list(project.labels) == ["bug"]
    project.land(project.open_pulls("main")[0])
    assert "state: retired  # for now" in project.read("main", POLICY_PATH)
    assert [result["status"] for result in backhaul(clone, "retire", "1.0.x").results] == ["present"] * 2
    backhaul(clone, "retire", "main", code=2)
    backhaul(clone, "retire", "1.0.y", code=2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" ['main', '1.0.x']  # ours", " ['main', 1.1.x]  # ours"),
        ("\n      - 1.0.x  # old\n      - main", "\n      - main\n      - 1.1.x"),
        (" main", " [main, 1.1.x]"),
        (" [main, '*.x']", " [main, '*.x']"),
    ],
)
def test_cut_keeps_the_workflow_the_label_and_the_backports_in_step(backhaul, project, old, new):
    workflow = "on:\n  push:\n    branches:{}\n  pull_request_target:\n    branches: [main]\njobs:\n"
    project.commit("main", {WORKFLOW_PATH: workflow.format(old)})
    clone = start(project, POLICY + "support_window: 1\n")
    backhaul(clone, "pick", fix(project, "a").number)

    out = backhaul(clone, "cut", "1.1.x", json=False).out

    [pull] = project.open_pulls()
    assert project.read(pull.head, WORKFLOW_PATH) == workflow.format(new)
    assert list(project.labels) == ["backport 1.1.x"]
    assert "1.1.x: cut from main at" in out and "clean" not in out
    assert f"main: opened #{pull.number} to list 1.1.x and retire 1.0.x" in out


def test_cut_does_the_rest_with_a_token_that_may_not_change_workflows(backhaul, project, github):
    project.commit("main", {WORKFLOW_PATH: "on: {push: {branches: [main]}}\n"})
    start(project)
    token = github.add_token("maintainer", workflows=False)

    _, change = backhaul(project.clone(token=token), "cut", "1.1.x", token=token).results

    assert project.changed("main", change["branch"]) == [POLICY_PATH]
    assert "by hand" in change["warnings"][-1]


def test_cut_moves_the_source_to_its_next_version_once(backhaul, project):
    clone = start(project, POLICY + "components: {lib: {files: {path: version, pattern: '{version}'}}}\n")
    project.commit("main", {"version": "1.1.0rc1\n"})
    backhaul(clone, "cut", "1.1.x", "--next", "patch", code=2)
    assert not project.find("1.1.x")

    backhaul(clone, "cut", "1.1.x", "--next", "minor")

    for pull in project.open_pulls():
        project.land(pull)
    assert (project.read("main", "version"), project.read("1.1.x", "version")) == ("1.2.0\n", "1.1.0rc1\n")
    again = backhaul(clone, "cut", "1.1.x", "--next", "minor").results
    assert [result["status"] for result in again] == ["present"] * 3
