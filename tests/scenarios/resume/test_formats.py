"""What an earlier release stored still works. The samples in tests/formats are never edited."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

from support import events, repository
from support.samples import start, text
from support.steps import statuses, step

FORMATS = Path(__file__).parents[2] / "formats"
SAMPLES = FORMATS / "1"
BRANCH = "backport-1-to-rel"
FIXED = text({3: "fixed"})
OPENED: set[Path] = set()


def opens(*names):
    """Gives a test these samples, in this order, as its argument `samples`."""
    paths = [SAMPLES / name for name in names]
    OPENED.update(paths)
    return pytest.mark.parametrize("samples", [paths], ids=[SAMPLES.name])


@pytest.fixture(autouse=True)
def same_commit_ids(monkeypatch):
    """The samples name commits, so each test makes the very history that its sample came from."""
    monkeypatch.setattr(repository, "_clock", itertools.count(1_700_000_000, 60))


def labelled_fix(project):
    start(project, policy={"verify": [step("true")]})
    return project.merged_pull({"a.txt": FIXED}, labels=["backport rel"])


def embargoed_fix(project):
    """A clone whose branch fix-cve conflicts with rel, and changes the input of a generator."""
    generator = step("sed -n 3p a.txt >out", "copy", inputs="a.txt", outputs="out")
    start(project, policy={"generate": [generator], "verify": [step('test -z "$RELEASE_DAY"')]})
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    clone = project.clone()
    clone.branch("fix-cve", "origin/main")
    clone.commit("fix-cve", {"a.txt": text({3: "a rewrite"})}, "Close the hole")
    return clone


def fix_for_two_lines(project):
    """#1 applies to rel, and conflicts with old."""
    start(project)
    project.branch("old", "rel")
    project.commit("old", {"a.txt": text({3: "the old way"})})
    return project.merged_pull({"a.txt": FIXED}, labels=["backport rel", "backport old"])


def test_every_sample_has_a_test():
    assert {path for path in FORMATS.rglob("*") if path.is_file()} == OPENED


@opens("paused-state.cbor")
def test_a_paused_backport_continues(repo, backhaul, samples):
    start(repo, policy={"verify": ["grep settled a.txt"]})
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    commits = [
        repo.commit("main", files) for files in ({"a.txt": text({3: "a rewrite"})}, {"c.txt": "new\n"})
    ]
    paused = backhaul(repo, "pick", *commits, "--to", "rel", "--local", "--pause", code=1).result
    worktree = Path(paused["worktree"])
    shutil.copy(samples[0], worktree.with_name("state"))
    (worktree / "a.txt").write_text(text({3: "settled"}))

    result = backhaul(repo, "continue").result

    assert (result["status"], [step["status"] for step in result["steps"]]) == ("resolved", ["passed"])
    assert repo.changed("rel", result["branch"]) == ["a.txt", "c.txt"]


@opens("local-branch.bundle", "local-state.cbor", "local-proof.json")
@pytest.mark.parametrize("modified", [[], ["b.txt"]], ids=["whole", "a step had changed a file"])
def test_a_local_backport_is_published_with_its_proof(project, backhaul, samples, modified):
    bundle, state, proof = samples
    clone = embargoed_fix(project)
    branch = f"backport-{clone.rev('fix-cve')[:9]}-to-rel"
    clone.git("fetch", "--quiet", bundle, f"{branch}:{branch}")
    (folder := clone.path / ".git/backhaul/local" / branch).mkdir(parents=True)
    shutil.copy(state, folder / "state")
    shutil.copy(proof, folder / "proof.json")
    if modified:
        edited = json.loads(proof.read_text())
        edited["steps"][-1]["modified"] = modified
        (folder / "proof.json").write_text(json.dumps(edited))

    run = backhaul(clone, "publish", branch, env={"RELEASE_DAY": "the step fails if it runs"}, code=None)

    assert statuses(run) == [("copy", "passed"), ("test", "failed" if modified else "passed")]
    if not modified:
        [pull] = project.open_pulls()
        assert not pull.draft and project.rev(branch) == clone.rev(branch)
        assert [each["path"] for each in run.result["resolutions"]] == ["a.txt"]
        assert '"by_person":true' in pull.body and "the old way" in pull.body


@opens("hand-off.json", "result.json")
def test_a_hand_off_is_published_with_its_result(project, backhaul, tmp_path, samples):
    labelled_fix(project)
    work = tmp_path / "work"
    backhaul(project.clone(), "pick", 1, "--hand-off", work)  # For its bundle.
    shutil.copy(samples[0], work)

    assert statuses(backhaul(tmp_path, "verify", "--hand-off", work)) == [("test", "passed")]
    run = backhaul(project.clone(), "publish", "--hand-off", work, "--results", samples[1])

    assert statuses(run) == [("test", "passed")] and not project.open_pulls()[0].draft
    assert project.read(BRANCH, "a.txt") == FIXED


@opens("body.md")
def test_a_pull_request_is_known_by_its_marker(project, backhaul, samples):
    labelled_fix(project)
    body = samples[0].read_text()
    backport = project.open_pull(
        {"a.txt": FIXED}, base="rel", title="Renamed", body=body[body.index("<!--") :]
    )

    assert backhaul(project.clone(), "pick", 1).result["status"] == "open"
    backport.body = body
    project.land(backport, message="Squashed")
    [change] = backhaul(project.clone(), "status", "rel").json["branches"][0]["changes"]
    assert (change["pr"], change["state"]) == (1, "backported")


@opens("status-comment.md")
def test_a_status_comment_is_updated_in_place(project, bot, samples):
    fix = fix_for_two_lines(project)
    project.open_pull({"a.txt": FIXED}, base="rel", head=BRANCH, body="Backport of #1 to `rel`.")
    comment = project.comment(fix, samples[0].read_text())
    about_rel = comment.body[comment.body.index("<!-- backhaul:target rel") :].strip()
    project.commit("old", {"a.txt": text()})

    bot(events.comment(project, fix, "/backport old"))

    [backport] = project.open_pulls("old")
    assert [each for each in fix.comments if each.body.startswith("<!-- backhaul:status")] == [comment]
    assert f"/pull/{backport.number}" in comment.body and "**conflicts**" not in comment.body
    assert about_rel in comment.body


def project_of_the_policy(project, policy):
    start(project, {"docs/guide.md": "old\n", "version.py": 'VERSION = "1.0.0"\n'})
    project.set_policy(policy)
    files = {"a.txt": FIXED, "docs/guide.md": "new\n"}
    project.merged_pull(files, labels=["for rel"])
    project.merged_pull({"b.txt": "risky\n"}, labels=["for rel"])


@opens("policy.yml")
def test_a_policy_is_followed(project, backhaul, samples):
    project_of_the_policy(project, samples[0].read_text())
    clone = project.clone()

    run = backhaul(clone, "pick", 1)

    [pull] = project.open_pulls()
    assert statuses(run) == [("copy", "passed"), ("test", "passed")]
    assert (pull.head, pull.title, "backport" in pull.labels) == ("bp/rel/1", "Fix the widget (rel)", True)
    assert project.changed("rel", pull.head) == ["a.txt", "out"]
    assert backhaul(clone, "pick", 2).result["status"] == "skipped"
    assert "1.0.1" in project.read(
        backhaul(clone, "bump", "widget", "patch", "--to", "rel", "--no-steps").result["branch"], "version.py"
    )
