"""`cut` and `release`."""

import subprocess

import pytest

from support import faults

COMPONENT = {"files": [{"path": "lib/version", "pattern": "{version}"}], "paths": ["lib"]}
POLICY = """\
schema: 1
support_window: 2
branches:
  # Where changes come from.
  main:
    env: {FAST: 1}
  1.10.x:
  1.9.x:
    labels: [old]
components:
  lib:
    files: {path: lib/version, pattern: '{version}'}
"""


def line(repo, component=COMPONENT, **policy):
    """1.0.x with the tag v1.0.0, and main with v2.0.0."""
    repo.commit("main", {"lib/version": "1.0.0\n", "lib/a": "a\n"}, "Start")
    repo.git("tag", "v1.0.0", "main")
    repo.branch("1.0.x")
    repo.git("tag", "v2.0.0", repo.commit("main", {"lib/version": "2.0.0\n"}, "Version 2"))
    repo.set_policy({"branches": {"1.0.x": {}}, "components": {"lib": component}, **policy})


def ready(repo, **policy):
    line(repo, **policy)
    return repo.commit("1.0.x", {"lib/version": "1.0.1\n"}, "Bump")


def test_cut_makes_the_branch_its_label_and_the_change_to_the_policy(backhaul, project, github):
    start = project.commit("main", {"lib/version": "2.0.0\n"})
    project.set_policy(POLICY)
    clone = project.clone("--depth=1")
    writes = backhaul(clone, "cut", "2.0.x", "--dry-run").json["writes"]
    assert "create the label 'backport 2.0.x'" in writes and github.writes() == []
    github.inject(faults.status(403, "Resource not accessible by integration"), "POST", "/labels$")
    backhaul(clone, "cut", "2.0.x", "--from", start, code=3)

    backhaul(clone, "cut", "2.0.x", "--from", start)

    assert project.rev("2.0.x") == start
    assert "backport 2.0.x" in project.labels
    [pull] = project.open_pulls("main")
    entry = '  2.0.x:\n    state: active\n    lines: {lib: "2.0"}\n    env: {FAST: "1"}\n'
    expected = POLICY.replace("branches:\n", "branches:\n" + entry).replace(
        "1.9.x:\n", "1.9.x:\n    state: retired\n"
    )
    assert project.read(pull.head, ".github/backhaul.yml") == expected
    project.land(pull)
    assert [result["status"] for result in backhaul(clone, "cut", "2.0.x").results] == ["present", "present"]
    assert (
        "exists already"
        in backhaul(clone, "cut", "2.0.x", "--from", project.rev("main"), code=1).error["message"]
    )


@pytest.mark.parametrize(("pattern", "label"), [(r"^to/(.+)$", "to/2.0.x"), ("", "backport 2.0.x")])
def test_the_label_of_a_new_branch_asks_for_backports(backhaul, project, pattern, label):
    project.set_policy({"label_pattern": pattern})
    clone = project.clone()
    backhaul(clone, "cut", "2.0.x")
    project.land(project.open_pulls("main")[0])

    assert list(project.labels) == [label]
    fix = project.merged_pull({"a": "a\n"}, labels=[label])
    assert backhaul(clone, "pick", fix.number).result["target"] == "2.0.x"


def test_a_local_cut_leaves_the_branch_and_the_change_to_the_policy(backhaul, repo):
    repo.commit("main", {"lib/version": "2.0.0\n"})
    tip = repo.set_policy(POLICY)

    _, change = backhaul(repo, "cut", "2.0.x", "--local").results

    assert repo.rev("2.0.x") == tip
    assert "2.0.x:" in repo.read(change["branch"], ".github/backhaul.yml")


def test_cut_starts_only_on_the_source_and_edits_no_other_policy(backhaul, repo, tmp_path):
    elsewhere = ready(repo)
    before = repo.refs()
    refused = backhaul(repo, "cut", "2.0.x", "--from", elsewhere, "--local", code=1)
    assert "not a commit of main" in refused.error["message"]
    assert "release branch" in backhaul(repo, "cut", "main", "--local", code=2).error["message"]
    assert repo.refs() == before

    (tmp_path / "mine.yml").write_text("schema: 1\n")
    _, change = backhaul(repo, "cut", "2.0.x", "--local", "--policy", tmp_path / "mine.yml").results
    assert change["status"] == "skipped" and "by hand" in change["warnings"][0]


def test_a_patch_release_from_status_to_release(backhaul, project):
    line(project, verify=["test -e lib/a"])
    fix = project.merged_pull(
        {"lib/a": "fixed\n"}, title="Fix <a>", author="reviewer", labels=["backport 1.0.x"]
    )
    other = project.merged_pull({"app/b": "b\n"}, title="Of another component", labels=["backport 1.0.x"])
    clone = project.clone("--depth=1")
    backhaul(clone, "bump", "lib", "patch")
    project.land(project.open_pulls("1.0.x")[0])
    assert "#1 (owed)" in backhaul(clone, "release", "lib", code=1).error["message"]
    assert not project.find("v1.0.1")
    backhaul(clone, "pick", fix.number, other.number, token=project.github.actions_token())
    project.land(project.open_pulls("1.0.x")[0])
    own = project.merged_pull({"lib/c": "c\n"}, title="Only here", base="1.0.x")
    backhaul(clone, "status", "--check")

    result = backhaul(clone, "release", "lib").result

    assert [step["status"] for step in result["steps"]] == ["passed"]
    assert (project.git("cat-file", "-t", "v1.0.1"), project.find("v1.0.1")) == ("tag", project.rev("1.0.x"))
    [release] = project.releases
    assert (release.tag_name, release.draft, release.make_latest) == ("v1.0.1", True, "false")
    assert release.body.splitlines()[:5] == [
        "## Changes since v1.0.0",
        "",
        "- Fix \\<a\\> (#1) by @reviewer",
        f"- Only here (#{own.number}) by @author",
        "",
    ]

    release.body = "Edited"
    assert backhaul(clone, "release", "lib").result["status"] == "present"
    backhaul(clone, "release", "lib", "--publish")
    assert [(each.body, each.draft, each.make_latest) for each in project.releases] == [
        ("Edited", False, "false")
    ]


def test_only_the_highest_final_version_is_latest(backhaul, project, github):
    line(project, {"paths": ["lib"]})
    clone = project.clone()
    for version in ("2.1.0rc1", "minor", "minor"):
        backhaul(clone, "release", "lib", version, "--to", "main")

    assert [(each.tag_name, each.prerelease, each.make_latest) for each in project.releases] == [
        ("v2.1.0rc1", True, "false"),
        ("v2.1.0", False, "true"),
    ]
    assert "since v2.0.0" in project.releases[1].body
    assert b"make_latest" not in github.sent("POST", "/releases$")[1].body  # GitHub has no latest draft.


def test_a_project_that_tags_on_its_branches_has_a_latest_release(backhaul, project):
    line(project, {"paths": ["lib"]})
    project.commit("main", {"lib/b": "b\n"})
    project.branch("2.1.x")
    clone = project.clone()
    assert "release lib 2.1.0 " in backhaul(clone, "release", "lib", "--to", "2.1.x", code=2).error["hint"]

    backhaul(clone, "release", "lib", "2.1.0", "--to", "2.1.x", "--publish")

    assert [release.make_latest for release in project.releases] == ["true"]


def test_bump_says_which_version_it_proposes(backhaul, project):
    line(project)

    assert (
        "1.0.x: opened #1 to bump lib to 1.0.1"
        in backhaul(project.clone(), "bump", "lib", "patch", json=False).out
    )


def test_a_rerun_finishes_a_half_done_release_and_no_tag_moves(backhaul, project, github):
    tested = ready(project)
    clone = project.clone()
    github.inject(faults.rejected_push(), "POST", "git-receive-pack$")
    backhaul(clone, "release", "lib", code=3)
    github.inject(faults.status(403, "Resource not accessible by integration"), "POST", "/releases$")
    backhaul(clone, "release", "lib", code=3)
    tag = project.rev("refs/tags/v1.0.1")
    project.commit("1.0.x", {"lib/later": "later\n"}, "Too late")
    github.inject(faults.lost_answer(), "POST", "/releases$")

    backhaul(project.clone(), "release", "lib", "--publish")

    [release] = project.releases
    assert "Too late" not in release.body
    assert "bump lib patch" in backhaul(clone, "release", "lib", code=1).error["hint"]
    assert (project.rev("refs/tags/v1.0.1"), project.find("v1.0.1")) == (tag, tested)


def test_a_tag_that_appears_elsewhere_meanwhile_stays(backhaul, project, github):
    ready(project)
    github.inject(
        faults.before(lambda: project.git("tag", "v1.0.1", "main")), "GET", "service=git-receive-pack"
    )

    backhaul(project.clone(), "release", "lib", code=1)
    backhaul(project.clone(), "release", "lib", code=1)

    assert (project.find("v1.0.1"), project.releases) == (project.rev("main"), [])


@pytest.mark.parametrize("step", [{"run": "false"}, {"check": "CI"}])
def test_an_untested_commit_is_not_tagged(backhaul, repo, step):
    ready(repo, verify=[step])
    backhaul(repo, "release", "lib", "--local", code=1)
    backhaul(repo, "release", "lib", "--local", "--no-steps", "--dry-run")
    assert not repo.find("v1.0.1")


def test_a_check_on_the_pull_request_counts_only_for_the_same_files(backhaul, project):
    line(project, verify=[{"check": "CI"}])
    backhaul.env["BACKHAUL_CHECK_GRACE"] = "0"
    stale = project.open_pull({"lib/version": "1.0.1\n"}, base="1.0.x")
    project.add_check(stale.head_sha, "CI")
    project.commit("1.0.x", {"lib/a": "moved\n"})
    project.land(stale)
    backhaul(project.clone(), "release", "lib", code=1)

    project.add_check(project.merged_pull({"lib/b": "b\n"}, base="1.0.x").head_sha, "CI")
    assert backhaul(project.clone(), "release", "lib").result["steps"][0]["status"] == "passed"


def test_a_local_release_from_tags_is_signed_if_git_is_set_to(backhaul, repo, tmp_path):
    key, signers = tmp_path / "key", tmp_path / "signers"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers.write_text("maintainer@example.com " + key.with_suffix(".pub").read_text())
    line(repo, {})
    repo.commit("1.0.x", {"lib/a": "fixed\n"}, "Fix it (#7)", author="reviewer")
    settings = {"tag.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key}
    for name, value in (settings | {"gpg.ssh.allowedSignersFile": signers}).items():
        repo.git("config", name, value)
    assert "release lib patch" in backhaul(repo, "release", "lib", "--local", code=2).error["hint"]

    out = backhaul(repo, "release", "lib", "patch", "--local", json=False).out

    assert "- Fix it (#7) by reviewer" in out
    repo.git("verify-tag", "v1.0.1")
    assert backhaul(repo, "release", "lib", "patch", "--local").result["status"] == "present"
    assert sorted(repo.refs("refs/tags/")) == ["v1.0.0", "v1.0.1", "v2.0.0"]


def test_a_skipped_check_is_no_proof(backhaul, project):
    ready(project, verify=[{"check": "CI"}])
    project.add_check("1.0.x", "CI", "skipped")

    assert "skipped" in backhaul(project.clone(), "release", "lib", code=1).result["error"]["message"]
    assert not project.find("v1.0.1")


def test_notes_keep_the_words_of_a_title(backhaul, repo):
    line(repo, {})
    repo.commit("1.0.x", {"lib/a": "fixed\n"}, "Fix #12 in the parser (#13)")

    notes = backhaul(repo, "release", "lib", "patch", "--local").result["release"]["notes"]
    assert "- Fix #12 in the parser (#13)" in notes


def test_a_new_line_does_not_count_on_from_the_tags_of_the_old_one(backhaul, repo):
    line(repo, {})
    repo.branch("2.1.x")
    words = ["--to", "2.1.x", "--local"]

    assert "not on the line 2.1" in backhaul(repo, "release", "lib", "patch", *words, code=1).error["message"]
    assert backhaul(repo, "release", "lib", "minor", *words).result["release"]["tag"] == "v2.1.0"


def test_a_tag_on_the_tip_is_not_taken_for_another_step(backhaul, repo):
    line(repo, {})

    def tag(part):
        return backhaul(repo, "release", "lib", part, "--to", "main", "--local").result["release"]["tag"]

    assert [tag(part) for part in ("patch", "minor", "minor")] == ["v2.0.1", "v2.1.0", "v2.1.0"]


def test_publishing_a_draft_makes_no_second_tag_after_the_branch_moved(backhaul, project):
    line(project, {})
    project.commit("1.0.x", {"lib/a": "fixed\n"})
    clone = project.clone()
    backhaul(clone, "release", "lib", "patch")
    project.commit("1.0.x", {"lib/later": "later\n"})

    hint = backhaul(clone, "release", "lib", "patch", "--publish", code=1).error["hint"]

    backhaul(clone, *hint.split("`")[1].split()[1:])
    assert [(each.tag_name, each.draft) for each in project.releases] == [("v1.0.1", False)]
    assert not project.find("v1.0.2")


def test_a_forgotten_bump_does_not_release_an_old_tag(backhaul, project):
    line(project)
    project.commit("1.0.x", {"lib/a": "fixed\n"})

    assert "bump lib patch" in backhaul(project.clone(), "release", "lib", "--publish", code=1).error["hint"]
    assert project.releases == []


def test_cutting_a_retired_line_again_retires_no_other(backhaul, repo):
    repo.set_policy({"support_window": 2, "branches": {"3.x": {}, "2.x": {}, "1.x": {"state": "retired"}}})
    repo.branch("1.x")

    assert [result["status"] for result in backhaul(repo, "cut", "1.x", "--local").results] == ["present"] * 2


def test_a_version_that_the_files_do_not_state_is_not_released(backhaul, repo):
    ready(repo)

    assert "bump lib 1.0.2" in backhaul(repo, "release", "lib", "1.0.2", "--local", code=1).error["hint"]


def test_a_stray_tag_in_the_clone_is_not_pushed(backhaul, project):
    ready(project)
    clone = project.clone()
    clone.git("tag", "v1.0.1", "origin/main")

    assert "git tag -d v1.0.1" in backhaul(clone, "release", "lib", code=1).error["hint"]
    assert not project.find("v1.0.1")


def test_a_shallow_clone_counts_on_from_the_branchs_own_tag(backhaul, project):
    line(project, {})
    issue = project.open_issue("It is broken")
    for number in range(3):
        project.commit("1.0.x", {"lib/a": f"{number}\n"}, f"Fix {number} (#{issue.number})")
    clone = project.clone("--depth=1")

    release = backhaul(clone, "release", "lib", "patch").result["release"]

    assert (release["tag"], release["previous_tag"]) == ("v1.0.1", "v1.0.0")
    assert all(f"Fix {number}" in release["notes"] for number in range(3))
