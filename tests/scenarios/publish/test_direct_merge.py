"""Auto-merge where the forge has nothing to wait for, and merge queues."""

import pytest

from support import events, faults
from support.model import CheckSuite, Status
from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"})}
BRANCH = "backport-1-to-rel"
POLICY = {"verify": ["grep -q fixed a.txt"], "pull_request": {"auto_merge": "squash"}}
NO_WAITING = {"BACKHAUL_CHECK_GRACE": 0, "BACKHAUL_MAX_WAIT": 0}


@pytest.fixture
def begin(project):
    def run(files=None, policy=POLICY):
        project.requires_checks = False
        start(project, files, policy)
        return project.merged_pull(FIX, labels=["backport rel"])

    return run


@pytest.fixture
def pick(project, backhaul):
    def run(*args, env=None, **options):
        return backhaul(
            project.clone(), "pick", *(args or [1]), env=NO_WAITING | (env or {}), **options
        ).result

    return run


def when_opened(github, action):
    github.inject(faults.after(action), "POST", "/pulls$")


def when_ci_is_read(github, action, nth=1):
    github.inject(faults.before(action), "GET", "/check-suites", nth=nth)


def why_open(project, result):
    assert project.open_pulls("rel") and not result["pull_request"]["merged"]
    [warning] = result["warnings"]
    return warning


@pytest.mark.parametrize("method", ["squash", "merge", "rebase"])
def test_with_nothing_outstanding_it_is_merged(github, project, begin, pick, method):
    begin(policy=POLICY | {"pull_request": {"auto_merge": method, "labels": ["backported"]}})

    result = pick()

    assert (result["status"], result["pull_request"]["merged"], result["warnings"]) == ("clean", True, [])
    assert (project.pull(2).method, project.pull(2).labels) == (method, ["backported"])
    assert project.tree("rel") == project.tree(result["head"])
    assert [request.json["sha"] for request in github.sent("PUT", "/merge$")] == [result["head"]]
    assert pick()["status"] == "present"


def test_a_required_check_that_a_step_waited_for_leaves_nothing_outstanding(github, project, begin, pick):
    begin(policy=POLICY | {"verify": [{"name": "ci", "check": "CI"}]})
    project.requires_checks, project.required_checks = True, ["CI"]
    when_opened(github, lambda: project.add_check(BRANCH, "CI"))

    assert pick()["pull_request"]["merged"] and project.pull(2).merged


@pytest.mark.parametrize(("other", "is_merged"), [("moved on\n", True), ("broken\n", False)])
def test_it_is_tested_again_if_the_target_moves_during_the_wait(
    github, project, begin, pick, other, is_merged
):
    begin(policy=POLICY | {"verify": ["! grep broken *.txt"]})
    when_ci_is_read(github, lambda: project.commit("rel", {"other.txt": other}))
    result = pick(code=0 if is_merged else 1)

    assert project.pull(2).merged == is_merged
    assert result["base"] == project.rev("rel~" if is_merged else "rel")


def test_it_is_left_open_if_the_target_keeps_moving(github, project, begin, pick):
    begin()
    move = faults.before(lambda: project.commit("rel", {"other.txt": project.rev("rel")}))
    github.inject(move, "GET", "/check-suites", times=None)

    assert "rel has moved" in why_open(project, pick())


def test_a_push_in_the_moment_of_the_merge_is_reported(github, project, begin, pick):
    begin()
    github.inject(faults.before(lambda: project.commit("rel", {"other.txt": "late\n"})), "PUT", "/merge$")
    result = pick()

    [warning] = result["warnings"]
    assert result["pull_request"]["merged"] and "not those that were tested" in warning


def test_a_rebuild_waits_for_the_ci_that_ran_before_it(github, project, begin, pick):
    def pass_and_move():
        project.add_check(BRANCH, "build")
        project.commit("rel", {"other.txt": "later\n"})

    begin()
    when_opened(github, pass_and_move)

    assert "its CI has not started" in why_open(project, pick())


def test_each_of_a_backlog_is_built_on_the_merge_before_it(project, backhaul, begin):
    begin(policy=POLICY | {"verify": ["true"]})
    project.merged_pull({"b.txt": "fixed\n"}, labels=["backport rel"])
    results = backhaul(project.clone(), "pick", "--pending", env=NO_WAITING).results

    assert [result["pull_request"]["merged"] for result in results] == [True, True]
    assert project.tree("rel") == project.tree(results[1]["head"])


@pytest.mark.parametrize("flags", [["--no-steps"], ["--draft"], ["--dry-run"]])
def test_it_needs_the_same_proof_as_auto_merge(github, begin, pick, flags):
    begin()
    pick(1, *flags)

    assert not github.sent("PUT")


@pytest.mark.parametrize(
    ("report", "said"),
    [
        (lambda p: p.add_check(BRANCH, "lint", "failure"), "lint (failure)"),
        (lambda p: p.add_check(BRANCH, "lint", "cancelled"), "lint (cancelled)"),
        (lambda p: p.add_check(BRANCH, "lint", None), "still running"),
        (lambda p: p.add_check(BRANCH, "backhaul", "failure"), "backhaul (failure)"),
        (lambda p: p.statuses.append(Status(p.rev(BRANCH), "jenkins", "pending")), "still running: jenkins"),
        (lambda p: p.statuses.append(Status(p.rev(BRANCH), "jenkins", "error")), "jenkins (error)"),
        (lambda p: p.check_suites.append(CheckSuite(p.rev(BRANCH))), "still running"),
        (lambda p: p.check_suites.append(CheckSuite(p.rev(BRANCH), "action_required")), "approval"),
        (lambda p: p.check_suites.append(CheckSuite(p.rev(BRANCH), "startup_failure")), "startup_failure"),
    ],
)
def test_it_is_never_merged_over_a_check_that_has_not_passed(github, project, begin, pick, report, said):
    begin()
    when_opened(github, lambda: report(project))

    assert said in why_open(project, pick())


def test_a_skipped_job_and_an_app_that_never_reports_are_not_waited_for(github, project, begin, pick):
    begin()
    when_opened(
        github,
        lambda: (
            project.add_check(BRANCH, "deploy", "skipped"),
            project.check_suites.append(CheckSuite(project.rev(BRANCH), app="coverage")),
        ),
    )

    assert pick()["pull_request"]["merged"]


def test_it_waits_for_a_check_that_is_running(github, project, begin, pick):
    begin()
    when_opened(github, lambda: project.add_check(BRANCH, "lint", None))
    when_ci_is_read(github, lambda: setattr(project.check_runs[0], "conclusion", "success"), nth=2)

    assert pick(env={"BACKHAUL_MAX_WAIT": 60})["pull_request"]["merged"]


def test_the_schedule_merges_what_was_left_waiting(github, project, backhaul, bot, begin, pick):
    begin()
    when_opened(github, lambda: project.add_check(BRANCH, "lint", None))
    head = pick()["head"]
    project.check_runs[0].conclusion = "success"
    backhaul.env |= {name: str(value) for name, value in NO_WAITING.items()}

    bot(events.schedule())

    assert (project.pull(2).merged, project.pull(2).head_sha) == (True, head)


@pytest.mark.parametrize(
    ("workflow", "is_expected"),
    [
        ("on: pull_request", True),
        ("on: [push]", True),
        ("on: {pull_request: {branches: ['r*']}}", True),
        ("on: {pull_request: {branches: [main]}, push: {branches: [main]}}", False),
        ("on: {pull_request: {paths: ['docs/**']}, push: {tags: ['v*']}}", False),
        ("on: pull_request\njobs: {a: {steps: [{run: backhaul bot}]}}", False),
    ],
)
def test_a_workflow_that_must_run_is_waited_for(project, begin, pick, workflow, is_expected):
    begin({".github/workflows/ci.yml": workflow + "\n"})

    result = pick()

    assert result["pull_request"]["merged"] != is_expected
    assert ("not started: .github/workflows/ci.yml" in str(result["warnings"])) == is_expected


def test_each_service_that_checked_the_original_is_waited_for(github, project, begin, pick):
    fix = begin()
    project.statuses.append(Status(fix.head_sha, "jenkins/pr-head", "success"))
    when_opened(github, lambda: project.add_check(BRANCH, "sign-off"))

    assert "not started: jenkins" in why_open(project, pick())

    project.statuses.append(Status(project.rev(BRANCH), "jenkins/release", "success"))
    assert pick()["pull_request"]["merged"]


@pytest.mark.parametrize("had_ci", [False, True])
def test_the_last_pull_request_into_the_target_shows_which_ci_it_has(project, begin, pick, had_ci):
    project.add_check(begin().head_sha, "only for main")
    last = project.merged_pull({"b.txt": "earlier\n"}, base="rel")
    if had_ci:
        project.add_check(last.head_sha, "tests")

    assert pick()["pull_request"]["merged"] != had_ci


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda p: p.commit(BRANCH, {"b.txt": "untested\n"}),
        lambda p: setattr(p.pull(2), "draft", True),
        lambda p: p.pull(2).reviews.update(reviewer="CHANGES_REQUESTED"),
        lambda p: p.pull(1).labels.clear(),
        lambda p: p.set_policy(POLICY | {"branches": {"rel": {"state": "retired"}}}),
        lambda p: setattr(p, "requires_checks", True),
    ],
    ids=["pushed to", "made a draft", "changes requested", "unlabelled", "retired", "protected"],
)
def test_what_happens_during_the_wait_is_respected(github, project, begin, pick, meanwhile):
    begin()
    when_ci_is_read(github, lambda: meanwhile(project))

    pick(code=None)

    assert not github.sent("PUT") and not project.pull(2).merged


def test_a_check_that_fails_after_the_wait_stops_it(github, project, begin, pick):
    begin()
    github.inject(faults.after(lambda: project.add_check(BRANCH, "late", "failure")), "GET", "/reviews")

    assert "has not passed" in why_open(project, pick())


def test_a_push_at_the_last_moment_is_not_merged(github, project, begin, pick):
    begin()
    github.inject(faults.before(lambda: project.commit(BRANCH, {"b.txt": "untested\n"})), "PUT")

    assert "Head branch was modified" in why_open(project, pick())


def test_a_merge_whose_answer_is_lost_counts(github, begin, pick):
    begin()
    github.inject(faults.lost_answer(502), "PUT")

    result = pick()

    assert (result["pull_request"]["merged"], result["warnings"], len(github.sent("PUT"))) == (True, [], 1)


def test_checks_that_cannot_be_read_are_not_taken_for_none(github, project, begin, pick):
    begin()

    assert "classic token" in why_open(project, pick(token=github.add_token("maintainer", fine_grained=True)))


@pytest.mark.parametrize("says_clean", [False, True])
def test_a_merge_queue_is_never_bypassed(github, project, begin, pick, says_clean):
    begin()
    project.rules = {"rel": ["merge_queue"]}
    if says_clean:
        refusal = faults.graphql_error("Pull request Pull request is in clean status")
        github.inject(faults.only_for("enablePullRequestAutoMerge", refusal), "POST", times=None)

    assert pick()["warnings"] == []
    assert project.pull(2).queued and not github.sent("PUT")

    github.requests.clear()
    assert (pick()["status"], github.writes()) == ("open", [])


@pytest.mark.parametrize(
    ("files", "stays"), [({"b.txt": "moved\n"}, True), ({"a.txt": text({3: "other"})}, False)]
)
def test_a_rebuild_takes_it_out_of_the_queue_and_only_a_proof_puts_it_back(
    project, begin, pick, files, stays
):
    begin()
    project.rules = {"rel": ["merge_queue"]}
    first = pick()["head"]
    project.commit("rel", files)

    pick(1, "--refresh", code=0 if stays else 1)

    assert (project.pull(2).queued, project.pull(2).head_sha != first) == (stays, stays)


def test_a_server_from_before_merge_queues_has_none(github, begin, pick):
    begin()
    unknown = faults.graphql_error("Field 'isMergeQueueEnabled' doesn't exist on type 'PullRequest'")
    github.inject(faults.only_for("MergeQueue", unknown), "POST", "/graphql$", times=None)

    assert pick()["pull_request"]["merged"]
