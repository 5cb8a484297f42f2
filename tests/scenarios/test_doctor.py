"""`doctor` finds what would go wrong later, and gives each finding a remedy."""

import shutil

import pytest

from support.samples import start


@pytest.fixture
def doctor(github, project, backhaul):
    """Returns all that is not ok, as `status topic: message hint` lines."""

    def run(policy, *flags, **options):
        start(project, policy=policy)
        project.add_label("backport rel")
        checks = backhaul(project.clone("--depth=1", credentials=None), "doctor", *flags, **options).json[
            "checks"
        ]
        assert github.writes() == []
        faults = [check for check in checks if check["status"] != "ok"]
        assert all(check["hint"] for check in faults)
        return "\n".join("{status} {name}: {message} {hint}".format(**check) for check in faults)

    return run


def test_a_sound_repository_has_nothing_to_report(doctor):
    assert doctor({"branches": {"rel": {"paths": [{"match": "b.txt", "rule": "skip"}]}}}) == ""


def test_checks_the_policy_against_real_branches_labels_and_files(project, doctor):
    project.add_label("to-be-backported")
    project.add_label("backport 0.1")
    rel = {"labels": ["to-be-backportd"], "paths": [{"match": "doc/**", "rule": "skip"}]}
    found = doctor({"branches": {"rel": rel, "rell": {}, "old": {"state": "retired"}}}, code=1)

    assert "problem branch: origin has no branch 'rell' Did you mean 'rel'?" in found
    assert "Did you mean 'to-be-backported'?" in found
    assert "matches doc/**" in found and "'backport 0.1' asks for the branch 0.1" in found
    assert "'old'" not in found


def test_a_token_that_cannot_write(github, doctor):
    found = doctor({}, token=github.add_token("reviewer", write=False, workflows=False), code=1)

    assert all(topic in found for topic in ("problem push", "problem token", "warning workflows"))


def test_the_actions_token_is_warned_of(github, doctor):
    found = doctor({}, token=github.actions_token())

    assert "warning ci" in found and "warning workflows" in found


def test_a_bad_token(doctor):
    assert "problem token" in doctor({}, env={"GH_TOKEN": "no-longer-valid"}, code=1)


def test_repository_settings_that_contradict_the_policy(project, doctor):
    project.allow_auto_merge, project.rules = False, {"rel": ["required_signatures"]}
    found = doctor({"branches": {"rel": {}}, "pull_request": {"auto_merge": "squash"}}, code=1)

    assert "auto-merge" in found and "commit.gpgsign" in found


def test_a_missing_toolkit_and_gpu_need_no_network(github, doctor):
    policy = {"branches": {"main": {"ctk": "1.2"}}, "verify": [{"name": "test", "run": "true", "gpu": True}]}
    found = doctor(policy, "--local", env={"CUDA_VISIBLE_DEVICES": ""})

    assert "warning toolkit: main pins CUDA 1.2" in found and "warning gpu" in found
    assert github.requests == []


def test_rules_that_guard_nothing_are_found_with_no_branch_listed(doctor):
    rules = [{"match": "a.txt", "symbol": symbol} for symbol in (r"^(line) ", r"/^(line) /")]
    found = doctor({"api": rules, "generate": {"outputs": "generated"}}, "--local")

    assert found.count("finds no name") == 1 and "matches generated" in found


def test_a_toolkit_is_not_promised_without_an_installer(doctor, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    policy = {"branches": {"main": {"ctk": "1.2"}}, "verify": "true", "toolkits": {"install": True}}

    assert "needs micromamba" in doctor(policy, "--local", env={"PATH": tmp_path})


def test_says_that_it_did_not_check_an_edited_policy(repo, backhaul):
    start(repo)
    clone = repo.clone()
    (clone.path / ".github/backhaul.yml").write_text("schema: one\n")

    assert "--policy .github/backhaul.yml" in backhaul(clone, "doctor", "--local").out
