"""The last rung: a command from the policy settles what inference left."""

import pytest

from support.samples import start, text

TAKE_THE_SOURCE = 'cp "$BACKHAUL_SOURCE_FILE" "$BACKHAUL_PATH"'


@pytest.fixture
def pick(project, backhaul):
    def run(command, *flags, code=0, **policy):
        start(project, policy={"resolve": {"command": command}, **policy})
        project.commit("rel", {"a.txt": text({3: "the old way"})})
        project.merged_pull({"a.txt": text({3: "a rewrite"})}, labels=["backport rel"])
        return backhaul(project.clone("--depth=1"), "pick", 1, *flags, code=code).result

    return run


def test_gets_three_versions_and_both_commits_and_no_token(github, project, pick):
    pick("""{
        sed -n 3p "$BACKHAUL_BASE_FILE"; sed -n 3p "$BACKHAUL_TARGET_FILE"; sed -n 3p "$BACKHAUL_SOURCE_FILE"
        git rev-parse "$BACKHAUL_SOURCE_COMMIT^{commit}" "$BACKHAUL_TARGET_COMMIT^{commit}"
        echo "${GH_TOKEN:-no token}"; } >"$BACKHAUL_PATH"
    """)

    seen = project.read("backport-1-to-rel", "a.txt").splitlines()
    assert seen == ["line 3", "the old way", "a rewrite", project.rev("main"), project.rev("rel"), "no token"]


@pytest.mark.parametrize(("verify", "draft"), [([], True), (["true"], False)])
def test_its_result_is_for_review_and_a_draft_until_verified(project, pick, verify, draft):
    result = pick(TAKE_THE_SOURCE, verify=verify, pull_request={"auto_merge": "squash"})

    [backport] = project.open_pulls()
    assert (result["status"], result["resolutions"][0]["rule"]) == ("resolved", "resolver")
    assert (backport.draft, backport.labels, bool(backport.auto_merge)) == (
        draft,
        ["backport-needs-review"],
        False,
    )
    assert "the old way" in backport.body and "a rewrite" in backport.body


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("true", "markers"),
        ("exit 4", "exited with 4"),
        (f"{TAKE_THE_SOURCE}; echo x >b.txt", "b.txt"),
        ('cp "$BACKHAUL_TARGET_FILE" "$BACKHAUL_PATH"', "nothing of the commit"),
    ],
)
def test_a_poor_result_leaves_the_conflict(project, pick, command, why):
    result = pick(command, code=1)

    assert result["status"] == "conflict" and why in result["steps"][0]["detail"]
    assert project.open_pulls() == []


def test_its_result_must_pass_verify(project, pick):
    assert pick(TAKE_THE_SOURCE, verify=["false"], code=1)["status"] == "failed"
    assert project.open_pulls() == []


def test_no_steps_does_not_run_it(pick):
    assert pick(TAKE_THE_SOURCE, "--no-steps", code=1)["steps"] == []
