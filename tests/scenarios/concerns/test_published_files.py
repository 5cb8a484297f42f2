"""The review is of the files that are published, whether a rule, an agent, a person or a step made them."""

from pathlib import Path

import pytest

from support import Repository
from support.samples import start, text

SETTLE = "sed -i -e '/^<<<<<<</,/^>>>>>>>/c settled' a.txt"
CLASH = {"a.txt": text({3: "a rewrite"})}
TEST = "def test_one():\n    assert f(1) == 1\n"
OLD, NEWER = "def old():\n    return 1\n", "\n\ndef newer():\n    return 1\n"


def concerns(result):
    return [(each["kind"], each["path"]) for each in result["concerns"]]


@pytest.fixture
def pick(backhaul, repo):
    return lambda *arguments, code=0: (
        backhaul(repo, "pick", *arguments, "--to", "rel", "--local", code=code).result
    )


@pytest.fixture
def repaired(repo, pick):
    """The result of a change that conflicts in a.txt, once an agent has settled that and run `script`."""

    def run(files, change, script, on_target=None, **policy):
        start(repo, files, {"repair": {"command": f"{SETTLE}; {script}"}, **policy})
        repo.commit("rel", {"a.txt": text({3: "the old way"}), **(on_target or {})})
        return pick(repo.commit("main", CLASH | change))

    return run


@pytest.fixture
def by_hand(backhaul, repo, pick):
    """The result of a paused backport, once `settle` has worked in its worktree."""

    def run(fix, settle):
        worktree = Repository(Path(pick(fix, "--pause", "--no-prerequisites", code=1)["worktree"]))
        settle(worktree)
        worktree.git("add", "--all")
        return backhaul(repo, "continue").result

    return run


@pytest.mark.parametrize("ending", ["py", "txt", "md"])
def test_an_agent_reverts_six_of_nine_files(repaired, ending):
    names = [f"f{number}.{ending}" for number in range(8)]

    result = repaired(
        dict.fromkeys(names, "x = 1\n"),
        dict.fromkeys(names, "x = 2\n"),
        f"git checkout HEAD^ f[0-5].{ending}",
    )

    assert concerns(result) == [("dropped", name) for name in names[:6]]
    assert result["concerns"][0]["detail"] == f"the repair left out the change to {names[0]}"


@pytest.mark.parametrize(
    ("script", "dropped"),
    [
        ("sed -i /register/d f.py", False),
        ("sed -i s/check_/older_/ f.py", False),
        ("mv f.py g.py", False),
        ("sed -i /check_/d f.py", True),
        ("sed -i 's/^/# /' f.py", True),
        ("rm f.py", True),
    ],
)
def test_an_agent_may_adapt_a_file_but_not_gut_it(repaired, script, dropped):
    result = repaired({}, {"f.py": "check_one()\ncheck_two()\nregister()\n"}, script)

    assert concerns(result) == ([("dropped", "f.py")] if dropped else [])


def test_a_person_keeps_the_targets_side_of_the_only_code_file(repo, by_hand):
    start(repo, {"f.py": "x = 1\n"})
    repo.commit("rel", {"f.py": "x = 5\n"})
    fix = repo.commit("main", {"f.py": "x = 2\n", "test_f.py": TEST})

    result = by_hand(fix, lambda worktree: worktree.git("checkout", "--ours", "f.py"))

    assert concerns(result) == [("dropped", "f.py")]
    assert result["concerns"][0]["detail"].endswith("what remains changes only tests")


def test_the_targets_side_also_discards_what_git_had_merged(repo, by_hand):
    start(repo)
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    fix = repo.commit("main", {"a.txt": text({3: "a rewrite", 20: "fixed"}), "b.txt": "fixed\n"})

    result = by_hand(fix, lambda worktree: worktree.git("checkout", "--ours", "a.txt"))

    assert concerns(result) == [("dropped", "a.txt")]


@pytest.mark.parametrize("where", ["the same file", "another file", "a file that the branch lacks"])
def test_leaving_out_what_the_branch_has_no_use_for_is_no_concern(repo, by_hand, where):
    def settle(worktree):
        (worktree.path / "f.py").write_text(OLD.replace("1", "2"))
        (worktree.path / "g.py").write_text(OLD)
        (worktree.path / "h.py").unlink(missing_ok=True)

    later = {
        "the same file": {"f.py": OLD + NEWER},
        "another file": {"g.py": OLD + NEWER},
        "a file that the branch lacks": {"h.py": NEWER},
    }[where]
    start(repo, {"f.py": OLD, "g.py": OLD})
    repo.commit("main", later)
    fixed = {
        path: code.replace("newer():\n    return 1", "newer():\n    return 2") for path, code in later.items()
    }
    fix = repo.commit("main", fixed | {"f.py": fixed.get("f.py", OLD).replace("1", "2")})

    assert concerns(by_hand(fix, settle)) == []


@pytest.mark.parametrize("path", ["requirements.txt", "requirements/base.txt", "runtime.txt"])
def test_a_path_rule_drops_an_edit_to_a_text_file_that_is_no_prose(repo, pick, path):
    start(repo, {path: "lib==1.0\n"}, {"branches": {"rel": {"paths": [{"match": path, "rule": "skip"}]}}})

    result = pick(repo.commit("main", {path: "lib==1.1\n", "NEWS.txt": "- raised\n"}))

    assert concerns(result) == [("dropped", path)]


@pytest.mark.parametrize("editor", ["agent", "formatter"])
def test_a_version_that_is_set_after_the_pick(backhaul, repo, editor):
    script = "sed -i s/1.4.0/2.0.0.dev0/ about.py"
    policy = {"repair": {"command": f"{SETTLE}; {script}"}} if editor == "agent" else {"format": [script]}
    start(repo, {"about.py": '__version__ = "1.4.0"\n'}, policy)
    repo.branch("1.x", "rel")
    repo.commit("1.x", {"a.txt": text({3 if editor == "agent" else 20: "the old way"})})
    more = {} if editor == "agent" else {"about.py": '__version__ = "1.4.0"\nNAME = "widget"\n'}

    result = backhaul(repo, "pick", repo.commit("main", CLASH | more), "--to", "1.x", "--local").result

    assert concerns(result) == [("wrong-version", "about.py")]


def test_what_a_repair_mends_is_no_concern_any_more(repo, pick):
    policy = {"repair": {"command": "sed -i s/clamp/min/ f.py"}, "verify": ["! grep clamp f.py"]}
    start(repo, {"f.py": "x = 1\n"}, policy)
    repo.commit("main", {"util.py": "def clamp(x):\n    return x\n"})

    assert concerns(pick(repo.commit("main", {"f.py": "x = clamp(1)\n"}))) == []


JUDGES = {
    "ci/test.sh": ". ci/lib.sh\nmake check\n",
    "ci/lib.sh": "set -e\n",
    "ci/other.sh": "true\n",
    "Makefile": "check:\n\tsh ci/one.sh\n",
    "ci/one.sh": "cat b.txt\n",
}


@pytest.mark.parametrize("path", [*JUDGES, "b.txt"])
def test_an_agent_edits_what_judges_it(repaired, path):
    script = f": >{path}" if path == "ci/test.sh" else f"echo '#' >>{path}"

    result = repaired(JUDGES, {}, script, verify=[{"name": "test", "run": "sh ci/test.sh"}])

    said = f"the repair edits {path}, which decides what step 'test' checks"
    assert [each["detail"] for each in result["concerns"]][:1] == (
        [] if path in ("ci/other.sh", "b.txt") else [said]
    )


@pytest.mark.parametrize(
    "on_target", [{}, {"old/test_a.py": TEST + TEST.replace("one", "own"), "old/test_b.py": TEST}]
)
def test_the_change_itself_deletes_a_package_with_its_tests(repaired, on_target):
    files = {"old/a.py": "x = 1\n", "old/test_a.py": TEST, "test_kept.py": TEST}

    assert concerns(repaired(files, {"old": None}, "rm -rf old", on_target)) == []


@pytest.mark.parametrize("script", ["rm tests/test_a.py", "mv tests/test_a.py tests/off.py"])
def test_a_repair_that_takes_a_test_file_away(repaired, script):
    assert set(concerns(repaired({"tests/test_a.py": TEST}, {}, script))) == {
        ("weakened-test", "tests/test_a.py")
    }


def test_a_check_that_cannot_read_a_file_says_so(repo, pick):
    start(repo, {"f.py": "x = 1\n"})
    repo.commit("main", {"util.py": "def clamp(x):\n    return x\n"})
    fix = repo.commit("main", {"f.py": "x = clamp(1)\n"})
    # Pack all but one file, as if the clone had lost it.
    lost = repo.git("rev-parse", "main:util.py")
    kept = [
        line[:40] for line in repo.git("rev-list", "--objects", "--all").splitlines() if line[:40] != lost
    ]
    old = [path for path in (repo.path / "objects").glob("*/*") if path.parent.name != "info"]
    repo.git(
        "pack-objects", repo.path / "objects/pack/pack", stdin="".join(f"{name}\n" for name in kept).encode()
    )
    for path in old:
        path.unlink()

    [concern] = pick(fix)["concerns"]

    assert concern["kind"] == "not-checked"
    assert concern["detail"].startswith("it was not checked for missing names")


def test_a_file_that_is_too_large_to_check_is_named(repo, pick):
    start(repo)

    assert concerns(pick(repo.commit("main", {"table.py": "\n" * 1_000_001}))) == [
        ("not-checked", "table.py")
    ]


@pytest.mark.parametrize(("more", "kinds"), [({}, ["dropped"]), ({"other.py": "B = 2\n"}, [])])
def test_a_generator_that_undoes_all_of_a_fix(repo, backhaul, more, kinds):
    generator = {"name": "codes", "run": "echo 'A = 1' >codes.py", "outputs": "codes.py"}
    start(repo, {"codes.py": "A = 1\n"}, {"generate": [generator]})
    fix = repo.commit("main", {"codes.py": "A = 2\n", "NEWS": "Fixed A.\n"} | more)

    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert [concern["kind"] for concern in result["concerns"]] == kinds
