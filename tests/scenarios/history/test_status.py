"""`status`: what a branch has, has open and is owed."""

import pytest

from support.samples import start, text

LABEL = ["backport rel"]


def changes(backhaul, where, *flags, code=0):
    """The changes of `rel` by pull request."""
    [branch] = backhaul(where, "status", "rel", *flags, code=code).json["branches"]
    return {change["pr"]: change for change in branch["changes"]}


def states(backhaul, where, *flags, code=0):
    return {pr: change["state"] for pr, change in changes(backhaul, where, *flags, code=code).items()}


def local(backhaul, repo):
    return states(backhaul, repo, "--local", "--all")


@pytest.fixture
def parted(repo):
    files = {name: text(name=name) for name in ("x.c", "y.c", "z.c")}
    repo.commit("main", files | {"a.txt": text()}, "Start")
    repo.branch("rel")
    return repo


def test_finds_cited_identical_adapted_and_rolled_up_backports(backhaul, parted):
    cited = parted.commit("main", {"a.txt": text({3: "use(new_call);"})}, "One (#1)")
    parted.commit("main", {"b.txt": "b\n", "logo.png": b"\0\1"}, "Two (#2)")
    parted.commit("main", {"x.c": text({3: "x = 1"}, "x.c")}, "Three (#3)")
    parted.commit("main", {"y.c": text({3: "lock(mutex_of_y);", 9: "new_api(y);"}, "y.c")}, "Four (#4)")
    parted.commit("main", {"z.c": text({3: "z = 1"}, "z.c")}, "Five (#5)")
    parted.commit("main", {"c.txt": "never\n"}, "Six (#6)")
    parted.commit(
        "rel", {"a.txt": text({3: "use(old_call);"})}, f"Adapted\n\n(cherry picked from commit {cited})"
    )
    parted.commit("rel", {"b.txt": "b\n", "logo.png": b"\0\1"}, "Says nothing")
    rolled = {"x.c": text({3: "x = 1"}, "x.c"), "z.c": text({3: "z = 1"}, "z.c")}
    roll_up = parted.commit(
        "rel",
        rolled | {"y.c": text({3: "lock(mutex_of_y);", 9: "old_api(y);"}, "y.c")},
        "Backport #4 and more",
    )

    found = changes(backhaul, parted, "--local", "--all")

    assert [change["state"] for change in found.values()] == ["backported"] * 5 + ["not-requested"]
    assert found[1]["commit"] == cited
    assert "cherry-picked" in found[1]["evidence"]
    assert "same patch" in found[2]["evidence"]
    assert found[3]["backports"] == found[4]["backports"] == [roll_up]
    assert 6 not in states(backhaul, parted, "--local", "--check")


def test_a_mention_is_no_proof_and_neither_is_the_same_line_elsewhere(backhaul, parted):
    def functions(first, second):
        results = {"f": first, "g": second}.items()
        return "".join(f"{name}() {{\n  in_{name}();\n  return {n};\n}} // {name}\n" for name, n in results)

    parted.commit("main", {"f.c": functions(0, 0)}, "Add functions")
    parted.branch("rel")
    parted.commit("main", {"a.txt": text({3: "the real fix"})}, "Fix (#1)")
    parted.commit("main", {"f.c": functions(1, 0)}, "Fail in f (#2)")
    parted.commit("rel", {"a.txt": text({20: "something else"})}, "Backport #1 to rel")
    parted.commit("rel", {"f.c": functions(0, 1)}, "Fail in g")

    found = changes(backhaul, parted, "--local", "--all")

    assert {change["state"] for change in found.values()} == {"not-requested"}
    assert "mentions it" in found[1]["evidence"]


@pytest.mark.parametrize("message", ["Some of it", "Backport #1", "Fix\n\n(cherry picked from commit {})"])
def test_a_backport_that_leaves_something_out_is_partial(backhaul, parted, message):
    fix = parted.commit("main", {"a.txt": text({3: "first", 20: "second"}), "x.c": "x\n"}, "Fix (#1)")
    parted.commit("rel", {"a.txt": text({3: "first"}), "x.c": "x\n"}, message.format(fix))

    [change] = changes(backhaul, parted, "--local").values()
    assert change["state"] == "partial"
    assert change["evidence"].endswith("incomplete in a.txt")

    parted.commit("rel", {"a.txt": text({3: "first", 20: "second"})}, "The rest")
    assert local(backhaul, parted) == {1: "backported"}


def test_compares_after_path_rules_and_renames(backhaul, parted):
    rules = [{"match": "core", "rule": "skip"}, {"match": "new/**", "rule": "move", "to": "old"}]
    parted.set_policy({"branches": {"rel": {"paths": rules}}})
    parted.commit("main", {"x.c": None, "lib/w.c": text(name="x.c")}, "Rename (#1)")
    parted.commit("main", {"core/a": "a\n", "new/n.c": "n\n", "lib/w.c": text({5: "w"}, "x.c")}, "Fix (#2)")
    parted.commit("rel", {"old/n.c": "n\n", "x.c": text({5: "w"}, "x.c")}, "Says nothing")

    assert local(backhaul, parted) == {None: "not-requested", 1: "not-requested", 2: "backported"}


def test_a_backport_that_the_branch_reverted_is_owed_until_it_is_back(backhaul, parted):
    both = {"a.txt": text({3: "fixed"}), "x.c": text({3: "fixed"}, "x.c")}
    parted.commit("main", {"a.txt": both["a.txt"]}, "One (#1)")
    parted.commit("main", {"x.c": both["x.c"]}, "Two (#2)")
    roll_up = parted.commit("rel", both, "Backport #1 and #2")
    undo = {"a.txt": text(), "x.c": text(name="x.c")}
    revert = parted.commit("rel", undo, f'Revert "Backport #1 and #2"\n\nThis reverts commit {roll_up}.')

    found = changes(backhaul, parted, "--local", "--check", code=1)
    assert [(change["state"], change["reverted_on_branch"]) for change in found.values()] == [
        ("owed", revert)
    ] * 2

    parted.commit("rel", both, f"Revert the revert\n\nThis reverts commit {revert}.")
    assert local(backhaul, parted) == {1: "backported", 2: "backported"}

    parted.commit("rel", {"x.c": undo["x.c"]}, "That broke the build")
    assert local(backhaul, parted) == {1: "backported", 2: "owed"}


def test_the_sources_reverts_and_fixes_of_picked_changes_are_owed(backhaul, parted):
    one = parted.commit("main", {"a.txt": text({3: "risky"})}, "One (#1)")
    two = parted.commit("main", {"x.c": text({3: "buggy"}, "x.c")}, "Two (#2)")
    parted.commit("main", {"y.c": "y\n"}, "Three (#3)")
    for number in (1, 2):
        parted.merge("rel", backhaul(parted, "pick", number, "--to", "rel", "--local").result["head"])
    revert = parted.commit("main", {"a.txt": text()}, f'Revert "One" (#4)\n\nThis reverts commit {one}.')
    fix = parted.commit("main", {"z.c": "z\n"}, f'Mend it (#5)\n\nFixes: {two[:12]} ("Two")')
    parted.commit("main", {"y.c": "yy\n"}, "Mend a regression from #3 (#6)")

    found = changes(backhaul, parted, "--local", "--check", code=1)

    assert {pr: change["state"] for pr, change in found.items()} == {
        1: "backported",
        2: "backported",
        4: "owed",
        5: "owed",
    }
    assert (found[1]["reverted_on_source"], found[2]["fixed_on_source"]) == (revert, [fix])
    for number in (4, 5):
        parted.merge("rel", backhaul(parted, *found[number]["next"].split()[1:]).result["head"])
    backhaul(parted, "status", "rel", "--local", "--check")


def test_a_merge_is_one_change_even_after_the_branch_is_merged_back(backhaul, parted):
    parted.branch("topic")
    commits = [parted.commit("topic", {name: "new\n"}, f"Add {name}") for name in ("m.c", "n.c")]
    parted.merge("main", "topic", "Merge pull request #1 from example/topic")
    for commit, state in zip(commits, ("partial", "backported"), strict=True):
        parted.merge("rel", backhaul(parted, "pick", commit, "--to", "rel", "--local").result["head"])
        assert local(backhaul, parted) == {1: state}

    parted.commit("rel", {"hot.c": "fix\n"}, "Hot fix")
    parted.merge("main", "rel", "Merge rel")

    [branch] = backhaul(parted, "status", "rel", "--local").json["branches"]
    assert [(change["pr"], change["state"]) for change in branch["changes"]] == [(1, "backported")]
    assert branch["branch_only"] == []


def test_changes_of_indentation_are_told_apart(backhaul, parted):
    for branch in ("main", "rel"):
        parted.commit(branch, {"a.txt": text({3: "  line 3"})}, f"Indent on {branch} (#1)")
    parted.commit("main", {"a.txt": text({3: "  line 3", 9: "  line 9"})}, "Indent another (#2)")
    parted.commit("main", {"a.txt": text({3: "    line 3", 9: "  line 9"})}, "Indent further (#3)")

    assert local(backhaul, parted) == {1: "backported", 2: "not-requested", 3: "not-requested"}


def test_lists_fixes_of_the_branch_until_the_source_has_them(backhaul, parted):
    parted.commit("main", {"x.c": "x\n"}, "Unrelated")
    own = parted.commit("rel", {"a.txt": text({9: "only on the branch"})}, "Hot fix")

    def branch_only():
        return backhaul(parted, "status", "rel", "--local").json["branches"][0]["branch_only"]

    assert [(change["commit"], change["paths"]) for change in branch_only()] == [(own, ["a.txt"])]
    parted.commit("main", {"a.txt": text({9: "only on the branch"})}, "Forward port")
    assert branch_only() == []


def test_a_missing_blob_is_a_warning_and_a_missing_fork_an_error(backhaul, parted):
    for branch in ("main", "rel"):
        parted.commit(branch, {"a.txt": text({3: "fixed"})}, f"Fix on {branch} (#1)")
    clone = parted.clone("--bare", "--filter=blob:none")

    [branch] = backhaul(clone, "status", "rel", "--local").json["branches"]

    assert branch["changes"][0]["state"] == "backported"
    assert "a.txt" in branch["warnings"][0]
    shallow = parted.clone("--depth=1", "--no-single-branch")
    assert "unshallow" in backhaul(shallow, "status", "rel", "--local", code=3).error["hint"]


def test_the_gate_follows_labels_open_backports_and_exclusions(backhaul, project, github):
    start(project)
    pulls = [project.merged_pull({f"{name}.c": f"{name}\n"}, title=name, labels=LABEL) for name in "abcd"]
    rebased = project.merged_pull(
        {"e.c": "e\n"}, {"f.c": "f\n"}, method="rebase", labels=LABEL, milestone="1.1"
    )
    project.merged_pull({"g.c": "g\n"})
    waiting = project.open_pull({"h.c": "h\n"}, labels=LABEL)
    project.set_policy({"branches": {"rel": {"exclude": [{"change": 4, "reason": "too risky"}]}}})
    clone = project.clone("--depth=1", "--filter=blob:none")
    backhaul(clone, "pick", pulls[0].number)
    project.land(project.open_pulls("rel")[0])
    backhaul(clone, "pick", pulls[1].number)
    writes = len(github.writes())

    [branch] = backhaul(clone, "status", "--check", code=1).json["branches"]

    assert [(change["pr"], change["state"]) for change in branch["changes"]] == [
        (1, "backported"),
        (2, "open"),
        (3, "owed"),
        (4, "excluded"),
        (5, "owed"),
        (5, "owed"),
    ]
    assert "too risky" in branch["changes"][3]["evidence"]
    assert f"#{waiting.number}" in branch["warnings"][0]
    assert states(backhaul, clone, "--milestone", "1.1") == {rebased.number: "owed"}
    assert len(github.writes()) == writes

    backhaul(clone, *branch["changes"][-1]["next"].split()[1:])
    project.land(project.open_pulls("rel")[-1])
    backhaul(clone, "status", "--check", "--milestone", "1.1")
    backhaul(clone, "status", "--check", code=1)
    assert "'1.1'" in backhaul(clone, "status", "--milestone", "1.2", code=2).error["hint"]


def test_a_partial_backport_holds_a_release_back_unless_the_policy_shaped_it(backhaul, project):
    start(project, policy={"branches": {"rel": {"paths": [{"match": "b.txt", "rule": "sync"}]}}})
    shaped = project.merged_pull({"b.txt": "first\n", "c.txt": "fixed\n"}, labels=LABEL)
    project.commit("main", {"b.txt": "second\n"})
    clone = project.clone()
    backhaul(clone, "pick", shaped.number)
    project.land(project.open_pulls("rel")[0])
    project.commit("main", {"b.txt": "third\n"})
    backhaul(clone, "status", "--check")

    fix = project.merged_pull({"a.txt": text({3: "taken", 20: "forgotten"})}, labels=LABEL)
    project.commit("rel", {"a.txt": text({3: "taken"})}, f"Backport #{fix.number}")

    change = changes(backhaul, clone, "--check", code=1)[fix.number]
    assert change["state"] == "partial"
    assert "forgotten" in clone.git(*change["next"].split()[1:])


def test_a_labelled_change_with_nothing_to_land_holds_no_release_back(backhaul, project):
    start(project, policy={"branches": {"rel": {"paths": [{"match": "core", "rule": "skip"}]}}})
    project.merged_pull({"core/a": "a\n"}, labels=LABEL)
    project.merged_pull({"b.txt": "mistake\n"}, title="Oops", labels=LABEL)
    project.merged_pull({"b.txt": "b\n"}, title='Revert "Oops"', labels=LABEL)

    assert states(backhaul, project.clone(), "--check") == {1: "excluded", 2: "excluded", 3: "excluded"}


def test_tables_keep_titles_as_text(backhaul, project):
    start(project)
    project.merged_pull({"b.txt": "new\n"}, title="a | b \x1b[31m<img> @all", labels=LABEL)
    clone = project.clone()

    table = backhaul(clone, "status", "rel", json=False).out
    markdown = backhaul(clone, "status", "rel", "--markdown", json=False).out

    assert "next: backhaul pick 1 --to rel" in table
    assert table.splitlines()[-1].startswith("rel: not ready, 1 change is still to land")
    assert "\x1b" not in table + markdown
    assert "| **owed** | #1 a \\| b \\<img\\> @\u200ball |" in markdown


@pytest.mark.parametrize(
    "words", [[], ["main"], ["rell"], ["rel", "--milestone", "1"], ["rel", "--markdown"]]
)
def test_bad_requests(backhaul, parted, words):
    assert backhaul(parted, "status", "--local", *words, code=2).error["hint"]


def guarded(*fixed, ending="use_{}();"):
    """Two functions that start alike, with the same guard in those that are fixed."""
    guard = "  if (!buffer) return out_of_memory();\n"
    return {
        "f.c": "".join(
            f"{name}() {{\n  buffer = allocate();\n{guard * (name in fixed)}  {ending.format(name)}\n}}\n"
            for name in "fg"
        )
    }


def test_a_line_that_the_branch_has_in_another_place_is_not_the_fix(backhaul, project):
    start(project, guarded("f"))
    project.merged_pull(guarded("f", "g"), labels=LABEL)
    clone = project.clone()
    assert states(backhaul, clone, "--check", code=1) == {1: "owed"}

    project.commit("rel", guarded("f", "g"), "Says nothing")
    assert states(backhaul, clone, "--check") == {1: "backported"}


def test_a_fix_for_two_places_is_partial_with_one(backhaul, repo):
    start(repo, guarded())
    fix = repo.commit("main", guarded("f", "g"), "Guard both (#1)")
    repo.commit("rel", guarded("f"), f"Guard both\n\n(cherry picked from commit {fix})")

    assert states(backhaul, repo, "--local") == {1: "partial"}


def test_one_backport_does_not_count_for_two_changes_with_the_same_line(backhaul, repo):
    start(repo, guarded(ending="use();"))
    repo.commit("main", guarded("f", ending="use();"), "Guard f (#1)")
    repo.commit("main", guarded("f", "g", ending="use();"), "Guard g (#2)")
    repo.commit("rel", guarded("f", ending="use();"), "Says nothing")

    assert states(backhaul, repo, "--local") == {1: "backported"}


def test_a_rename_is_owed_while_the_file_has_its_old_name(backhaul, project):
    start(project)
    project.merged_pull({"a.txt": None, "z.txt": text()}, labels=LABEL)
    clone = project.clone()
    assert states(backhaul, clone, "--check", code=1) == {1: "owed"}

    project.commit("rel", {"a.txt": None, "z.txt": text()}, "Says nothing")
    assert states(backhaul, clone, "--check") == {1: "backported"}


def test_a_change_that_the_source_reverted_in_part_is_still_owed(backhaul, project):
    start(project)
    fix = project.merged_pull({"a.txt": text({3: "the fix that stays"}), "x.c": "risky\n"}, labels=LABEL)
    project.commit("main", {"x.c": None}, f"Revert a part\n\nThis reverts commit {fix.merge_commit}.")

    assert states(backhaul, project.clone(), "--check", code=1) == {1: "owed"}


def test_a_backport_of_which_the_branch_took_a_part_back_is_partial(backhaul, parted):
    both = {"a.txt": text({3: "first half"}), "x.c": text({3: "second half"}, "x.c")}
    fix = parted.commit("main", both, "Fix (#1)")
    parted.commit("rel", both, f"Fix\n\n(cherry picked from commit {fix})")
    parted.commit("rel", {"x.c": text(name="x.c")}, "That broke the build")

    [change] = changes(backhaul, parted, "--local").values()
    assert (change["state"], change["evidence"].split("; ")[-1]) == ("partial", "incomplete in x.c")


def test_a_shallow_clone_sees_past_the_last_merge_of_the_branch(backhaul, project):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"}, labels=LABEL)
    for step in range(34):
        project.commit("main", {"steps": f"{step}\n"})
    project.commit("rel", {"hot.c": "fix\n"})
    project.merge("main", "rel", "Merge rel")

    assert states(backhaul, project.clone("--depth=1"), "--check", code=1) == {1: "owed"}


def test_a_labelled_pull_request_into_another_branch_is_a_warning(backhaul, project):
    start(project)
    project.commit("main", {"c.txt": "later\n"})
    project.branch("feature")
    project.merged_pull({"b.txt": "fixed\n"}, base="feature", labels=LABEL)

    [branch] = backhaul(project.clone(), "status", "rel").json["branches"]
    assert branch["warnings"] == ["#1 went into feature and not main, so it is not looked for"]


def test_a_change_that_the_branch_has_always_had_is_not_owed(backhaul, project):
    start(project)
    project.commit("main", {"a.txt": text({3: "an experiment"}), "b.txt": "its other half\n"})
    fix = project.merged_pull({"a.txt": text()}, labels=LABEL)

    assert changes(backhaul, project.clone(), "--check")[fix.number]["state"] == "backported"


def test_an_open_backport_made_by_hand_is_found_by_its_title(backhaul, project):
    start(project)
    for name in ("b.txt", "c.txt"):
        project.merged_pull({name: "fixed\n"}, labels=LABEL)
    project.open_pull({"b.txt": "fixed\n"}, base="rel", title="Backport of the fix in #1")

    assert states(backhaul, project.clone()) == {1: "open", 2: "owed"}
