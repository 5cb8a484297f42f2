"""Tokens, permissions, rate limits, retries and redirects."""

import base64
import time

import pytest

from support import faults
from support.samples import start, text
from support.wire import Response, Server

FIX = {"a.txt": text({3: "fixed"})}
READ = ("GET", "/pulls/1$")
CREATE = ("POST", "/pulls$")


@pytest.fixture
def pick(project, backhaul):
    start(project)
    project.merged_pull(FIX)

    def run(*flags, number=1, **options):
        return backhaul(project.clone(credentials=None), "pick", number, "--to", "rel", *flags, **options)

    return run


def explanation(run):
    return f"{run.error['message']} {run.error['hint']}"


def fake_gh(backhaul, script):
    gh = backhaul.home / "gh"
    gh.write_text(f"#!/bin/sh\n{script}\n")
    gh.chmod(0o755)
    backhaul.env["PATH"] = f"{backhaul.home}:{backhaul.env['PATH']}"


def test_every_request_is_authenticated_and_versioned(github, pick):
    pick()

    for request in github.api_requests():
        assert request.headers["authorization"].endswith(github.token.secret)
        assert request.headers["x-github-api-version"] == "2022-11-28"
        assert "backhaul" in request.headers["user-agent"]


@pytest.mark.parametrize("source", ["GH_TOKEN", "GITHUB_TOKEN", "gh"])
def test_takes_the_first_token_there_is(github, project, backhaul, pick, source):
    secret = github.add_token("reviewer").secret
    fake_gh(backhaul, f'test "$1 $2" = "auth token" && echo {secret if source == "gh" else "wrong"}')
    env = {
        "GH_TOKEN": {"GH_TOKEN": secret, "GITHUB_TOKEN": "wrong"},
        "GITHUB_TOKEN": {"GH_TOKEN": "", "GITHUB_TOKEN": secret},
        "gh": {"GH_TOKEN": None},
    }
    pick(env=env[source])

    assert project.open_pulls()[0].author == "reviewer"


@pytest.mark.parametrize("token", [None, "expired"])
def test_a_missing_or_bad_token_says_which_to_set(github, backhaul, pick, token):
    fake_gh(backhaul, "exit 1")
    run = pick(env={"GH_TOKEN": token}, code=3 if token else 2)

    assert "GH_TOKEN" in explanation(run)


@pytest.mark.parametrize("fails", [False, True], ids=["success", "failure"])
def test_the_token_is_in_no_output_and_no_file(github, project, backhaul, pick, fails):
    if fails:
        github.inject(faults.rejected_push(), "POST", "/git-receive-pack$", times=None)
    clone = project.clone("--depth=1", credentials=None)
    run = backhaul(clone, "pick", 1, "--to", "rel", "--verbose", code=3 if fails else 0)

    files = [path for folder in (clone.path, backhaul.home, backhaul.tmp) for path in folder.rglob("*")]
    left = run.text.encode() + b"".join(path.read_bytes() for path in files if path.is_file())
    assert github.token.secret.encode() not in left
    assert base64.b64encode(f"x-access-token:{github.token.secret}".encode()) not in left


def test_a_read_only_token_is_explained(github, project, pick):
    run = pick(token=github.actions_token(write=False), code=3)

    assert "write" in explanation(run)
    assert not project.open_pulls()


def test_the_actions_token_works_and_warns_that_ci_may_not_start(github, project, pick):
    result = pick(token=github.actions_token(), env={"GITHUB_ACTIONS": "true"}).result

    assert project.open_pulls()[0].author == "github-actions[bot]"
    assert any(word in " ".join(result["warnings"]) for word in ("CI", "workflow"))


def test_an_app_token_works_without_a_warning(github, pick):
    assert pick(token=github.add_token("releases[bot]")).result["warnings"] == []


def test_actions_that_may_not_open_pull_requests_are_told_the_setting(github, project, pick):
    project.actions_may_open_pulls = False

    assert "setting" in explanation(pick(token=github.actions_token(), code=3)).lower()


def test_a_workflow_change_names_the_permission_and_keeps_the_work(github, project, backhaul, pick):
    fix = project.merged_pull({".github/workflows/ci.yml": "on: push\n"})
    clone = project.clone(credentials=None)
    run = backhaul(clone, "pick", fix.number, "--to", "rel", token=github.actions_token(), code=3)

    assert "workflow" in run.error["hint"]
    assert run.result["head"] in clone.refs().values()


def test_a_workflow_refusal_is_recognised_when_the_change_touches_none(github, pick):
    github.inject(faults.workflow_refusal(), "POST", "/git-receive-pack$", times=None)

    assert "workflow" in pick(code=3).error["hint"]


def test_a_protected_work_branch_suggests_another_name_or_a_fork(project, pick):
    project.protected = ["*rel"]
    run = pick(code=3)

    assert "protect" in explanation(run)
    assert all(word in run.error["hint"] for word in ("branch", "fork"))


@pytest.mark.parametrize("request_", [READ, CREATE], ids=["read", "create"])
@pytest.mark.parametrize(
    "fault",
    [faults.status(502), faults.dropped(), faults.cut_off(), faults.truncated()],
    ids=["502", "dropped", "cut off", "truncated"],
)
def test_a_passing_fault_is_retried(github, project, pick, request_, fault):
    injection = github.inject(fault, *request_)

    assert pick().result["pull_request"]["number"] == 2
    assert (injection.fired, len(project.open_pulls())) == (1, 1)


def test_retries_are_bounded(github, pick):
    injection = github.inject(faults.status(503), *READ, times=None)

    assert "503" in pick(code=3).error["message"]
    assert 1 < injection.fired <= 10


@pytest.mark.parametrize("value", [[], {"number": "one"}, None])
def test_an_answer_of_the_wrong_shape_is_an_error(github, pick, value):
    github.inject(faults.wrong_shape(value), *READ, times=None)

    assert pick(code=3).error["hint"]
    assert not github.writes()


@pytest.mark.parametrize(
    ("fault", "request_"),
    [
        (faults.primary_limit(403, reset_in=2), READ),
        (faults.secondary_limit(403), CREATE),
        (faults.secondary_limit(429), READ),
    ],
    ids=["primary", "secondary on create", "secondary as 429"],
)
def test_waits_out_a_rate_limit(github, pick, fault, request_):
    times = []
    github.inject(lambda *args: times.append(time.time()) or fault(*args), *request_)
    github.inject(faults.before(lambda: times.append(time.time())), *request_)

    assert pick().result["status"] == "clean"
    assert times[1] - times[0] >= 1


def test_a_distant_reset_is_reported_not_awaited(github, pick):
    github.inject(faults.primary_limit(reset_in=3500), *READ, times=None)
    said = explanation(pick(code=3, timeout=30))

    assert "rate limit" in said
    assert "permission" not in said


def test_follows_a_renamed_repository(github, project, backhaul, pick):
    clone = project.clone()
    github.rename(project, "example/gadget")

    for status in ("clean", "open"):
        assert backhaul(clone, "pick", 1, "--to", "rel").result["status"] == status
    assert len(project.open_pulls()) == 1


def test_a_redirect_to_another_origin_carries_no_token(github, pick):
    seen = []
    elsewhere = Server(lambda request: seen.append(request) or Response.of({"message": "Not Found"}, 404))
    injection = github.inject(faults.redirect(elsewhere.url), *READ, times=None)
    try:
        pick(code=2)
    finally:
        elsewhere.stop()

    assert injection.fired
    assert not [request for request in seen if "authorization" in request.headers]


def test_a_redirect_loop_ends(github, pick):
    github.inject(faults.redirect(github.url), *READ, times=None)

    assert "redirect" in pick(code=3).error["message"].lower()


def test_reads_every_page(github, project, pick):
    github.page_size = 2
    fix = project.merged_pull(*({f"{index}.txt": f"{index}\n"} for index in range(5)), method="rebase")

    assert pick(number=fix.number).result["sources"][0]["commits"] == fix.landed
