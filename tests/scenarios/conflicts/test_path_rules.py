"""What each path rule does to a pick."""

import pytest

from support import executable

BLOCK_A = "def a():\n    return first(1)\n"
BLOCK_B = "\n\ndef b():\n    return second(1)\n"


@pytest.fixture
def pick(backhaul, repo):
    """Picks a commit onto `rel`, whose policy has these keys."""

    def run(commit, code=0, **branch):
        repo.set_policy({"branches": {"rel": branch}})
        return backhaul(repo, "pick", commit, "--to", "rel", "--local", code=code).result

    return run


def start(repo, files):
    repo.commit("main", files)
    repo.branch("rel")


def rules(result):
    return [(each["path"], each["rule"]) for each in result["resolutions"]]


def test_skip_keeps_the_targets_content_and_the_first_match_wins(repo, pick):
    start(repo, {"core/a": "1\n", "core/b": "1\n"})
    repo.commit("rel", {"core/a": "own\n"})
    fix = repo.commit("main", {"core/a": "2\n", "core/b": "2\n", "core/new": "2\n"})

    result = pick(fix, paths=[{"match": "core/b", "rule": "existing"}, {"match": "core/**", "rule": "skip"}])

    assert result["status"] == "clean"
    assert repo.changed("rel", result["head"]) == ["core/b"]
    assert rules(result) == [("core/a", "skip"), ("core/new", "skip")]


def test_sync_gives_the_files_that_the_change_touches_the_sources_latest_content(repo, pick):
    start(repo, {"lib/a": "1\n", "lib/old": "1\n", "lib/untouched": "1\n"})
    repo.commit("rel", {"lib/a": "own\n"})
    fix = repo.commit("main", {"lib/a": "2\n", "lib/old": None})
    repo.commit("main", {"lib/a": "3\n", "lib/untouched": "3\n"})

    result = pick(fix, paths=[{"match": "lib/**", "rule": "sync"}])

    assert result["status"] == "clean"
    assert repo.paths(result["head"]) == ["lib/a", "lib/untouched"]
    assert [repo.read(result["head"], path) for path in ["lib/a", "lib/untouched"]] == ["3\n", "1\n"]
    assert rules(result) == [("lib/a", "sync"), ("lib/old", "sync")]
    # Only there does it undo an edit of the branch's own.
    assert [(each["kind"], each["path"]) for each in result["concerns"]] == [("dropped", "lib/a")]


def test_add_lines_brings_only_this_changes_entry(repo, pick):
    start(repo, {"NEWS": "Next\n\n- old\n"})
    repo.commit("rel", {"NEWS": "Next\n\n- old\n- own\n"})
    repo.commit("main", {"NEWS": "Next\n\n- old\n- feature\n"})
    fix = repo.commit("main", {"NEWS": "Next\n\n- old\n- feature\n- fix\n"})

    result = pick(fix, paths=[{"match": "NEWS", "rule": "add-lines"}])

    assert result["status"] == "clean"
    assert repo.read(result["head"], "NEWS") == "Next\n\n- old\n- own\n- fix\n"
    assert rules(result) == [("NEWS", "add-lines")]


def test_existing_drops_and_lists_what_the_target_lacks(repo, pick):
    start(repo, {"api.py": BLOCK_A})
    repo.commit("main", {"api.py": BLOCK_A + BLOCK_B, "later.py": "x = 1\n"})
    fix = repo.commit(
        "main", {"api.py": (BLOCK_A + BLOCK_B).replace("1", "2"), "later.py": "x = 2\n", "new.py": "y\n"}
    )

    result = pick(fix, paths=[{"match": "*.py", "rule": "existing"}])

    assert result["status"] == "clean"
    assert repo.changed("rel", result["head"]) == ["api.py"]
    assert repo.read(result["head"], "api.py") == BLOCK_A.replace("1", "2")
    dropped = {each["path"]: "".join(each["dropped"]) for each in result["resolutions"]}
    assert "second(2)" in dropped["api.py"]
    assert "+x = 2" in dropped["later.py"]
    assert "+y" in dropped["new.py"]


def test_existing_keeps_a_helper_whose_calls_it_cannot_remove(repo, pick):
    helper = "def decode(raw):\n    return raw.strip()\n\n\n"
    own = "def older():\n    return decode(own)\n\n\n"
    newer = "\n\nclass Reader:\n    size = 1\n%s    limit = 2\n"
    start(repo, {"api.py": own + helper + BLOCK_A})
    repo.commit("main", {"api.py": helper + BLOCK_A + newer % "    name = decode(raw)\n"})
    fix = repo.commit("main", {"api.py": BLOCK_A.replace("1", "2") + newer % ""})

    result = pick(fix, paths=[{"match": "*.py", "rule": "existing"}])

    assert repo.read(result["head"], "api.py") == own + helper + BLOCK_A.replace("1", "2")
    dropped = "".join(part for each in result["resolutions"] for part in each["dropped"])
    assert "-def decode(raw):" in dropped and "-    name = decode(raw)" in dropped
    assert result["concerns"] == []


def test_a_change_that_the_rules_leave_nothing_of_is_skipped(repo, pick):
    start(repo, {"api.py": BLOCK_A})
    fix = repo.commit("main", {"new.py": BLOCK_B})

    assert pick(fix, paths=[{"match": "*.py", "rule": "existing"}])["status"] == "skipped"


def test_existing_does_not_take_a_file_that_the_change_renames_for_a_new_one(repo, pick):
    start(repo, {"old.py": BLOCK_A * 5})
    repo.commit("main", {"old.py": BLOCK_A * 5 + BLOCK_B})
    fix = repo.commit("main", {"old.py": None, "new.py": BLOCK_A * 5 + BLOCK_B.replace("1", "2")})

    result = pick(fix, paths=[{"match": "*.py", "rule": "existing"}])

    assert repo.paths(result["head"]) == ["new.py"]
    assert repo.read(result["head"], "new.py") == BLOCK_A * 5


def test_existing_follows_a_rename(repo, pick):
    body = "".join(f"setting_{number} = 0\n" for number in range(20)) + BLOCK_A
    start(repo, {"old.py": body})
    repo.commit("main", {"old.py": None, "new.py": body + BLOCK_B})
    fix = repo.commit("main", {"new.py": (body + BLOCK_B).replace("(1)", "(2)")})

    result = pick(fix, paths=[{"match": "*.py", "rule": "existing"}])

    assert repo.paths(result["head"]) == ["old.py"]
    assert repo.read(result["head"], "old.py") == body.replace("(1)", "(2)")


def test_existing_still_stops_where_the_target_has_the_line_in_another_form(repo, pick):
    start(repo, {"api.py": BLOCK_A})
    repo.commit("rel", {"api.py": BLOCK_A.replace("1", "3")})
    fix = repo.commit("main", {"api.py": BLOCK_A.replace("1", "2")})

    result = pick(fix, code=1, paths=[{"match": "*.py", "rule": "existing"}])

    assert [each["path"] for each in result["conflicts"]] == ["api.py"]


def test_move_lands_edits_additions_and_removals_under_another_path(repo, pick):
    start(repo, {"old/a": "one\n\nown\n", "old/gone": "x\n"})
    repo.commit("main", {"old": None, "new/pkg/a": "one\n\nmain\n", "new/pkg/gone": "x\n"})
    fix = repo.commit(
        "main", {"new/pkg/a": "two\n\nmain\n", "new/pkg/gone": None, "new/pkg/run": executable("go\n")}
    )

    result = pick(fix, paths=[{"match": "new/pkg/**", "rule": "move", "to": "old"}])

    assert result["status"] == "clean"
    assert repo.paths(result["head"]) == ["old/a", "old/run"]
    assert repo.read(result["head"], "old/a") == "two\n\nown\n"
    assert repo.git("ls-tree", result["head"], "old/run").startswith("100755")


def test_move_keeps_the_edit_of_the_very_move_that_it_undoes(repo, pick):
    start(repo, {"old/a": "one\n\ntwo\n"})
    fix = repo.commit("main", {"old/a": None, "new/a": "one\n\nedited\n"})

    result = pick(fix, paths=[{"match": "new/**", "rule": "move", "to": "old"}])

    assert repo.paths(result["head"]) == ["old/a"]
    assert repo.read(result["head"], "old/a") == "one\n\nedited\n"


def test_move_stops_where_two_files_would_land_on_one(repo, pick):
    start(repo, {"new/a": "1\n", "old/a": "1\n"})
    fix = repo.commit("main", {"new/a": "2\n", "old/a": "3\n"})

    result = pick(fix, code=1, paths=[{"match": "new/**", "rule": "move", "to": "old"}])

    assert "old/a" in result["error"]["message"]


@pytest.mark.parametrize("stamp_before", ["12.9", "13.0"])
def test_kept_lines_have_the_targets_text_whether_or_not_git_would_conflict(repo, pick, stamp_before):
    start(repo, {"gen.h": "// version 12.9\nint a;\n"})
    repo.commit("main", {"gen.h": f"// version {stamp_before}\nint a;\n"})
    fix = repo.commit("main", {"gen.h": "// version 13.1\nlong a;\n"})

    result = pick(fix, keep_lines=[{"match": "*.h", "pattern": "^// version"}])

    assert result["status"] == "clean"
    assert repo.read(result["head"], "gen.h") == "// version 12.9\nlong a;\n"
    assert rules(result) == [("gen.h", "keep-lines")]
