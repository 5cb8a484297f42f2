"""Picks that git makes without a conflict, and that a person should still look at."""

import pytest

from support.samples import text

BODY = "    lock(dev);\n    prepare(dev);\n    copy(dev, size);\n    finish(dev);\n    unlock(dev);\n"
CHECKED = BODY.replace("    copy(", "    check(size);\n    copy(")
SWAPPED = BODY.replace(
    "    prepare(dev);\n    copy(dev, size);\n", "    copy(dev, size);\n    prepare(dev);\n"
)
LICENCE = "".join(
    f"# Line {number} of the licence that every file of the project has\n" for number in range(20)
)
NOTES = "- an entry\n- a second entry\n\n## 1.0.0\n\n- the first release\n"


@pytest.fixture
def pick(backhaul, repo):
    def run(*arguments, **keys):
        if keys:
            repo.set_policy(keys)
        return backhaul(repo, "pick", *arguments, "--to", "1.x", "--local", "--dry-run").result

    return run


def history(repo, at_the_cut, *, on_source=None, on_target=None):
    repo.commit("main", at_the_cut)
    repo.branch("1.x")
    for branch, files in (("main", on_source), ("1.x", on_target)):
        if files:
            repo.commit(branch, files)


def concerns(result):
    return [(each["kind"], each["path"]) for each in result["concerns"]]


def detail(result):
    [concern] = result["concerns"]
    return concern["detail"]


def in_c(name, body):
    return f"static int {name}(struct device *dev)\n{{\n{body}}}\n\n"


def in_python(name, body):
    return f"def {name}(\n    dev,\n) -> None:\n{body}\n\n"


def in_go(name, body):
    return f"func (d *Device) {name}() error {{\n{body}}}\n\n"


def in_yaml(name, body):
    return f"{name}:\n{body.replace('    ', '  - ')}\n"


@pytest.mark.parametrize("fixed", [CHECKED, SWAPPED], ids=["added", "reordered"])
@pytest.mark.parametrize(
    ("path", "block"), [("a.c", in_c), ("a.py", in_python), ("a.go", in_go), ("a.yml", in_yaml)]
)
def test_an_edit_that_lands_in_another_function(repo, pick, path, block, fixed):
    rewritten = block("dev_read", "    rewritten(dev);\n")
    history(repo, {path: block("dev_read", BODY)}, on_source={path: rewritten + block("dev_write", BODY)})

    result = pick(repo.commit("main", {path: rewritten + block("dev_write", fixed)}))

    assert (result["status"], concerns(result)) == ("clean", [("wrong-function", path)])
    assert "dev_write` on main, but here that edit landed in `" in detail(result)


def test_a_function_that_was_only_renamed_is_the_same_function(repo, pick):
    history(repo, {"a.c": in_c("dev_read", BODY)}, on_source={"a.c": in_c("device_read", BODY)})

    assert concerns(pick(repo.commit("main", {"a.c": in_c("device_read", CHECKED)}))) == []


def test_a_list_that_only_moved_to_another_table_is_the_same_list(repo, pick):
    extras, tests = '[extras]\nall = ["a"]\n\n', 'test = [\n    "one",\n    "two",\n%s]\n'
    history(repo, {"a.toml": extras + tests % ""}, on_source={"a.toml": extras + "[groups]\n" + tests % ""})

    result = pick(repo.commit("main", {"a.toml": extras + "[groups]\n" + tests % '    "three",\n'}))

    assert (result["status"], concerns(result)) == ("clean", [])


def test_an_edit_that_lands_in_a_file_with_only_the_same_licence(repo, pick):
    def code(name, limit):
        return f"{LICENCE}LIMIT = {limit}\n\n\ndef {name}():\n    open_{name}()\n    close_{name}()\n"

    history(repo, {"ftp.py": code("ftp", 1)}, on_source={"ftp.py": None, "mail.py": code("mail", 1)})

    result = pick(repo.commit("main", {"mail.py": code("mail", 2)}))

    assert concerns(result) == [("wrong-file", "ftp.py")]


@pytest.mark.parametrize("renamed", [True, False])
def test_a_similar_file_is_the_same_only_if_a_commit_renamed_it(repo, pick, renamed):
    history(repo, {"eu/settings": text()}, on_source=None if renamed else {"eu/settings": None})
    repo.commit("main", {"eu/settings": None, "us/settings": text({20: "us"})})

    result = pick(repo.commit("main", {"us/settings": text({3: "fixed", 20: "us"})}))

    assert concerns(result) == ([] if renamed else [("wrong-file", "eu/settings")])


def test_lines_that_the_target_has_a_little_further_down(repo, pick):
    further = BODY.replace("    unlock(", "    check(size);\n    unlock(")
    history(repo, {"a.c": in_c("dev_read", BODY)}, on_target={"a.c": in_c("dev_read", further)})

    result = pick(repo.commit("main", {"a.c": in_c("dev_read", CHECKED)}))

    assert detail(result) == "a.c now has `check(size);` twice in `dev_read`, because 1.x had it already"


def test_a_function_that_the_target_has_in_another_form(repo, pick):
    old = in_c("dev_read", BODY)
    history(repo, {"a.c": old}, on_target={"a.c": old + in_c("reset", "    one_way(dev);\n")})

    result = pick(repo.commit("main", {"a.c": in_c("reset", "    another(dev);\n") + old}))

    assert detail(result) == "a.c now has `reset` twice, because 1.x had it already"


def test_the_same_line_in_another_function_is_no_duplicate(repo, pick):
    def both(read, write):
        return {"a.c": in_c("dev_read", read) + in_c("dev_write", write)}

    history(repo, both(BODY, BODY), on_target=both(BODY, CHECKED))

    assert concerns(pick(repo.commit("main", both(CHECKED, BODY)))) == []


@pytest.mark.parametrize(
    ("rule", "rest", "remains"),
    [
        ("skip", {"lib/b.py": "b = 1\n\n"}, "white space"),
        ("existing", {"NEWS.md": "- fixed\n"}, "comments and documentation"),
        ("skip", {"tests/test_a.py": "assert True\n"}, "tests"),
        ("skip", {"lib/b.py": "b = 2\n"}, None),
    ],
)
def test_a_path_rule_that_leaves_no_code(repo, pick, rule, rest, remains):
    history(repo, {"lib/b.py": "b = 1\n"}, on_source={"core/a.py": "a = 1\n"})
    fix = repo.commit("main", {"core/a.py": "a = 2\n", **rest})

    result = pick(fix, branches={"1.x": {"paths": [{"match": "core/**", "rule": rule}]}})

    said = f"the path rule `{rule}` left out the change to core/a.py, and what remains changes only {remains}"
    assert [each["detail"] for each in result["concerns"]] == ([said] if remains else [])


def test_a_path_rule_that_leaves_only_an_unused_helper(repo, pick):
    old, newer = "def old():\n    return 1\n", "\n\ndef newer():\n    return size(1)\n"
    history(repo, {"a.py": old}, on_source={"a.py": old + newer})
    fix = repo.commit(
        "main", {"a.py": "def helper():\n    return 2\n\n\n" + old + newer.replace("1", "helper()")}
    )

    result = pick(fix, branches={"1.x": {"paths": [{"match": "*.py", "rule": "existing"}]}})

    assert concerns(result) == [("dropped", "a.py")]
    assert "that use `helper`" in detail(result)


@pytest.mark.parametrize(
    ("driver", "rest", "status", "dropped"),
    [
        ("true", {}, "skipped", True),
        ("true", {"b.txt": "new\n"}, "clean", True),
        ("git merge-file %A %O %B", {}, "clean", False),
    ],
)
def test_a_merge_driver_that_keeps_the_targets_file(repo, pick, driver, rest, status, dropped):
    history(
        repo,
        {".gitattributes": "a.txt merge=ours\n", "a.txt": text()},
        on_target={"a.txt": text({20: "own"})},
    )
    repo.git("config", "merge.ours.driver", driver)

    result = pick(repo.commit("main", {"a.txt": text({3: "fixed"}), **rest}))

    assert (result["status"], concerns(result)) == (status, [("dropped", "a.txt")] if dropped else [])


@pytest.mark.parametrize(("edited", "doubled"), [(3, True), (20, False)])
def test_a_union_merge_that_keeps_two_forms_of_a_line(repo, pick, edited, doubled):
    own = text({edited: "own"})
    history(repo, {".gitattributes": "a.txt merge=union\n", "a.txt": text()}, on_target={"a.txt": own})

    result = pick(repo.commit("main", {"a.txt": text({3: "fixed"})}))

    assert concerns(result) == ([("duplicate", "a.txt")] if doubled else [])


def test_an_argument_that_is_now_given_twice(repo, pick):
    call = "run(\n%s    first=1,\n    second=2,\n%s)\n"
    history(repo, {"a.py": call % ("", "")}, on_target={"a.py": call % ("    limit=5,\n", "")})

    result = pick(repo.commit("main", {"a.py": call % ("", "    limit=9,\n")}))

    assert detail(result) == "a.py now has `limit` twice in one list, because 1.x had it already"


@pytest.mark.parametrize(("own", "clashes"), [("0002_own.py", True), ("0003_own.py", False)])
def test_a_migration_whose_number_the_target_has_used(repo, pick, own, clashes):
    history(repo, {"migrations/0001_start.py": "a = 1\n"}, on_target={f"migrations/{own}": "b = 2\n"})

    result = pick(repo.commit("main", {"migrations/0002_fix.py": "c = 3\n"}))

    assert concerns(result) == ([("duplicate", "migrations/0002_fix.py")] if clashes else [])


@pytest.mark.parametrize(("path", "strays"), [("version.h", True), ("tools.h", False)])
def test_a_version_under_the_projects_name(repo, pick, path, strays):
    history(repo, {path: '#define WIDGET_VERSION "1.4.0"\n'})

    result = pick(repo.commit("main", {path: '#define WIDGET_VERSION "2.0.0"\n'}))

    assert concerns(result) == ([("wrong-version", path)] if strays else [])


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(("version", "strays"), [("2.0.0.dev0", True), ("1.5.0", False)])
def test_a_version_that_leaves_the_branchs_line(repo, pick, declared, version, strays):
    name = "RELEASE" if declared else "__version__"
    history(repo, {"about.py": f'{name} = "1.4.0"\n'})
    fix = repo.commit("main", {"about.py": f'{name} = "{version}"\n'})
    component = {"files": [{"path": "about.py", "pattern": 'RELEASE = "{version}"'}]}

    result = pick(fix, components={"widget": component} if declared else {})

    assert concerns(result) == ([("wrong-version", "about.py")] if strays else [])


@pytest.mark.parametrize(
    ("on_source", "on_target", "tagged", "released"),
    [
        ("## Unreleased", "## 1.1.0", False, True),
        ("## [Unreleased]", "## [Unreleased]\n\n## [1.1.0] - 2024-05-01", False, True),
        ("1.1.0 (unreleased)\n=====", "1.1.0 (2024-05-01)\n=====", False, True),
        ("## 1.1.0", "## 1.1.0", True, True),
        ("## 1.1.0", "## 1.1.0", False, False),
        ("## Unreleased", "## 1.1.1 (unreleased)", False, False),
    ],
)
def test_an_entry_that_lands_under_a_released_version(repo, pick, on_source, on_target, tagged, released):
    history(
        repo,
        {"CHANGELOG.md": f"{on_source}\n\n{NOTES}"},
        on_target={"CHANGELOG.md": f"{on_target}\n\n{NOTES}"},
    )
    if tagged:
        repo.git("tag", "v1.1.0", "1.x")
    notes = NOTES.replace("second entry\n", "second entry\n- the fix\n")

    result = pick(repo.commit("main", {"CHANGELOG.md": f"{on_source}\n\n{notes}"}))

    assert concerns(result) == ([("released-section", "CHANGELOG.md")] if released else [])


def test_the_terminal_shows_a_concern_once(backhaul, repo):
    history(repo, {"VERSION": "1.4.0\n"})
    fix = repo.commit("main", {"VERSION": "2.0.0\n"})

    out = backhaul(repo, "pick", fix, "--to", "1.x", "--local", json=False).out

    assert out.count("the version in VERSION goes from 1.4.0 to 2.0.0, but 1.x releases 1.x") == 1


def test_names_in_a_concern_are_code_on_the_page(project, backhaul):
    read, write = in_c("dev_read", BODY), in_c("dev_write", BODY)
    rewritten = in_c("dev_read", "    return mapped(dev);\n")
    history(project, {"dev_io.c": read}, on_source={"dev_io.c": rewritten + write})
    fix = project.merged_pull({"dev_io.c": rewritten + in_c("dev_write", CHECKED)})

    backhaul(project.clone(), "pick", fix.number, "--to", "1.x")

    for page in (project.open_pulls()[0].body, fix.comments[0].body):
        assert "edits `dev_write` on main, but here that edit landed in `dev_read`, in dev\\_io.c" in page
    body = project.open_pulls()[0].body
    assert "**in another place**" in body and "the same change" not in body
