"""What is particular to Gitea, on a real one. test_stories.py has what it shares with GitHub."""

import json

import pytest

from support.gitea_project import MERGE_STYLES
from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"})}
LABEL = ["backport rel"]


@pytest.fixture
def begin(on_gitea, repo):
    def publish(policy=None):
        start(repo, policy=policy)
        on_gitea.adopt(repo.path, repo.branches())

    return publish


@pytest.fixture
def deliver(gitea, on_gitea, backhaul, tmp_path):
    """Runs the bot in an empty folder, as someone who is no administrator, on a delivery of a webhook."""

    def run(deliveries, wanted):
        found = gitea.wait_for(lambda: [each for each in deliveries if wanted(each.json)], "the event")[0]
        (tmp_path / "event.json").write_bytes(found.body)
        (tmp_path / "empty").mkdir(exist_ok=True)
        env = {
            "GITHUB_EVENT_NAME": found.headers["x-github-event"],
            "GITHUB_EVENT_PATH": tmp_path / "event.json",
            "GITHUB_SERVER_URL": gitea.url,
            "GITHUB_REPOSITORY": on_gitea.full_name,
            "GITHUB_TOKEN": gitea.tokens["robot"].secret,
            "GITEA_TOKEN": None,
        }
        return backhaul(tmp_path / "empty", "bot", env=env)

    return run


def require_ci(project):
    """Without a required check, Gitea would merge at once."""
    rule = {"enable_push": True, "enable_status_check": True, "status_check_contexts": ["CI"]}
    project.api("POST", "/branch_protections", rule | {"rule_name": "rel"})


def merge_is_scheduled(project, number):
    kinds = [entry["type"] for entry in project.api("GET", f"/issues/{number}/timeline")]
    return [kind for kind in kinds if kind.endswith("scheduled_merge")][-1:] == ["pull_scheduled_merge"]


@pytest.mark.parametrize("style", MERGE_STYLES)
def test_each_merge_style_from_a_shallow_clone(on_gitea, backhaul, repo, style):
    start(repo)
    repo.branch("topic")
    for part in range(5):
        repo.commit("topic", {f"{part}.txt": f"{part}\n", "logo.png": b"\0%d" % part}, f"Part {part}")
    if style != "fast-forward-only":
        repo.commit("main", {"b.txt": "not for rel\n"})
    on_gitea.adopt(repo.path, repo.branches())
    fix = on_gitea.merged_pull(head="topic", method=style)

    result = backhaul(on_gitea.clone("--depth=1"), "pick", fix.number, "--to", "rel", "--dry-run").result

    picked = [on_gitea.show(commit).subject for commit in result["sources"][0]["commits"]]
    assert picked == (["Fix the widget (#1)"] if style == "squash" else [f"Part {part}" for part in range(5)])
    assert result["status"] == "clean"


def test_a_branch_that_moves_on_after_its_merge_changes_nothing(on_gitea, backhaul, begin):
    begin()
    fix = on_gitea.merged_pull(FIX, {"c.txt": None, "d.txt": "c\n"}, method="merge")
    on_gitea.commit(fix.head, {"b.txt": "later\n"})

    url = f"{on_gitea.html_url}/pulls/{fix.number}"
    result = backhaul(on_gitea.clone("--depth=1", "--filter=blob:none"), "pick", url, "--to", "rel").result

    assert on_gitea.changed("rel", result["branch"]) == ["a.txt", "c.txt", "d.txt"]


def test_the_bot_follows_a_push_a_label_and_a_comment(on_gitea, repo, deliver):
    start(repo)
    for name in ("old", "older"):
        repo.branch(name, "rel")
    on_gitea.adopt(repo.path, repo.branches())
    on_gitea.api("PUT", "/collaborators/stranger", {"permission": "read"})
    with on_gitea.webhook("push", "pull_request_label", "pull_request_comment") as events:
        # It has more commits than the event lists.
        fix = on_gitea.merged_pull(*({f"{n}.txt": f"{n}\n"} for n in range(6)), method="rebase", labels=LABEL)
        result = deliver(
            events, lambda event: event.get("ref") == "refs/heads/main" and event["after"] == fix.merge_commit
        ).result
        assert (result["target"], len(result["sources"][0]["commits"])) == ("rel", 6)

        # The event does not say which label is new, and the backport that was declined must stay closed.
        on_gitea.api("PATCH", f"/pulls/{result['pull_request']['number']}", {"state": "closed"})
        on_gitea.label(fix, "backport old")
        deliver(events, lambda event: len(event.get("pull_request", {}).get("labels", [])) == 2)
        assert [pull.base for pull in on_gitea.open_pulls()] == ["old"]

        for login, bases in [("stranger", ["old"]), ("maintainer", ["old", "older"])]:
            on_gitea.comment(fix, "/backport older", login)
            deliver(events, lambda event, by=login: "comment" in event and event["sender"]["login"] == by)
            assert [pull.base for pull in on_gitea.open_pulls()] == bases


def test_auto_merge_waits_for_checks_and_ends_with_a_failed_rebuild(
    gitea, on_gitea, backhaul, begin, tmp_path
):
    broken = tmp_path / "broken"
    options = {"auto_merge": "squash", "on_failure": "draft", "team_reviewers": ["developers"]}
    begin({"verify": [{"name": "unit", "run": f"test ! -e {broken}"}], "pull_request": options})
    require_ci(on_gitea)
    fix = on_gitea.merged_pull(FIX, labels=LABEL)
    clone = on_gitea.clone()

    assert backhaul(clone, "pick", fix.number).result["warnings"] == []
    assert merge_is_scheduled(on_gitea, 2) and on_gitea.pull(2).team_reviewers == ["developers"]

    on_gitea.commit("rel", {"b.txt": "moved\n"})
    broken.touch()
    backhaul(clone, "pick", fix.number, "--refresh", code=1)
    assert not merge_is_scheduled(on_gitea, 2) and on_gitea.pull(2).draft

    on_gitea.commit("rel", {"b.txt": "mended\n"})
    broken.unlink()
    head = backhaul(clone, "pick", fix.number).result["head"]
    assert on_gitea.pull(2).state == "open"
    on_gitea.add_check(head, "CI")
    gitea.wait_for(lambda: on_gitea.pull(2).merged, "the merge")
    assert on_gitea.read("rel", "a.txt") == FIX["a.txt"]


def test_without_a_required_check_it_is_merged_only_once_its_ci_has_passed(on_gitea, backhaul, begin):
    begin({"verify": ["true"], "pull_request": {"auto_merge": "squash"}})
    fix = on_gitea.merged_pull(FIX, labels=LABEL)
    on_gitea.add_check(fix.head_sha, "CI / main")
    clone, env = on_gitea.clone(), {"BACKHAUL_CHECK_GRACE": 0, "BACKHAUL_MAX_WAIT": 0}

    for state, said in [("pending", "not started"), ("failure", "still running"), ("success", "(failure)")]:
        result = backhaul(clone, "pick", fix.number, env=env).result
        assert said in str(result["warnings"]) and not merge_is_scheduled(on_gitea, 2)
        on_gitea.add_check(result["head"], "CI / tests", state)

    on_gitea.add_check(result["head"], "Backport / backport (pull_request_target)", "pending")
    assert backhaul(clone, "pick", fix.number, env=env).result["pull_request"]["merged"]
    assert on_gitea.read("rel", "a.txt") == FIX["a.txt"]


def test_a_rerun_turns_auto_merge_off_after_a_person_has_pushed(on_gitea, backhaul, begin):
    begin({"verify": ["true"], "pull_request": {"auto_merge": "squash"}})
    require_ci(on_gitea)
    fix = on_gitea.merged_pull(FIX, labels=LABEL)
    clone = on_gitea.clone()
    branch = backhaul(clone, "pick", fix.number).result["branch"]
    on_gitea.commit(branch, {"b.txt": "untested\n"})
    assert merge_is_scheduled(on_gitea, 2)

    [warning] = backhaul(clone, "pick", fix.number).result["warnings"]

    assert "auto-merge was turned off" in warning and not merge_is_scheduled(on_gitea, 2)


def test_an_unknown_reviewer_does_not_make_a_rerun_undo_what_people_did(on_gitea, backhaul, begin):
    begin({"pull_request": {"auto_merge": "squash", "reviewers": ["nobody"], "labels": ["new"]}})
    require_ci(on_gitea)
    fix = on_gitea.merged_pull(FIX, labels=LABEL)
    clone = on_gitea.clone()
    assert sum("nobody" in each for each in backhaul(clone, "pick", fix.number).result["warnings"]) == 1
    on_gitea.api("DELETE", "/pulls/2/merge")
    on_gitea.api("DELETE", "/issues/2/labels")

    assert backhaul(clone, "pick", fix.number).result["warnings"] == []

    assert not merge_is_scheduled(on_gitea, 2) and on_gitea.pull(2).labels == []


def test_advice_fits_gitea(on_gitea, backhaul, begin):
    begin()
    fix = on_gitea.merged_pull(FIX, labels=LABEL)
    clone = on_gitea.clone()
    url = backhaul(clone, "pick", fix.number).result["pull_request"]["url"]

    assert f"review {url}" in backhaul(clone, "status", "rel").text
    # It would say so to a reader too.
    assert "may push" not in backhaul(clone, "doctor", code=None).text


def test_a_release_names_its_branch(on_gitea, backhaul, begin):
    begin({"components": {"lib": {}}})
    backhaul(on_gitea.clone(), "release", "lib", "1.0.0", "--to", "rel")
    assert [each.target_commitish for each in on_gitea.releases] == ["rel"]


def test_nothing_is_tagged_where_releases_are_turned_off(on_gitea, backhaul, begin):
    begin({"components": {"lib": {}}})
    on_gitea.api("PATCH", "", {"has_releases": False})
    error = backhaul(on_gitea.clone(), "release", "lib", "1.0.0", "--to", "rel", code=3).error

    assert "releases are turned off" in error["message"] and not on_gitea.clone().refs("refs/tags/")


def test_a_label_of_the_organisation_is_not_called_deleted(gitea, on_gitea, backhaul, begin):
    begin({"branches": {"rel": {"labels": ["rel everywhere"]}}})
    labels = f"/orgs/{on_gitea.full_name.partition('/')[0]}/labels"
    made = gitea.api("POST", labels, {"name": "rel everywhere", "color": "ffffff"})

    backhaul(on_gitea.clone(), "retire", "rel")
    on_gitea.land(on_gitea.open_pulls()[0])

    said = backhaul(on_gitea.clone(), "retire", "rel", code=1).text

    gitea.api("DELETE", f"{labels}/{made['id']}")
    assert "belongs to the organisation" in said and "deleted the label" not in said


def test_a_check_step_reads_statuses_and_a_workflow_step_is_deferred(
    gitea, on_gitea, backhaul, begin, tmp_path
):
    begin({"verify": [{"name": "CI", "check": "CI", "timeout": 60}]})
    fix = on_gitea.merged_pull(FIX, labels=LABEL)
    clone = on_gitea.clone()

    run = backhaul.start(clone, "pick", fix.number)
    on_gitea.add_check(gitea.wait_for(on_gitea.open_pulls, "the backport")[0].head_sha, "CI")
    assert [step["status"] for step in backhaul.finish(run).result["steps"]] == ["passed"]

    on_gitea.api("PATCH", "/pulls/2", {"state": "closed"})
    policy = tmp_path / "policy.yml"
    policy.write_text(json.dumps({"schema": 1, "verify": [{"name": "GPU", "workflow": "gpu.yml"}]}))
    [step] = backhaul(clone, "pick", fix.number, "--policy", policy).result["steps"]
    assert step["status"] == "deferred" and "workflow on Gitea" in step["detail"]


def test_the_forge_is_named_by_a_flag_or_by_git_and_gets_only_its_own_token(gitea, on_gitea, backhaul, repo):
    start(repo)
    policy = "schema: 1\nbranches: {rel: {labels: [wanted]}}\n"
    repo.commit("main", {".github": None, ".forgejo/backhaul.yml": policy})
    on_gitea.adopt(repo.path, repo.branches())
    fix = on_gitea.merged_pull(FIX, labels=["wanted"])
    clone = on_gitea.clone()
    backhaul.asks_the_remote = True
    pick, env = ["pick", fix.number, "--dry-run"], {"GITHUB_API_URL": None}

    assert backhaul(clone, *pick, "--forge", "forgejo", env=env).result["target"] == "rel"
    assert "gitlab" in backhaul(clone, *pick, "--forge", "gitlab", env=env, code=2).text
    unnamed = backhaul(clone, *pick, "--to", "rel", env=env | {"GH_TOKEN": None}, code=None)
    assert "--forge gitea" in unnamed.error["hint"] or "GITEA_TOKEN" in unnamed.error["hint"]
    clone.git("config", "backhaul.forge", "gitea")
    assert backhaul(clone, *pick, env=env).result["status"] == "clean"
    # It would work if it were sent, but GH_TOKEN is meant for GitHub.
    run = backhaul(clone, *pick, env=env | {"GITEA_TOKEN": None, "GH_TOKEN": gitea.token.secret}, code=None)
    assert run.code in (2, 3) and "GITEA_TOKEN" in run.error["hint"]


@pytest.mark.parametrize("style", ["squash", "merge", "rebase"])
def test_imported_history_does_not_take_a_pull_requests_label(on_gitea, backhaul, repo, style):
    start(repo)
    imported = repo.commit("main", {"old.txt": "old\n"}, "Fix the widget (#1)")
    repo.commit("rel", {"old.txt": "old\n"}, f"Fix the widget (#1)\n\n(cherry picked from commit {imported})")
    on_gitea.adopt(repo.path, repo.branches())
    fix = on_gitea.merged_pull(FIX, method=style, labels=LABEL)

    [branch] = backhaul(on_gitea.clone(), "status", "rel", "--all", "--check", code=1).json["branches"]

    rows = {row["commit"]: (row["pr"], row["state"]) for row in branch["changes"]}
    assert (rows[imported], rows[fix.merge_commit]) == ((None, "backported"), (1, "owed"))
