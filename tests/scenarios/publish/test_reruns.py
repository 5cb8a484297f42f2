"""Running again converges on one pull request and never overwrites a person's commit."""

import pytest

from support import faults
from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"})}
BRANCH = "backport-1-to-rel"


@pytest.fixture
def fix(project):
    start(project)
    return project.merged_pull(FIX, labels=["bug", "backport rel"], reviewers=["reviewer"], milestone="1.1")


@pytest.fixture
def pick(project, backhaul, fix):
    """Each run is in a fresh clone, as in a bot."""
    return lambda **options: backhaul(project.clone("--depth=1"), "pick", 1, **options)


def assert_converged(project, fix):
    [backport] = project.open_pulls()
    assert project.changed("rel", backport.head) == ["a.txt"]
    assert (backport.labels, backport.reviewers, backport.milestone) == (["bug"], ["reviewer"], "1.1")
    [comment] = fix.comments
    assert str(backport.number) in comment.body


def test_an_open_backport_is_linked_and_left_alone(github, project, fix, pick):
    first = pick().result
    github.requests.clear()
    second = pick().result

    assert (second["status"], second["pull_request"]["url"]) == ("open", first["pull_request"]["url"])
    assert project.rev(BRANCH) == first["head"]
    assert not github.sent("POST", "/(git-receive-pack|pulls|comments)$")
    assert_converged(project, fix)


@pytest.mark.parametrize("both_tidy", [False, True])
def test_two_runs_that_comment_at_once_leave_one_comment(github, project, fix, pick, both_tidy):
    pick()
    theirs = fix.comments.pop()
    theirs.body += "\n<!-- backhaul:target old -->\n\nNews of another branch\n"
    github.inject(faults.before(lambda: fix.comments.append(theirs)), "POST", "/comments$")
    if both_tidy:
        github.inject(faults.before(fix.comments.pop), "DELETE", "/comments/")

    assert pick().result["warnings"] == []

    assert github.sent("DELETE", "/comments/")
    assert fix.comments == [theirs]
    assert "News of another branch" in theirs.body
    assert_converged(project, fix)


@pytest.mark.parametrize("method", ["squash", "rebase", "merge"])
def test_a_merged_backport_is_present(project, pick, method):
    pick()
    project.land(project.open_pulls()[0], method)
    project.delete_branch(BRANCH)

    assert pick().result["status"] == "present"
    assert not project.open_pulls()


def test_a_merged_backport_that_was_adapted_is_present(project, pick):
    pick()
    project.commit(BRANCH, {"a.txt": text({3: "fixed the old way"})}, author="reviewer")
    project.land(project.open_pulls()[0])
    project.delete_branch(BRANCH)

    assert pick().result["status"] == "present"


def test_a_closed_backport_is_replaced(project, fix, pick):
    pick()
    project.close(project.open_pulls()[0])
    project.commit("rel", {"notes.txt": "newer\n"})
    result = pick().result

    assert (result["status"], result["pull_request"]["number"]) == ("clean", 3)
    assert_converged(project, fix)


def test_an_earlier_backport_at_the_tip_is_not_taken_for_this_one(project, backhaul, pick):
    pick()
    project.land(project.open_pulls()[0], "rebase")
    other = project.merged_pull({"b.txt": "fixed\n"})
    result = backhaul(project.clone(), "pick", other.number, "--to", "rel").result

    assert (result["status"], result["pull_request"]["number"]) == ("clean", other.number + 1)


def test_an_open_backport_is_found_after_the_branch_template_changes(project, pick):
    pick()
    project.set_policy({"pull_request": {"branch": "bp/{pr}-{target}"}})

    assert pick().result["status"] == "open"
    assert len(project.open_pulls()) == 1


@pytest.mark.parametrize("closed", [False, True], ids=["open", "closed"])
@pytest.mark.parametrize("how", ["added", "amended", "reworded"])
def test_a_persons_commit_is_never_overwritten(project, pick, how, closed):
    pick()
    picked = project.show(BRANCH)
    if how != "added":
        project.branch(BRANCH, "rel")
    message = {
        "added": "Adapt it",
        "amended": picked.message,
        "reworded": picked.message + "\nTried on arm64.",
    }
    theirs = project.commit(BRANCH, FIX | ({} if how == "reworded" else {"b.txt": "by hand\n"}), message[how])
    if closed:
        project.close(project.open_pulls()[0])
    project.commit("rel", {"notes.txt": "newer\n"})
    result = pick(code=1 if closed else 0).result

    assert project.rev(BRANCH) == theirs
    assert result["pull_request"] or result["error"]["hint"]


def test_a_branch_that_appears_during_the_run_is_not_overwritten(github, project, pick):
    theirs = project.commit("elsewhere", {"b.txt": "by hand\n"})
    github.inject(faults.before(lambda: project.branch(BRANCH, theirs)), "GET", "service=git-receive-pack")
    pick(code=1)

    assert project.rev(BRANCH) == theirs
    assert not [pull for pull in project.open_pulls() if pull.head_sha == theirs]


def test_a_commit_pushed_to_a_leftover_branch_during_the_run_is_not_overwritten(github, project, pick):
    pick()
    project.close(project.open_pulls()[0])
    project.commit("rel", {"notes.txt": "newer\n"})
    late = faults.before(lambda: project.commit(BRANCH, {"b.txt": "by hand\n"}))
    github.inject(late, "GET", "service=git-receive-pack")
    pick(code=1)

    assert project.read(BRANCH, "b.txt") == "by hand\n"


@pytest.mark.parametrize(
    "path", ["/git-receive-pack$", "/pulls$", r"/issues/2(/labels)?$", "/requested_reviewers$", "/comments$"]
)
def test_a_rerun_finishes_what_a_failure_left(github, project, fix, pick, path):
    for method in ("POST", "PATCH"):
        github.inject(faults.status(400, "Bad Request"), method, path, times=None)
    pick(code=3 if path in ("/git-receive-pack$", "/pulls$") else 0)
    assert any(injection.fired for injection in github.injections)
    github.injections.clear()

    pick()
    assert_converged(project, fix)


@pytest.mark.parametrize("fault", [faults.lost_answer(), faults.lost_answer(502)], ids=["dropped", "502"])
@pytest.mark.parametrize("path", ["/git-receive-pack$", "/pulls$", "/comments$"])
def test_a_post_that_took_effect_is_not_repeated(github, project, fix, pick, path, fault):
    injection = github.inject(fault, "POST", path)

    assert pick().result["pull_request"]["number"] == 2
    assert injection.fired
    assert_converged(project, fix)


def test_two_runs_at_once_make_one_pull_request(project, backhaul, fix):
    clones = [project.clone(), project.clone()]
    dates = ["2030-01-01T00:00:00Z", "2030-01-01T00:00:01Z"]
    runs = [
        backhaul.start(clone, "pick", 1, env={"GIT_COMMITTER_DATE": date})
        for clone, date in zip(clones, dates, strict=True)
    ]

    assert [backhaul.finish(run).result["pull_request"]["number"] for run in runs] == [2, 2]
    assert len(project.open_pulls()) == 1


def test_a_rebuild_never_drops_a_sign_off(project, backhaul, fix):
    backhaul(project.clone(), "pick", 1, "--signoff")
    project.commit("rel", {"c.txt": "moved on\n"})

    assert backhaul(project.clone(), "pick", 1, "--refresh").result["status"] == "open"
    assert backhaul(project.clone(), "pick", 1, "--refresh", "--signoff").result["status"] == "clean"
    assert "Signed-off-by" in project.show(BRANCH).message


def test_a_rebuild_keeps_what_people_wrote_around_its_block(project, backhaul, pick):
    pick()
    [backport] = project.open_pulls()
    backport.body = "Before\r\n" + backport.body.replace("What was picked", "Stale") + "\r\nAfter"
    for name in ("one", "two"):
        base = project.commit("rel", {name: "x\n"})
        backhaul(project.clone(), "pick", 1, "--refresh")

        assert backport.body.startswith("Before\r\nBackport of #1") and backport.body.endswith("-->\r\nAfter")
        assert (
            base in backport.body
            and backport.body.count("What was picked") == 1
            and "Stale" not in backport.body
        )


def test_a_local_branch_is_made_again_after_the_target_moved(repo, backhaul):
    start(repo)
    commit = repo.commit("main", FIX)
    first = backhaul(repo, "pick", commit, "--to", "rel", "--local").result
    tip = repo.commit("rel", {"notes.txt": "newer\n"})

    backhaul(repo, "pick", commit, "--to", "rel", "--local")

    assert repo.show(first["branch"]).parents == [tip]


def test_a_branch_template_that_two_backports_share_is_refused(project, backhaul, pick):
    project.set_policy({"pull_request": {"branch": "to-{target}"}})
    first = pick().result
    other = project.merged_pull({"b.txt": "fixed\n"})

    error = backhaul(project.clone(), "pick", other.number, "--to", "rel", code=1).error

    assert "{pr}" in error["hint"]
    assert project.rev("to-rel") == first["head"]
