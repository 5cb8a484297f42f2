"""Conflicts that inference settles, and those that it leaves to a person."""

import json

import pytest

from support import executable


def function(name):
    steps = "".join(f"    {name}_step_{number}(value)\n" for number in range(6))
    return f"def {name}(value):\n{steps}    return {name}_result(1)\n\n\n"


def diverge(repo, base, target, source):
    repo.commit("main", base)
    repo.branch("rel")
    repo.commit("rel", target)
    return repo.commit("main", source)


@pytest.fixture
def pick(backhaul, repo):
    def run(commit, *options, code=0):
        return backhaul(
            repo, "pick", commit, "--to", "rel", "--local", "--no-prerequisites", *options, code=code
        ).result

    return run


def rules(result):
    return [(each["path"], each["rule"]) for each in result["resolutions"]]


@pytest.mark.parametrize(
    ("rule", "base", "target", "source", "merged"),
    [
        ("neighbours", "a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 1\nb = 2\n", "a = 2\nb = 2\n"),
        ("words", "f(a, 1)\n", "f(b, 1)\n", "f(a, 2)\n", "f(b, 2)\n"),
        ("both-insert", "top\n\n", "top\n\nown\n", "top\n\nfix\n", "top\n\nown\nfix\n"),
        ("white-space", "{\n  f(1);\n}\n", "{\n\tf(1);\n}\n", "{\n  f(2);\n}\n", "{\n\tf(2);\n}\n"),
        ("realigned", "a\nb\n", "a\r\nb\r\n", "a\nnew\nb\n", "a\r\nnew\r\nb\r\n"),
    ],
)
def test_both_edits_are_kept_and_the_rule_is_named(repo, pick, rule, base, target, source, merged):
    result = pick(diverge(repo, {"k.cu": base}, {"k.cu": target}, {"k.cu": source}))

    assert result["status"] == "resolved"
    assert repo.read(result["head"], "k.cu") == merged
    assert rules(result) == [("k.cu", rule)]


@pytest.mark.parametrize(
    ("attribute", "status"), [("merge=binary", "resolved"), ("binary", "conflict"), ("-merge", "conflict")]
)
def test_text_that_git_was_told_not_to_look_at(repo, pick, attribute, status):
    base = {".gitattributes": f"table {attribute}\n", "table": "a 1\n\nb 1\n"}
    fix = diverge(repo, base, {"table": "a 2\n\nb 1\n"}, {"table": "a 1\n\nb 2\n"})

    assert pick(fix, code=None)["status"] == status


def test_a_configuration_file_is_merged_by_key(repo, pick):
    def package(**dependencies):
        return {"package.json": json.dumps({"dependencies": dependencies}, indent=2) + "\n"}

    fix = diverge(repo, package(ant="1.0"), package(ant="1.0", own="2.0"), package(ant="1.0", new="3.0"))

    result = pick(fix)

    assert result["status"] == "resolved"
    assert (
        repo.read(result["head"], "package.json") == package(ant="1.0", own="2.0", new="3.0")["package.json"]
    )
    assert rules(result) == [("package.json", "by-key")]


@pytest.mark.parametrize(("moved_on", "status"), [("main", "resolved"), ("rel", "conflict")])
def test_a_dependency_is_raised_unless_the_target_lowered_it(repo, pick, moved_on, status):
    first, second = ("1.1", "1.2") if moved_on == "main" else ("1.2", "1.1")
    repo.commit("main", {"requirements.txt": f"lib=={first}\n"})
    repo.branch("rel")
    repo.commit(moved_on, {"requirements.txt": f"lib=={second}\n"})

    result = pick(repo.commit("main", {"requirements.txt": "lib==1.3\n"}), code=None)

    assert result["status"] == status
    if status == "resolved":
        assert repo.read(result["head"], "requirements.txt") == "lib==1.3\n"


@pytest.mark.parametrize(
    ("path", "base", "target", "source", "reason"),
    [
        (
            "a.rs",
            "fn a();\nfn b();\n",
            "fn b();\n",
            "#[test]\nfn a();\nfn b();\n",
            "would end up above other code",
        ),
        ("a.h", "A = 1,\n", "A = 1,\nT = 2,\n", "A = 1,\nS = 2,\n", "each give the number `2`"),
        (
            "a.c",
            "n = s;\nget(n);\n",
            "n = s + 1;\nget(n);\n",
            "n = s;\nget(n + 1);\n",
            "its own version of this fix",
        ),
        ("a.yml", "a: &x 1\nb: 2\n", "a: 1\nb: 2\n", "a: &x 1\nb: *x\n", "would not be valid YAML"),
    ],
)
def test_a_doubtful_merge_stays_a_conflict_and_says_why(repo, pick, path, base, target, source, reason):
    result = pick(diverge(repo, {path: base}, {path: target}, {path: source}), code=1)

    assert result["status"] == "conflict"
    [doubt] = result["doubts"]
    assert reason in doubt["reason"]


def test_a_change_of_mode_survives(repo, pick):
    result = pick(diverge(repo, {"run": "f a 1\n"}, {"run": "f b 1\n"}, {"run": executable("f a 2\n")}))

    assert repo.git("ls-tree", result["head"], "run").startswith("100755")


@pytest.mark.parametrize("switch", ["flag", "policy"])
def test_it_can_be_switched_off(repo, pick, switch):
    fix = diverge(repo, {"a": "f(a, 1)\n"}, {"a": "f(b, 1)\n"}, {"a": "f(a, 2)\n"})
    repo.set_policy({"resolve": {"infer": switch != "policy"}})

    result = pick(fix, *(["--no-infer"] if switch == "flag" else []), code=1)

    assert (result["status"], result["resolutions"]) == ("conflict", [])


def test_only_the_files_that_it_cannot_settle_remain(repo, pick):
    fix = diverge(
        repo,
        {"easy": "f(a, 1)\n", "hard": "n = 1\n", "binary": b"\0 a 1\n"},
        {"easy": "f(b, 1)\n", "hard": "n = 2\n", "binary": b"\0 b 1\n"},
        {"easy": "f(a, 2)\n", "hard": "n = 3\n", "binary": b"\0 a 2\n"},
    )

    assert [each["path"] for each in pick(fix, code=1)["conflicts"]] == ["binary", "hard"]


@pytest.mark.parametrize(("on_target", "status"), [(True, "resolved"), (False, "conflict")])
def test_a_name_from_another_file_must_be_on_the_target(repo, pick, on_target, status):
    helper = {"util/math.h": "int clamp(int);\n"}
    diverge(
        repo,
        {"a.c": "a = 1;\nb = 1;\n"},
        {"a.c": "a = 2;\nb = 1;\n", **(helper if on_target else {})},
        helper,
    )
    fix = repo.commit("main", {"a.c": "a = 1;\nb = clamp(1);\n"})

    result = pick(fix, code=None)

    assert result["status"] == status
    assert ["`clamp`" in doubt["reason"] for doubt in result["doubts"]] == ([] if on_target else [True])


def test_a_second_copy_of_the_changed_lines_on_the_target_stops_it(repo, pick):
    pins = "library-one 1.0\nlibrary-two 1.0\n"
    fix = diverge(
        repo,
        {"pins": pins},
        {"pins": pins.replace("one 1.0", "one 1.1"), "client/pins": pins},
        {"pins": pins.replace("two 1.0", "two 2.0")},
    )

    assert pick(fix, code=1)["status"] == "conflict"


def split_and_fix(repo):
    whole = "".join(map(function, ["load", "parse", "check", "save"]))
    repo.commit("main", {"all.py": whole})
    repo.branch("rel")
    repo.commit(
        "main", {"all.py": whole.replace(function("parse"), ""), "parts/parser.py": function("parse")}
    )
    fix = repo.commit("main", {"parts/parser.py": function("parse").replace("(1)", "(2)")})
    return fix, whole.replace("parse_result(1)", "parse_result(2)")


def test_an_edit_to_a_file_that_was_split_off_lands_where_it_came_from(repo, pick):
    fix, expected = split_and_fix(repo)

    result = pick(fix)

    assert repo.paths(result["head"]) == ["all.py"]
    assert repo.read(result["head"], "all.py") == expected
    assert rules(result) == [("all.py", "moved-file")]


def test_an_edit_does_not_move_to_a_file_that_may_not_be_merged(repo, pick):
    fix, _ = split_and_fix(repo)
    repo.commit("rel", {".gitattributes": "all.py merge=ours\n"})

    assert pick(fix, code=1)["status"] == "conflict"


def test_an_edit_does_not_move_to_a_file_with_kept_lines(repo, pick):
    fix, _ = split_and_fix(repo)
    repo.set_policy({"branches": {"rel": {"keep_lines": [{"match": "all.py", "pattern": "result"}]}}})

    assert pick(fix, code=1)["status"] == "conflict"


def test_an_edit_to_a_block_that_went_to_an_existing_file_lands_where_it_came_from(repo, pick):
    repo.commit("main", {"a.py": function("load") + function("parse"), "b.py": function("save")})
    repo.branch("rel")
    repo.commit("main", {"a.py": function("load"), "b.py": function("save") + function("parse")})
    fix = repo.commit("main", {"b.py": function("save") + function("parse").replace("(1)", "(2)")})

    result = pick(fix)

    assert repo.changed("rel", result["head"]) == ["a.py"]
    assert repo.read(result["head"], "a.py") == function("load") + function("parse").replace("(1)", "(2)")


def test_a_copy_is_not_taken_for_a_move(repo, pick):
    repo.commit("main", {"a.py": function("parse")})
    repo.branch("rel")
    repo.commit("main", {"a.py": function("parse") + function("load"), "copy.py": function("parse")})
    fix = repo.commit("main", {"copy.py": function("parse").replace("(1)", "(2)")})

    assert pick(fix, code=1)["conflicts"] == [{"path": "copy.py", "kind": "modify/delete"}]


def test_an_edit_to_a_block_that_moved_within_its_file_does_not_go_to_a_copy(repo, pick):
    parse, rest = function("parse"), function("load") + function("save")
    fix = diverge(
        repo,
        {"a.py": parse + rest, "other": "x\n"},
        {"a.py": rest + parse, "copy.py": parse, "other": "y\n"},
        {"a.py": parse.replace("(1)", "(2)") + rest, "other": "z\n"},
    )

    assert [each["path"] for each in pick(fix, code=1)["conflicts"]] == ["a.py", "other"]


@pytest.mark.parametrize("added", ["added\n", "", b"\0binary"])
def test_a_new_file_follows_its_moved_folder(repo, pick, added):
    repo.commit("main", {"old/a.py": function("load")})
    repo.branch("rel")
    repo.commit("main", {"old": None, "new/a.py": function("load")})
    fix = repo.commit("main", {"new/a.py": function("load").replace("(1)", "(2)"), "new/b.py": added})

    result = pick(fix)

    assert repo.changed("rel", result["head"]) == ["old/a.py", "old/b.py"]
    assert (rules(result), result["concerns"]) == ([("old/b.py", "moved-folder")], [])


@pytest.mark.parametrize("released_on", ["rel", "main"])
def test_a_new_fragment_does_not_follow_its_folder_into_a_release(repo, pick, released_on):
    released = {"changelog/unreleased": None, "changelog/1.1.0/a": function("load")}
    new = {"changelog/unreleased/b": "a fix\n"}
    sides = (released, new) if released_on == "rel" else (new, released)

    result = pick(diverge(repo, {"changelog/unreleased/a": function("load")}, *sides), code=1)

    assert (result["status"], result["resolutions"]) == ("conflict", [])
    assert "different releases" in result["doubts"][0]["reason"]


@pytest.mark.parametrize("removal", [None, "top\nend\n"], ids=["file", "block"])
@pytest.mark.parametrize(("edited_on", "status"), [("main", "resolved"), ("rel", "conflict")])
def test_a_removal_takes_an_older_form_but_never_the_targets_own_work(repo, pick, removal, edited_on, status):
    repo.commit("main", {"a": "top\nretry(1)\nend\n", "other": "x\n"})
    repo.branch("rel")
    repo.commit(edited_on, {"a": "top\nretry(2)\nend\n"})

    assert pick(repo.commit("main", {"a": removal}), code=None)["status"] == status


@pytest.mark.parametrize("shape", ["--depth=1", "--filter=blob:none"])
def test_it_works_in_a_shallow_or_partial_clone(backhaul, project, shape):
    fix, expected = split_and_fix(project)
    clone = project.clone(shape)

    result = backhaul(clone, "pick", fix, "--to", "rel").result

    assert project.read(result["branch"], "all.py") == expected


def test_the_pull_request_shows_each_conflict_beside_its_resolution(backhaul, project):
    fix = diverge(project, {"a": "f(a, 1)\n"}, {"a": "f(b, 1)\n"}, {"a": "f(a, 2)\n"})

    backhaul(project.clone(), "pick", fix, "--to", "rel")

    [pull] = project.open_pulls("rel")
    assert all(side in pull.body for side in ["f(a, 1)", "f(b, 1)", "f(a, 2)", "f(b, 2)"])
    assert pull.draft
    assert "backport-needs-review" in pull.labels
