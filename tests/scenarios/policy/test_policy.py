"""The binary and the JSON Schema accept and reject the same policies."""

import json

import jsonschema
import pytest
import yaml

from support.backhaul import ROOT

SCHEMA = json.loads((ROOT / "policy/backhaul.schema.json").read_text())
SHIPPED = [
    *sorted((ROOT / "policy").glob("*.yml")),
    *sorted(ROOT.glob("examples/*/*/.github/backhaul.yml")),
    ROOT / "tools/demo/sample/.github/backhaul.yml",
    ROOT / "tests/unit/policy/every_key.yml",
]


def schema_accepts(text):
    # JSON's keys are text, as backhaul's are.
    return jsonschema.Draft202012Validator(SCHEMA).is_valid(json.loads(json.dumps(yaml.safe_load(text))))


def load(backhaul, repo, path, code):
    repo.commit("main", {"a.txt": "a\n"})
    repo.branch("rel")
    return backhaul(repo, "--policy", path, "pick", "main", "--to", "rel", "--local", "--no-steps", code=code)


def test_the_schema_is_one():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: str(path.relative_to(ROOT)))
def test_the_schema_accepts_every_policy_in_the_project(path):
    assert schema_accepts(path.read_text())


@pytest.mark.parametrize(
    ("keys", "valid"),
    [
        ("branches: {rel: }", True),
        ("branches: {rel: {ctk: 12.9, labels: one, generate: []}}", True),
        ("x-shared: &shared {state: active}\nbranches: {rel: {<<: *shared}}", True),
        ("verify: [make, {check: CI, timeout: 1h30m}, {run: make, timeout: 90}]", True),
        ("label_pattern: ''\npull_request: {auto_merge: off, copy_labels: ^area}", True),
        ("draft: true", False),
        ("branches: {rel: {state: closed}}", False),
        ("branches: {rel: {ctk: latest}}", False),
        ("branches: {rel: {env: {A-B: c}}}", False),
        ("branches: {rel: {paths: {match: a, rule: move}}}", False),
        ("branches: {rel: {paths: {match: a, rule: skip, to: b}}}", False),
        ("generate: {run: make}", False),
        ("verify: {run: make, check: CI}", False),
        ("verify: {run: make, comment: hello}", False),
        ("verify: {run: make, timeout: soon}", False),
        ("pull_request: {auto_merge: true}", False),
        ("support_window: 0", False),
    ],
)
def test_both_give_the_same_verdict(backhaul, repo, tmp_path, keys, valid):
    path = tmp_path / "policy.yml"
    path.write_text(f"schema: 1\n{keys}\n")
    assert schema_accepts(path.read_text()) == valid
    load(backhaul, repo, path, 0 if valid else 2)


def test_a_misplaced_key_is_refused_with_its_line_and_its_place(backhaul, repo, tmp_path):
    path = tmp_path / "policy.yml"
    path.write_text("schema: 1\nbranches:\n  rel:\n    draft: true\n")
    error = load(backhaul, repo, path, 2).error
    assert error == {
        "kind": "policy",
        "message": f"{path}:4: branches.rel: unknown key 'draft'",
        "hint": "'draft' belongs under `pull_request`.",
    }


@pytest.mark.parametrize(("branch", "guessed"), [("main", False), ("trunk", True)])
def test_a_policy_from_the_checked_out_branch_is_noted(backhaul, repo, branch, guessed):
    repo.commit(branch, {"a": "old\n"})
    repo.branch("rel", branch)
    fix = repo.commit(branch, {"a": "new\n"})
    clone = repo.clone(f"--branch={branch}")
    clone.git("checkout", "--quiet", "rel")
    clone.git("remote", "remove", "origin")

    assert ("--policy" in backhaul(clone, "pick", fix, "--to", "rel", "--local").err) == guessed


def test_a_policy_that_is_only_in_the_working_tree_is_noted(backhaul, repo):
    repo.commit("main", {"a": "old\n"})
    repo.branch("rel")
    fix, clone = repo.commit("main", {"a": "new\n"}), repo.clone()
    (clone.path / ".github").mkdir()
    (clone.path / ".github/backhaul.yml").write_text("schema: 1\nverify: ['false']\n")

    assert "is not on main yet" in backhaul(clone, "pick", fix, "--to", "rel", "--local").err
