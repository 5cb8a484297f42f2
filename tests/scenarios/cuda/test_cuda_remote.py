"""Verify steps that leave the work to the repository's own GPU CI."""

import pytest

from support import Workflow, faults
from support.backhaul import ROOT
from support.model import Status

BRANCH = "backport-1-to-rel"
DISPATCH = {"name": "gpu", "workflow": "gpu.yml", "with": {"commit": "{head}", "id": "{nonce}"}}
CHECK = {"name": "gpu", "check": "Check job status"}


def pick(backhaul, project, step, code=0, require="gpu", **options):
    if not project.pulls:
        project.commit("main", {"a.txt": "old\n"})
        project.branch("rel")
        project.set_policy({"verify": [step], "pull_request": {"require": require, **options}})
        project.merged_pull({"a.txt": "new\n"}, labels=["backport rel"])
    return backhaul(project.clone(), "pick", 1, env={"BACKHAUL_CHECK_GRACE": 0}, code=code).result


def status(result):
    [step] = result["steps"]
    return step["status"]


def ci_reports(github, project, conclusion, after="/pulls$"):
    report = faults.after(lambda: project.add_check(BRANCH, CHECK["check"], conclusion))
    github.inject(report, "POST", after)


@pytest.mark.parametrize("names_the_run", [True, False])
def test_a_dispatched_workflow_is_followed_to_its_end(backhaul, project, github, names_the_run):
    github.dispatch_returns_run = names_the_run
    project.workflows["gpu.yml"] = Workflow(polls=1, run_name="GPU {id}")
    result = pick(backhaul, project, DISPATCH)
    [run] = project.runs
    assert (run.ref, run.sha, run.inputs["commit"]) == (BRANCH, result["head"], result["head"])
    assert status(result) == "passed"
    assert not project.open_pulls("rel")[0].draft


def test_a_failed_workflow_leaves_no_pull_request_and_no_branch(backhaul, project):
    project.workflows["gpu.yml"] = Workflow(conclusion="failure")
    assert status(pick(backhaul, project, DISPATCH, code=1)) == "failed"
    assert not project.open_pulls()
    assert BRANCH not in project.branches()


def test_a_workflow_that_never_ends_times_out(backhaul, project):
    project.workflows["gpu.yml"] = Workflow(polls=1000)
    assert status(pick(backhaul, project, DISPATCH | {"timeout": "1s"}, code=1)) == "failed"


def test_a_workflow_that_does_not_exist_proves_nothing(backhaul, project):
    assert status(pick(backhaul, project, DISPATCH)) == "deferred"
    assert project.open_pulls("rel")[0].draft


@pytest.mark.parametrize(
    ("conclusion", "code", "expected", "draft"),
    [("success", 0, "passed", False), ("failure", 1, "failed", True), ("skipped", 0, "skipped", True)],
)
def test_a_check_decides_whether_it_leaves_draft(
    backhaul, project, github, conclusion, code, expected, draft
):
    ci_reports(github, project, conclusion)
    assert status(pick(backhaul, project, CHECK, code)) == expected
    [backport] = project.open_pulls("rel")
    assert (backport.draft, backport.comments) == (draft, [])
    assert expected in backport.body


@pytest.mark.parametrize(("state", "code", "expected"), [("success", 0, "passed"), ("error", 1, "failed")])
def test_a_pending_commit_status_is_awaited(backhaul, project, github, state, code, expected):
    def ci_says(state):
        return lambda: project.statuses.append(Status(project.rev(BRANCH), CHECK["check"], state))

    github.inject(faults.after(ci_says("pending")), "POST", "/pulls$")
    github.inject(faults.after(ci_says(state)), "GET", "/status")

    [step] = pick(backhaul, project, CHECK, code)["steps"]
    assert (step["status"], step["detail"]) == (expected, state)


def test_a_skipped_run_does_not_hide_the_one_that_failed(backhaul, project):
    project.set_policy({"verify": [CHECK]})
    for run, conclusion in enumerate(("failure", "skipped"), 1):
        project.add_check("main", CHECK["check"], conclusion).workflow_run = run
    assert status(backhaul(project.clone(), "verify", "--to", "main", code=1).result) == "failed"


def test_a_cancelled_run_is_no_verdict_while_another_is_under_way(backhaul, project, github):
    project.set_policy({"verify": [CHECK]})
    project.add_check("main", CHECK["check"], "cancelled")
    project.add_check("main", "build", None)
    github.inject(
        faults.before(lambda: project.add_check("main", CHECK["check"])), "GET", "/check-runs", nth=2
    )
    assert status(backhaul(project.clone(), "verify", "--to", "main").result) == "passed"


def test_a_comment_starts_the_check(backhaul, project, github):
    ci_reports(github, project, "success", after="/issues/2/comments$")
    result = pick(backhaul, project, CHECK | {"comment": "/ok to test {head}"})
    assert status(result) == "passed"
    assert [comment.body for comment in project.open_pulls("rel")[0].comments] == [
        f"/ok to test {result['head']}"
    ]


def test_a_later_run_collects_a_check_that_started_late(backhaul, project):
    step = CHECK | {"comment": "/ok to test {head}\n"}
    assert status(pick(backhaul, project, step)) == "deferred"
    [backport] = project.open_pulls("rel")
    assert backport.draft
    backport.comments[0].body = backport.comments[0].body.strip()
    project.add_check(BRANCH, CHECK["check"])
    pick(backhaul, project, step)
    assert (backport.draft, len(backport.comments)) == (False, 1)


def test_a_check_that_fails_turns_an_open_backport_into_a_draft(backhaul, project, github):
    ci_reports(github, project, "failure")
    pick(backhaul, project, CHECK, code=1, require=[])
    assert project.open_pulls("rel")[0].draft


@pytest.mark.parametrize("request_for", [["1"], ["--pending"]])
def test_every_backport_is_opened_and_announced_before_any_check_is_awaited(
    backhaul, project, github, request_for
):
    project.commit("main", {"a.txt": "old\n"})
    project.branch("rel")
    project.branch("old")
    project.commit("old", {"b.txt": "its own\n"})
    project.set_policy({"verify": [CHECK | {"comment": "/ok to test {head}"}]})
    fix = project.merged_pull({"a.txt": "new\n"}, labels=["backport rel", "backport old"])
    seen = []

    def ci_ends():
        seen.extend(len(pull.comments) for pull in project.pulls)
        project.add_check(BRANCH, CHECK["check"])
        project.add_check("backport-1-to-old", CHECK["check"], "failure")

    github.inject(faults.before(ci_ends), "GET", "/check-runs")
    backhaul(project.clone(), "pick", *request_for, code=1)

    assert seen == [1, 1, 1]
    [comment] = fix.comments
    assert "`old` **failed**" in comment.body and "Backport to `rel`" in comment.body


def test_verify_follows_them_on_a_branch(backhaul, project):
    project.set_policy({"verify": [DISPATCH, CHECK | {"name": "ci"}]})
    project.branch("rel")
    project.workflows["gpu.yml"] = Workflow()
    project.add_check("rel", CHECK["check"], "failure")
    steps = backhaul(project.clone(), "verify", "--to", "rel", code=1).result["steps"]
    assert [step["status"] for step in steps] == ["passed", "failed"]
    assert [run.ref for run in project.runs] == ["rel"]


def test_the_policy_for_cuda_python_guards_its_api_and_only_waits_for_its_ci(backhaul, project, github):
    module = "cuda_bindings/cuda/bindings/cufile.pyx"
    bound = "cdef class IOEvents:\ncpdef intptr_t handle_register(intptr_t descr) except? 0:\n"
    project.commit("main", {module: bound, "ci/versions.json": '{"cuda": {"build": {"version": "92.9.1"}}}'})
    project.branch("12.9.x")
    policy = ("--policy", ROOT / "policy/cuda-python.yml")
    adds = project.merged_pull({module: bound + "cpdef use_count():\n"}, labels=["to-be-backported"])
    report = faults.after(lambda: project.add_check("backport-1-to-12.9.x", CHECK["check"]))
    github.inject(report, "POST", "/pulls$")

    result = backhaul(project.clone(), *policy, "pick", adds.number).result

    assert [step["status"] for step in result["steps"] if step["kind"] == "verify"] == ["passed"]
    assert result["api"]["added"] == ["use_count"]
    assert project.open_pulls("12.9.x")[0].comments == []
    drops = project.merged_pull({module: "cpdef use_count():\n"}, labels=["to-be-backported"])
    run = backhaul(project.clone(), *policy, "pick", adds.number, drops.number, "--dry-run", code=1)
    assert run.result["api"]["removed"] == ["IOEvents", "handle_register"]


@pytest.mark.parametrize("conclusion", ["success", "skipped", "neutral"])
def test_only_a_check_that_passed_allows_auto_merge(backhaul, project, github, conclusion):
    ci_reports(github, project, conclusion)
    pick(backhaul, project, CHECK, require=[], auto_merge="squash")
    assert bool(project.open_pulls("rel")[0].auto_merge) == (conclusion == "success")


def test_a_token_that_expires_during_the_wait_leaves_the_step_deferred(backhaul, project, github):
    expired = faults.status(401, "Bad credentials")
    github.inject(expired, "GET", "/check-runs|/pulls/2$", times=None)
    result = pick(backhaul, project, CHECK)
    assert status(result) == "deferred"
    assert any("after the wait" in warning for warning in result["warnings"])


@pytest.mark.parametrize(("run_id", "expected"), [(7, "deferred"), (8, "passed")])
def test_the_job_that_waits_is_no_sign_of_ci(backhaul, project, github, run_id, expected):
    project.set_policy({"verify": [CHECK]})
    project.branch("rel")
    project.add_check("rel", "backport", None).workflow_run = 7
    # A wait of one second is over before the fifth poll.
    github.inject(
        faults.before(lambda: project.add_check("rel", CHECK["check"])), "GET", "/check-runs", nth=5
    )
    env = {"BACKHAUL_CHECK_GRACE": 1, "GITHUB_RUN_ID": run_id}
    assert status(backhaul(project.clone(), "verify", "--to", "rel", env=env).result) == expected
