"""A description says what is in the pull request, whatever people have typed."""

import pytest

from support.samples import start, text


@pytest.mark.parametrize(
    "typed", ["<!-- backhaul:backport lines", "<!-- backhaul:details 0 -->", "<!-- backhaul:target x -->"]
)
def test_a_title_that_looks_like_a_marker_is_text(project, backhaul, typed):
    start(project, policy={"verify": ["true"]})
    project.merged_pull({"a.txt": text({3: "fixed"})}, title=f"Ignore {typed}")
    backhaul(project.clone(), "pick", 1, "--to", "rel")
    project.commit("rel", {"later.txt": "1"})

    backhaul(project.clone(), "pick", 1, "--to", "rel", "--refresh")

    [backport] = project.open_pulls()
    assert backport.body.count("### Tests") == backport.body.count("What was picked") == 1
    assert f"Ignore &lt;{typed[1:14]}" in backport.body
    assert project.show(backport.head).parents == [project.rev("rel")]


@pytest.mark.parametrize("has_markers", [False, True])
def test_a_conflict_draft_leaves_out_a_file_that_the_branch_never_had(project, backhaul, has_markers):
    start(project, policy={"pull_request": {"on_conflict": "draft"}})
    project.commit("main", {"feature.txt": text(name="feature")})
    if has_markers:
        project.commit("rel", {"a.txt": text({3: "the old way"})})
    project.merged_pull({"feature.txt": text({3: "fixed"}, "feature"), "a.txt": text({3: "fixed"})})

    backhaul(project.clone(), "pick", 1, "--to", "rel", "--no-infer", code=1)

    [draft] = project.open_pulls()
    assert draft.draft and project.changed("rel", draft.head) == ["a.txt"]
    assert "the branch has no such file" in draft.body and ("markers" in draft.body) == has_markers
