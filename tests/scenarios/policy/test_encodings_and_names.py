"""Policies as people save them, and names and locales as people have them."""

import pytest

from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"})}
POLICY = """\
schema: 1
branches:
  12.10:
    labels: [to-be-backported]
    env: {SDK: 12.10}
verify:
  - name: test
    run: |
      test "$SDK" = 12.10
      grep -q fixed a.txt
"""
ANCHORS = """\
schema: 1
branches:
  main: &line
    env: {SDK: 12.10}
  12.10:
    <<: *line
    labels: to-be-backported
verify: [{name: test, run: test "$SDK" = 12.10}]
"""
FLOW = """{schema: 1, branches: {12.10: {labels: [to-be-backported], env: {SDK: 12.10}}},
  verify: [{name: test, run: 'test "$SDK" = 12.10'}]}"""
POLICIES = {
    "plain": ("backhaul.yml", POLICY),
    "BOM": ("backhaul.yml", "\ufeff" + POLICY),
    "CRLF": ("backhaul.yml", POLICY.replace("\n", "\r\n")),
    "document markers": ("backhaul.yml", f"# Backports\n---\n{POLICY}...\n"),
    "anchors": ("backhaul.yml", ANCHORS),
    "flow style": ("backhaul.yml", FLOW),
    ".yaml": ("backhaul.yaml", POLICY),
}
NAMES = [
    "with space.txt",
    "café/naïve.txt",
    "latin-\udce9.txt",
    'quo"te\t.txt',
    "new\nline",
    "-dash",
    ":(top)*",
]


@pytest.mark.parametrize("form", POLICIES)
def test_a_policy_means_the_same_however_it_is_saved(project, backhaul, form):
    name, content = POLICIES[form]
    project.commit("main", {"a.txt": text(), f".github/{name}": content})
    project.branch("12.10")
    result = backhaul(
        project.clone(), "pick", project.merged_pull(FIX, labels=["to-be-backported"]).number
    ).result

    assert (result["target"], result["status"], result["steps"][0]["status"]) == ("12.10", "clean", "passed")


def test_a_key_at_the_wrong_level_is_refused_before_anything_happens(github, project, backhaul):
    start(project)
    project.set_policy("schema: 1\ndraft: true\n")
    error = backhaul(project.clone(), "pick", project.merged_pull(FIX).number, "--to", "rel", code=2).error

    assert "backhaul.yml:2" in error["message"]
    assert "pull_request" in error["message"] + error["hint"]
    assert not github.writes()


def test_odd_paths_are_picked_generated_and_formatted(project, backhaul):
    copy = "mkdir -p gen && cp ./*.txt gen/"
    tidy = 'for file in ./*.txt; do if grep -q fixed "$file"; then echo tidy >> "$file"; fi; done'
    steps = {
        "generate": [{"name": "copy", "run": copy, "outputs": "gen/**"}],
        "format": [{"name": "tidy", "run": tidy}],
    }
    start(project, {name: text(name=f"file {index}") for index, name in enumerate(NAMES)}, steps)
    fix = project.merged_pull({name: text({3: "fixed"}, f"file {index}") for index, name in enumerate(NAMES)})
    head = backhaul(project.clone("--depth=1"), "pick", fix.number, "--to", "rel").result["head"]

    assert set(NAMES) | {"gen/latin-\udce9.txt", "gen/with space.txt"} <= set(project.changed("rel", head))
    assert project.read(head, "latin-\udce9.txt").endswith("tidy\n")


def test_odd_paths_are_named_in_a_conflict(repo, backhaul):
    start(repo, dict.fromkeys(NAMES, "old\n"))
    repo.commit("rel", dict.fromkeys(NAMES, "ours\n"))
    fix = repo.commit("main", dict.fromkeys(NAMES, "theirs\n"))
    run = backhaul(repo, "pick", fix, "--to", "rel", "--local", code=1)

    run.out.encode()  # Raises unless the JSON is valid UTF-8.
    assert {conflict["path"] for conflict in run.result["conflicts"]} == {
        name.replace("\udce9", "\ufffd") for name in NAMES
    }


def test_a_message_that_is_not_utf_8_can_title_a_pull_request(project, backhaul):
    start(project)
    fix = project.commit("main", FIX, "Répare le café".encode("latin-1"), encoding="ISO-8859-1")
    backhaul(project.clone(), "pick", fix, "--to", "rel")

    assert project.open_pulls()[0].title == "[Backport rel] Répare le café"


def test_a_clone_in_an_odd_place(repo, backhaul, tmp_path):
    start(repo, policy={"verify": [{"name": "test", "run": "true"}]})
    fix, place = repo.commit("main", FIX), tmp_path / "my café: it's $HOME"
    repo.clone().path.rename(place)

    assert backhaul(place, "pick", fix, "--to", "rel", "--local").result["status"] == "clean"


@pytest.mark.parametrize("locale", ["C", "it_IT.UTF-8", "tr_TR.ISO-8859-9"])
def test_the_locale_changes_nothing(project, backhaul, locale):
    start(project)
    project.branch("old", "rel")
    project.commit("old", {"a.txt": None})
    fix = project.merged_pull(FIX, title="Répare I")
    env = {"LANG": locale, "LC_ALL": locale, "LANGUAGE": locale[:2]}
    run = backhaul(project.clone(), "pick", fix.number, "--to", "rel", "--to", "old", code=1, env=env)

    assert project.open_pulls()[0].title == "[Backport rel] Répare I"
    assert [result["conflicts"] for result in run.results] == [
        [],
        [{"path": "a.txt", "kind": "modify/delete"}],
    ]


def test_display_settings_in_git_change_nothing(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX, {"é.txt": "x\n"}, method="rebase")
    settings = """color.ui=always diff.noprefix=true diff.external=false log.showSignature=true
        format.pretty=oneline core.abbrev=5 core.autocrlf=true push.default=nothing push.followTags=true
        fetch.prune=true merge.conflictStyle=diff3 i18n.logOutputEncoding=UTF-16"""
    clone = project.clone(*(f"--config={setting}" for setting in settings.split()))
    clone.git("tag", "--annotate", "--message=Mine", "private", "origin/rel")
    result = backhaul(clone, "pick", fix.number, "--to", "rel").result

    assert project.changed("rel", result["head"]) == ["a.txt", "é.txt"]
    assert not project.refs("refs/tags/")
