"""action.yml and the reusable workflow, run step by step."""

import hashlib
import io
import json
import platform
import re
import shlex
import tarfile

import pytest

from support import events, executable
from support.backhaul import ROOT
from support.runner import Runner
from support.samples import start, text
from support.wire import Response

VERSION = re.search(r"project\(backhaul VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[1]
NAME = f"backhaul-{VERSION}-linux-{platform.machine()}"
WORKFLOW = ROOT / ".github/workflows/backport.yml"
LABELS = ["backport rel"]
POLICY = {
    "branches": {"rel": {"matrix": [{"name": "one", "env": {"N": 1}}, {"name": "two", "env": {"N": 2}}]}},
    "generate": [{"name": "copy", "run": "cat b.txt version.txt >out.txt", "outputs": "out.txt"}],
    "verify": [{"name": "test", "run": '! grep "broken on $N" out.txt && ! env | grep -i "token\\|=test_"'}],
    "pull_request": {"require": "test"},
}


@pytest.fixture
def home(github, backhaul):
    """backhaul's own repository, released at its tip. The release and a build run the binary under test."""
    launcher = f'#!/bin/sh\nexec {shlex.quote(str(backhaul.binary))} "$@"\n'
    home = github.create_project("someone/backhaul")
    home.private = False
    files = {
        name: (ROOT / name).read_text() for name in ("action.yml", "CMakeLists.txt", "CMakePresets.json")
    }
    files |= {
        f"{folder}/file": "" for folder in ("cmake", "examples/workflows", "policy", "src", "tools/backhaul")
    }
    scripts = {
        "tools/action/install": (ROOT / "tools/action/install").read_text(),
        "tools/dev": "#!/bin/sh\necho compiling && mkdir -p build && cp launcher build/backhaul\n",
        "launcher": launcher,
    }
    home.commit("main", files | {name: executable(script) for name, script in scripts.items()})
    home.git("tag", "--annotate", "--message=Release", f"v{VERSION}", "main")
    home.git("tag", "v0", "main")

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo(f"{NAME}/bin/backhaul")
        member.size, member.mode = len(launcher), 0o755
        archive.addfile(member, io.BytesIO(launcher.encode()))
    sums = f"{hashlib.sha256(packed.getvalue()).hexdigest()}  {NAME}.tar.gz\n"
    home.assets = {f"{NAME}.tar.gz": packed.getvalue(), "SHA256SUMS": sums.encode()}

    def serve(request, _proceed):
        asset = home.assets.get(request.path.rpartition("/")[2])
        return Response(200, asset) if asset else Response(404)

    github.inject(serve, "GET", f"^/someone/backhaul/releases/download/v{VERSION}/", times=None)
    return home


@pytest.fixture
def runner(backhaul, project, tmp_path):
    return lambda event: Runner(backhaul, project, tmp_path, event)


def use(runner, home, ref, **inputs):
    """One job with the step `uses: someone/backhaul@REF`, whose files come without their repository."""
    source = home.clone()
    (source.path / ".git").rename(source.path / "was-git")
    job = runner.job()
    return job.action(source.path, inputs, action_repository=home.full_name, action_ref=ref), job.log


@pytest.mark.parametrize("ref", [f"v{VERSION}", "v0", "commit"])
def test_the_action_backports_with_its_release_and_no_checkout(project, home, runner, ref):
    start(project)
    fix = project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)
    ref = home.rev("main") if ref == "commit" else ref

    step, log = use(runner(events.landed(project, fix)), home, ref, pull_title="$(id) ${pull_title}")

    assert step["outcome"] == "success", log
    assert "matches its checksum" in log and "compiling" not in log
    assert (step["outputs"]["created_pull_numbers"], step["outputs"]["was_successful"]) == ("2", "true")
    assert project.open_pulls("rel")[0].title == "$(id) Fix the widget"


def test_a_download_that_fails_its_checksum_stops_the_action(home, runner):
    home.assets[f"{NAME}.tar.gz"] += b"\0"

    step, log = use(runner(events.schedule()), home, f"v{VERSION}", install_only=True)

    assert step["outcome"] == "failure"
    assert "does not match" in log and "compiling" not in log


def test_without_a_release_of_its_commit_it_builds_once_for_each_source(home, runner):
    repository = runner(events.schedule())

    def builds(ref, **inputs):
        step, log = use(repository, home, ref, install_only=True, **inputs)
        assert step["outcome"] == "success" and "built from source" in log, log
        return "compiling" in log

    home.commit("main", {"src/file": "changed"})
    assert [builds("main"), builds("main"), builds("main", cache=False)] == [True, False, True]
    home.commit("main", {"src/file": "changed again"})
    home.assets.clear()
    assert builds(f"v{VERSION}")


def test_the_three_jobs_regenerate_verify_and_publish(github, project, home, runner):
    start(project, policy=POLICY)
    fix = project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)

    jobs = runner(events.landed(project, fix)).workflow(WORKFLOW, home)

    every = [*jobs["prepare"], *jobs["verify"], *jobs["publish"]]
    assert [job.failed for job in every] == [False] * 4, [job.log for job in every]
    [backport] = project.open_pulls("rel")
    assert (project.read(backport.head, "out.txt"), backport.draft) == ("fixed\n1.0\n", False)
    assert "passed | on one" in backport.body and "passed | on two" in backport.body
    assert jobs["publish"][0].outputs["created_pull_numbers"] == "2"
    assert [job.token.write for job in every] == [False, False, False, True]
    used = " ".join(request.headers.get("authorization", "") for request in github.requests)
    assert [job.token.secret in used for job in every] == [True, False, False, True]


def test_a_failure_on_one_runner_is_reported_and_not_published(project, home, runner):
    start(project, policy=POLICY)
    fix = project.merged_pull({"b.txt": "broken on 2\n"}, labels=LABELS)

    jobs = runner(events.landed(project, fix)).workflow(WORKFLOW, home)

    assert [job.failed for job in (*jobs["verify"], *jobs["publish"])] == [False, True, True]
    assert project.open_pulls() == []
    assert "broken on 2" in fix.comments[0].body


def test_the_workflow_starts_only_the_jobs_that_an_event_needs(project, home, runner):
    start(project, policy=POLICY)
    project.commit("rel", {"b.txt": "different\n"})
    pull = project.open_pull({"b.txt": "fixed\n"})

    def started(event):
        return {name: jobs[0].failed for name, jobs in runner(event).workflow(WORKFLOW, home).items() if jobs}

    assert started(events.schedule()) == {"prepare": False}
    assert started(events.comment(project, pull, "/backport rel")) == {"prepare": False, "publish": False}
    assert started(events.pull_request(project, pull, "synchronize")) == {"prepare": False, "publish": False}
    assert (pull.labels, project.check_runs[0].conclusion) == (LABELS, "neutral")
    project.land(pull)
    assert started(events.landed(project, pull)) == {"prepare": False, "publish": True}
    assert "conflicts" in pull.comments[-1].body


@pytest.mark.parametrize(("dependents", "line"), [("wait", "one"), ("join", "two")])
def test_dependents_pass_through_a_hand_off(project, bot, tmp_path, dependents, line):
    start(project, policy={"resolve": {"dependents": dependents}})
    first, second = (
        project.merged_pull({"a.txt": text({3: word})}, labels=LABELS) for word in ("one", "two")
    )
    event = events.landed(project, first)

    bot(event, "--hand-off", tmp_path / "work")
    bot(event, "--publish", tmp_path / "work")

    [backport] = project.open_pulls()
    assert project.read(backport.head, "a.txt") == text({3: line})
    assert ("waits for #1" in second.comments[0].body) == (dependents == "wait")


def test_a_stale_backport_that_no_label_asks_for_is_rebuilt_through_a_hand_off(
    project, backhaul, bot, tmp_path
):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"})
    backhaul(project.clone(), "pick", 1, "--to", "rel")
    before = project.rev("rel")
    tip = project.commit("rel", {"version.txt": "1.1\n"})
    event = events.push(project, "rel", before)

    bot(event, "--hand-off", tmp_path / "work")
    bot(event, "--publish", tmp_path / "work")

    [backport] = project.open_pulls()
    assert project.show(backport.head).parents == [tip]


def test_publishing_takes_only_what_the_event_asked_for(github, project, backhaul, bot, tmp_path):
    start(project)
    unwanted = project.merged_pull({"c.txt": "not for rel\n"})
    event = events.landed(project, project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS))
    work = tmp_path / "work"

    backhaul(project.clone(), "pick", unwanted.number, "--to", "rel", "--hand-off", work)
    assert "nobody asked for #1" in bot(event, "--publish", work, code=1).error["message"]

    bot(event, "--hand-off", work)
    manifest = json.loads((work / "hand-off.json").read_text())
    manifest["options"]["no_steps"] = True
    (work / "hand-off.json").write_text(json.dumps(manifest))
    assert "options" in bot(event, "--publish", work, code=1).error["message"]
    assert github.writes() == []


def test_the_examples_use_this_version():
    for example in (ROOT / "examples/workflows").iterdir():
        assert re.findall(r"uses: OWNER/backhaul\S*@(\S+)", example.read_text()) == [f"v{VERSION}"]
