"""Commits that GitHub signs, because they are made through its git data API."""

import pytest

from support import executable, faults, submodule, symlink
from support.samples import start, text
from support.wire import Response

FIX = {"a.txt": text({3: "fixed"})}
LABEL = ["backport rel"]
BRANCH = "backport-1-to-rel"
ASKED = {"verified_commits": True}


@pytest.fixture
def pick(github, project, backhaul):
    app = github.add_token("releases[bot]")

    def run(*args, token=app, **options):
        return backhaul(project.clone("--depth=1", credentials=None), "pick", *args, token=token, **options)

    return run


def signed(project, branch=BRANCH):
    return [project.is_signed(commit.id) for commit in project.log(f"rel..{branch}")]


def altered(change):
    """The request takes effect, and `change` edits its answer."""
    return lambda _request, proceed: Response.of(change(proceed().json), 201)


def test_a_ruleset_gets_signed_commits_of_the_tested_tree(project, backhaul, pick):
    policy = {"verify": [{"name": "unit", "run": "grep -q fixed a.txt"}]}
    start(project, {"folder/file": "x\n", "tool": "#!/bin/sh\n"}, policy)
    project.rules = {"*": ["required_signatures"]}
    every_kind = {
        "b.txt": None,
        "c.txt/inside": "a file became a folder\n",
        "folder": "a folder became a file\n",
        "tool": executable("#!/bin/sh\n"),
        "link": symlink("tool"),
        "module": submodule("1" * 40),
        **{f"data/é {size}": bytes(range(size)) for size in (0, 1, 2, 3, 256)},
    }
    project.merged_pull(FIX, every_kind, method="rebase", labels=LABEL)

    result = pick(1).result

    assert (result["status"], result["warnings"], signed(project)) == ("clean", [], [True, True])
    assert project.changed("main", BRANCH) == [".github/backhaul.yml", "version.txt"]
    assert result["head"] == project.rev(BRANCH) and result["head"] in project.pull(2).body
    for commit, source in zip(project.log(f"rel..{BRANCH}"), project.pull(1).landed, strict=True):
        assert commit.author == "releases[bot]"
        assert commit.message.endswith(f"{source})\nCo-authored-by: author <author@example.com>\n")


def test_more_files_than_one_request_takes(project, pick):
    start(project, {f"many/{number}": "x\n" for number in range(150)}, ASKED)
    project.merged_pull({f"many/{number}": "same\n" for number in range(150)}, labels=LABEL)

    pick(1)

    assert signed(project) == [True] and project.rev(f"{BRANCH}:many") == project.rev("main:many")


def test_a_rerun_a_rebuild_and_the_merge_know_the_new_commits(github, project, pick):
    start(project, policy=ASKED)
    project.merged_pull(FIX, labels=LABEL)
    first = pick(1).result["head"]
    github.requests.clear()
    assert (pick(1).result["status"], github.writes()) == ("open", [])

    project.commit("rel", {"b.txt": "moved\n"})
    assert pick(1, "--refresh").result["head"] == project.rev(BRANCH) != first
    assert signed(project) == [True]

    project.land(project.pull(2), "rebase")
    assert pick(1).result["status"] == "present"


@pytest.mark.parametrize("target_moves", [False, True])
def test_a_branch_left_without_its_pull_request_is_taken_up(github, project, pick, target_moves):
    start(project, policy=ASKED)
    project.merged_pull(FIX, labels=LABEL)
    github.inject(faults.status(403), "POST", "/pulls$")
    pick(1, code=3)
    left = project.rev(BRANCH)
    if target_moves:
        project.commit("rel", {"b.txt": "moved\n"})

    result = pick(1).result

    assert (result["status"], result["head"] == left, signed(project)) == ("clean", not target_moves, [True])


def test_a_backlog_pushes_nothing_unsigned(github, project, pick):
    start(project, policy=ASKED)
    for name in "wxyz":
        project.merged_pull({name: "new\n"}, labels=LABEL)

    results = pick("--pending").results

    assert [signed(project, result["branch"]) for result in results] == [[True]] * 4
    assert len(github.sent("POST", "/git-receive-pack$")) == 4


def test_a_personal_token_is_warned_and_keeps_the_author(github, project, pick):
    start(project)
    project.rules = {"rel": ["required_signatures"]}
    project.merged_pull(FIX, labels=LABEL)

    [warning] = pick(1, token=github.token).result["warnings"]

    assert "personal token" in warning and "commit.gpgsign" in warning
    assert (project.show(BRANCH).author, github.sent("POST", "/git/")) == ("author", [])


def test_the_policy_can_say_no(project, pick):
    start(project, policy={"verified_commits": False})
    project.rules = {"rel": ["required_signatures"]}
    project.merged_pull(FIX, labels=LABEL)

    [warning] = pick(1).result["warnings"]

    assert "requires signed commits" in warning and signed(project) == [False]


def test_another_tree_than_the_tested_one_is_not_published(github, project, pick):
    start(project, policy=ASKED)
    project.merged_pull(FIX, labels=LABEL)
    github.inject(altered(lambda tree: tree | {"sha": project.tree("main")}), "POST", "/git/trees$")

    assert "tree" in pick(1, code=3).error["message"]
    assert (project.find(BRANCH), project.open_pulls()) == (None, [])


@pytest.mark.parametrize(
    "fault",
    [altered(lambda commit: commit | {"verification": {"verified": False}}), faults.status(422, "Too large")],
    ids=["not verified", "refused"],
)
def test_when_github_does_not_sign_the_commits_go_as_they_are(github, project, pick, fault):
    start(project, policy=ASKED)
    project.merged_pull(FIX, labels=LABEL)
    github.inject(fault, "POST", "/git/commits$")

    [warning] = pick(1).result["warnings"]

    assert "not signed" in warning and project.show(BRANCH).author == "author"
