"""Release notes, and the changelog that `bump` writes."""

import pytest


def start(repo, branches=("1.0.x",), **component):
    repo.commit("main", {"version": "1.0.0\n", "a": "a\n"}, "Start")
    repo.set_policy({"branches": {name: {} for name in branches}, "components": {"lib": component}})
    repo.git("tag", "v1.0.0", "main")
    repo.branch("1.0.x")


def notes(backhaul, clone, version, target, *words):
    """The headings and changes in the notes of a dry run."""
    run = backhaul(clone, "release", "lib", version, "--to", target, "--dry-run", *words)
    return [line for line in run.result["release"]["notes"].splitlines() if line.startswith(("#", "-"))]


@pytest.mark.parametrize("is_merged", [False, True])
def test_an_imported_commit_is_not_taken_for_the_pull_request_that_has_its_number(
    backhaul, project, is_merged
):
    start(project)
    old = project.commit("1.0.x", {"b": "b\n"}, "From the old server (#1)", author="earlier")
    pull = project.open_pull({"c": "c\n"}, title="Something else", author="maintainer")
    if is_merged:
        project.land(pull)

    assert notes(backhaul, project.clone(), "1.0.1", "1.0.x")[1:] == [
        f"- From the old server ({old[:9]}) by earlier"
    ]


@pytest.mark.parametrize("shape", [(), ("--depth=1",)])
def test_notes_start_at_the_first_release_of_the_previous_line(backhaul, project, shape):
    start(project)
    project.commit("main", {"b": "b\n"}, "In 1.1 from the start (#1)")
    project.branch("1.1.x")
    early = project.commit("main", {"c": "c\n"}, "Backported before 1.1.0 (#2)")
    project.commit("main", {"d": "d\n"}, "New in 1.2 (#3)")
    project.git("tag", "v1.1.0rc1", project.commit("1.1.x", {"version": "1.1.0rc1\n"}, "Candidate"))
    picked = project.commit("1.1.x", {"c": "c\n"}, f"Backported\n\n(cherry picked from commit {early})")
    project.git("tag", "v1.1.0", picked)
    project.git("tag", "v1.1.1", project.commit("1.1.x", {"e": "e\n"}, "A later fix"))
    project.branch("1.2.x")
    clone = project.clone(*shape)

    for target in ("main", "1.2.x"):
        assert notes(backhaul, clone, "1.2.0", target) == [
            "## Changes since v1.1.0",
            "- New in 1.2 (#3) by author",
        ]
    assert "- In 1.1 from the start (#1) by author" in notes(
        backhaul, clone, "1.2.0", "main", "--since", "v1.0.0"
    )
    error = backhaul(clone, "release", "lib", "1.2.0", "--to", "main", "--since", "1.0.0", code=2).error
    assert "no tag" in error["message"] and not project.find("v1.2.0")


def test_notes_are_grouped_by_label_or_prefix_and_keep_code_spans(backhaul, project):
    start(project, notes={"groups": {"New": "feat", "Bug fixes": ["Bug", "fix"]}})
    project.merged_pull({"b": "b\n"}, title="Free `a_b<T>` once, not *twice*", labels=["bug"])
    project.merged_pull({"c": "c\n"}, title="Tidy a ` up")
    project.merged_pull({"d": "d\n"}, title="feat(io)!: Read pipes")

    assert notes(backhaul, project.clone(), "minor", "main")[1:] == [
        "### New",
        "- feat(io)!: Read pipes (#3) by @author",
        "### Bug fixes",
        "- Free `a_b<T>` once, not \\*twice\\* (#1) by @author",
        "### Other changes",
        "- Tidy a \\` up (#2) by @author",
    ]


def test_titles_as_people_write_them_are_grouped_and_noise_is_left_out(backhaul, project):
    start(project, notes={"omit": ["automated", "build", "no-changelog"]})
    titles = [
        "BUG: Close it",
        "[perf] Go fast",
        "Fix a leak",
        'Revert "Revert "Fix the size (#90)""',
        "Fixtures",
    ]
    for title in [*titles, "[automated] Update the list", "build(deps): Bump x"]:
        project.merged_pull({title[:9].replace('"', ""): "x\n"}, title=title)
    project.merged_pull({"t": "t\n"}, title="fix: A typo", labels=["no-changelog"])

    assert notes(backhaul, project.clone(), "minor", "main")[1:] == [
        "### Fixes",
        "- BUG: Close it (#1) by @author",
        "- Fix a leak (#3) by @author",
        "- Fix the size (#4) by @author",
        "### Performance",
        "- \\[perf\\] Go fast (#2) by @author",
        "### Other changes",
        "- Fixtures (#5) by @author",
    ]


@pytest.mark.parametrize("was_released", [False, True])
def test_a_revert_of_a_part_of_a_squash_is_news_only_if_that_was_released(backhaul, project, was_released):
    start(project)
    for name in "bc":
        project.merged_pull({name: f"all about {name}\n"}, title=f"Add {name}")
    clone = project.clone()
    backhaul(clone, "pick", 1, 2, "--to", "1.0.x")
    project.land(project.open_pulls()[0])
    if was_released:
        project.git("tag", "v1.0.1", "1.0.x")
    backhaul(clone, "revert", 1, "--to", "1.0.x")
    project.land(project.open_pulls("1.0.x")[0])

    assert notes(backhaul, clone, "patch", "1.0.x")[1:] == [
        '- Revert "Add b" on 1.0.x (#4) by @maintainer' if was_released else "- Add c (#2) by @author"
    ]


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_an_embargoed_fix_keeps_its_title_and_author(backhaul, project, method):
    start(project)
    private = project.clone()
    private.branch("secret", "origin/main")
    private.commit("secret", {"a": "safe\n"}, "Stop the overflow", author="finder")
    backhaul(
        private, "publish", backhaul(private, "pick", "secret", "--to", "1.0.x", "--local").result["branch"]
    )
    project.land(project.open_pulls()[0], method)

    assert notes(backhaul, project.clone(), "patch", "1.0.x")[1:] == ["- Stop the overflow (#1) by finder"]


def test_the_merge_of_the_previous_release_is_no_change(backhaul, project):
    start(project)
    pull = project.open_pull({"news": "1.0.1\n"}, title="Release 1.0.1", base="1.0.x")
    project.git("tag", "v1.0.1", pull.head_sha)
    project.land(pull, "merge")
    project.merged_pull({"b": "b\n"}, title="Mend b", base="1.0.x")

    assert notes(backhaul, project.clone(), "patch", "1.0.x")[1:] == ["- Mend b (#2) by @author"]


def test_what_was_undone_within_the_release_is_left_out(backhaul, repo):
    start(repo)
    repo.commit("main", {"b": "b\n"}, "feat: Add b (#1)")
    repo.commit("main", {"a": "fast\n"}, "Go faster (#2)")
    repo.commit("main", {"c": "c\n"}, "fix: Keep c (#3)")
    repo.commit("main", {"b": None}, 'Revert "feat: Add b (#1)" (#4)')
    repo.commit("main", {"a": "a\n"}, "That was too fast (#5)")

    assert notes(backhaul, repo, "minor", "main", "--local")[1:] == [
        "### Fixes",
        "- fix: Keep c (#3) by author",
    ]


@pytest.mark.parametrize("method", ["squash", "merge", "rebase"])
def test_a_forward_port_is_titled_as_one_and_credits_the_original(backhaul, project, method):
    start(project, ("1.0.x", "1.1.x"))
    project.branch("1.1.x")
    hotfix = project.merged_pull({"a": "fixed\n"}, title="Stop the leak", base="1.0.x", author="reviewer")
    clone = project.clone()

    backhaul(clone, "pick", hotfix.number, "--to", "main", "--to", "1.1.x")

    ports = project.open_pulls()
    assert [pull.title for pull in ports] == [
        f"[Forward port {to}] Stop the leak" for to in ("main", "1.1.x")
    ]
    assert ports[0].body.startswith("Forward port of #1 to `main`.")
    for pull in ports:
        project.land(pull, method)
    for version, target in (("1.0.1", "1.0.x"), ("1.1.0", "1.1.x"), ("1.0.1rc1", "main")):
        assert notes(backhaul, clone, version, target)[1:] == ["- Stop the leak (#1) by @reviewer"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_bump_writes_the_changelog(backhaul, project, newline):
    start(project, files={"path": "version", "pattern": "{version}"}, notes={"file": "CHANGES.md"})
    old = "# Changes\n\n## Unreleased\n\n## [1.0.0] - 2024-01-01\n\n- First\n"
    project.commit("1.0.x", {"CHANGES.md": old.replace("\n", newline)}, "Start a changelog")
    fix = project.merged_pull({"a": "fixed\n"}, title="fix: Close it", author="reviewer")
    clone = project.clone()
    backhaul(clone, "pick", fix.number, "--to", "1.0.x")
    project.land(project.open_pulls()[0])

    backhaul(clone, "bump", "lib", "patch")

    project.land(project.open_pulls()[0])
    section = "## 1.0.1\n\n### Fixes\n\n- fix: Close it (#1) by @reviewer\n\n"
    expected = old.replace("## [1.0.0]", section + "## [1.0.0]")
    assert project.read("1.0.x", "CHANGES.md") == expected.replace("\n", newline)
    assert backhaul(clone, "bump", "lib", "1.0.1").result["status"] == "present"
    out = backhaul(clone, "release", "lib", json=False).out
    assert out.startswith("1.0.x: tagged v1.0.1 and drafted its release\n")
    assert "Bump" not in project.releases[0].body
