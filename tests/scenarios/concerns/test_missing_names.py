"""New lines that use what only the source has, and how a backport with a concern is published."""

import pytest

from support.samples import start

MAIN_C = "int main(void)\n{\n    begin();\n%s    end();\n}\n"
MAIN_PY = "import sys\n%s\n\ndef main():\n    begin()\n%s    end()\n"
MAIN_GO = 'package main\n\nimport (\n%s\t"os"\n)\n\nfunc main() {\n\tbegin()\n%s\tend()\n}\n'
AT_THE_CUT = {"main.c": MAIN_C % "", "main.py": MAIN_PY % ("", ""), "main.go": MAIN_GO % ("", "")}
MACRO = {"util.h": "#define CLAMP(x) (x)\n"}
USES_MACRO = {"main.c": MAIN_C % "    CLAMP(1);\n"}

# What the source gained, the fix that uses it, and the name.
MISSING = {
    "macro": (MACRO, USES_MACRO, "CLAMP"),
    "function": (
        {"lib/util.py": "def clamp(x):\n    return x\n"},
        {"main.py": MAIN_PY % ("", "    util.clamp(1)\n")},
        "clamp",
    ),
    "import": (
        {"main.py": "import os\n" + MAIN_PY % ("", "")},
        {"main.py": "import os\n" + MAIN_PY % ("", "    os.sync()\n")},
        "os",
    ),
    "go import": (
        {"main.go": MAIN_GO % ('\t"errors"\n', "")},
        {"main.go": MAIN_GO % ('\t"errors"\n', '\tpanic(errors.New("no"))\n')},
        "errors",
    ),
    "header": ({"include/extra.h": "\n"}, {"main.c": '#include "extra.h"\n' + MAIN_C % ""}, "extra.h"),
    "module": ({"app/limits.py": "\n"}, {"main.py": MAIN_PY % ("import app.limits\n", "")}, "app.limits"),
    "migration": (
        {"migrations/0002_add_size.py": "\n"},
        {"migrations/0003_index.py": 'dependencies = [("app", "0002_add_size")]\n'},
        "0002_add_size",
    ),
}


def pick(backhaul, repo, *arguments):
    return backhaul(repo, "pick", *arguments, "--to", "rel", "--local", "--dry-run").result


def needs(result):
    return [each["commit"] for each in result["prerequisites"]]


@pytest.mark.parametrize("case", MISSING)
def test_it_names_what_is_missing_and_the_change_that_brought_it(backhaul, repo, case):
    brought, uses, name = MISSING[case]
    start(repo, AT_THE_CUT)
    earlier = repo.commit("main", brought)
    repo.commit("main", {"b.txt": "unrelated\n"})
    fix = repo.commit("main", uses)

    result = pick(backhaul, repo, fix)

    [concern] = result["concerns"]
    assert (result["status"], concern["kind"], [concern["path"]]) == ("clean", "missing-name", list(uses))
    assert f"`{name}`" in concern["detail"]
    assert needs(result) == [earlier]

    taken = pick(backhaul, repo, fix, "--with-prerequisites")

    assert (taken["status"], taken["concerns"]) == ("clean", [])
    assert repo.changed("rel", taken["head"]) == sorted({*brought, *uses})


@pytest.mark.parametrize(
    ("on_target", "line"),
    [
        ({"other/place.h": MACRO["util.h"]}, "    CLAMP(1);\n"),
        ({}, '    puts("CLAMP"); /* CLAMP */\n'),
        ({}, "    int CLAMP = 1;\n"),
        ({}, "    strnlen(name, 1);\n"),
    ],
    ids=["the target has it elsewhere", "text", "its own", "from a library"],
)
def test_names_that_are_not_missing(backhaul, repo, on_target, line):
    start(repo, AT_THE_CUT)
    repo.commit("rel", on_target)
    repo.commit("main", {**MACRO, "size.c": "int size(void)\n{\n    return strnlen(name, 2);\n}\n"})

    assert pick(backhaul, repo, repo.commit("main", {"main.c": MAIN_C % line}))["concerns"] == []


STEPS = "    one();\n    two();\n    three();\n"
IN_C = "int other(int size)\n{\nout:\n    return size;\n}\n\nint f(%s)\n{\n" + STEPS + "%s" + STEPS + "%s}\n"
IN_PY = (
    "class A:\n    def __init__(self, size):\n        %s\n\n    def f(self%s):\n        one()\n        %s\n"
)
OTHERS = {
    "other.py": "class B:\n    def f(self):\n        self.shut = 1\n",
    "other.c": "static int clamp(void)\n{\n    return 1;\n}\n",
}
CLAMP = "int clamp(void)\n{\n    return 2;\n}\n"


@pytest.mark.parametrize(
    ("path", "name", "forms"),
    [
        ("a.c", "size", [("void", "", ""), ("int size", "", ""), ("int size", "    use(size);\n", "")]),
        ("a.c", "out", [("void", "", ""), ("void", "", "out:\n"), ("void", "    goto out;\n", "out:\n")]),
        ("a.py", "size", [("pass", "", "pass"), ("pass", ", size", "pass"), ("pass", ", size", "g(size)")]),
        ("a.py", "size", [("pass", "", "pass"), ("pass", ", size", "pass"), ("pass", ", size", 'f"{size}"')]),
        ("a.py", "shut", [("pass", "", "0"), ("self.shut = 0", "", "0"), ("self.shut = 0", "", "self.shut")]),
    ],
    ids=["parameter in C", "label", "parameter in Python", "in an f-string", "attribute"],
)
def test_a_name_that_the_target_has_only_in_another_function(backhaul, repo, path, name, forms):
    at_the_cut, brought, uses = ({path: (IN_C if path == "a.c" else IN_PY) % form} for form in forms)
    start(repo, {**OTHERS, **at_the_cut})
    earlier = repo.commit("main", brought)

    result = pick(backhaul, repo, repo.commit("main", uses))

    [concern] = result["concerns"]
    assert concern["detail"].startswith(f"{path} now uses `{name}`")
    assert needs(result) == [earlier]


@pytest.mark.parametrize(
    ("on_target", "brought", "uses"),
    [
        (OTHERS, {"util.c": CLAMP}, {"main.c": MAIN_C % "    clamp();\n"}),
        (
            {"app/old.py": "def clamp():\n    pass\n"},
            {"app/util.py": "def clamp():\n    pass\n"},
            {"main.py": MAIN_PY % ("from app.util import (\n    clamp,\n)\n", "")},
        ),
    ],
    ids=["static", "another module"],
)
def test_a_name_that_the_target_has_out_of_reach(backhaul, repo, on_target, brought, uses):
    start(repo, {**AT_THE_CUT, "app/util.py": "\n"})
    repo.commit("rel", on_target)
    earlier = repo.commit("main", brought)

    result = pick(backhaul, repo, repo.commit("main", uses))

    [concern] = result["concerns"]
    assert f"`clamp`, which main has in {next(iter(brought))}" in concern["detail"]
    assert needs(result) == [earlier]


@pytest.mark.parametrize(
    ("module", "used_on", "missing"),
    [
        ("app.client", ["main"], True),
        ("app.client", ["main", "rel"], False),
        ("app.client", [], False),
        ("typing", ["main"], False),
    ],
)
def test_a_name_from_a_generated_module_of_the_project(backhaul, repo, module, used_on, missing):
    line = f"from {module} import BadRequest\n"
    start(repo, {**AT_THE_CUT, "app/__init__.py": "\n"})
    for branch in used_on:
        repo.commit(branch, {f"{branch}_user.py": line})

    result = pick(backhaul, repo, repo.commit("main", {"main.py": MAIN_PY % (line, "    BadRequest()\n")}))

    assert ["`BadRequest`" in each["detail"] for each in result["concerns"]] == ([True] if missing else [])
    assert needs(result) == []


CALLS_CLAMP = {"main.c": MAIN_C % "    clamp();\n"}


@pytest.mark.parametrize(
    ("on_target", "removal", "said"),
    [
        (CALLS_CLAMP, {"util.c": None}, "`clamp` from util.c, but main.c still uses it"),
        (CALLS_CLAMP, {"util.c": CLAMP.replace("clamp", "limit")}, "`clamp` from util.c, but main.c still"),
        (CALLS_CLAMP, {"util.c": None, "moved.c": CLAMP + "\n" * 99}, None),
        ({**CALLS_CLAMP, "own.c": CLAMP}, {"util.c": None}, None),
        ({}, {"util.c": None}, None),
        (
            {"main.py": MAIN_PY % ("", "    sys.exit()\n")},
            {"main.py": (MAIN_PY % ("", "")).replace("import sys\n", "")},
            "the import of `sys`, which main.py still uses",
        ),
        (
            {"main.go": MAIN_GO % ("", "\tos.Exit(1)\n")},
            {"main.go": (MAIN_GO % ("", "")).replace('\t"os"\n', "")},
            "the import of `os`, which main.go still uses",
        ),
    ],
    ids=["removed", "renamed", "moved", "its own", "unused", "import", "go import"],
)
def test_a_change_that_removes_what_the_target_uses(backhaul, repo, on_target, removal, said):
    start(repo, {**AT_THE_CUT, "util.c": CLAMP})
    repo.commit("rel", on_target)

    result = pick(backhaul, repo, repo.commit("main", removal))

    assert result["status"] == "clean"
    assert [said in each["detail"] for each in result["concerns"]] == ([True] if said else [])


def test_prerequisites_bring_their_own(backhaul, repo):
    start(repo, {**AT_THE_CUT, "a.txt": "1\n"})
    limit = repo.commit("main", {"limit.h": "#define LIMIT 9\n"})
    edit = repo.commit("main", {"a.txt": "2\n"})
    macro = repo.commit("main", {"util.h": "#define CLAMP(x) (x % LIMIT)\n", "a.txt": "3\n"})
    fix = repo.commit("main", USES_MACRO)

    result = pick(backhaul, repo, fix, "--with-prerequisites")

    assert [each["commits"] for each in result["sources"]] == [[limit], [edit], [macro], [fix]]
    assert (result["status"], result["concerns"]) == ("clean", [])


def test_the_prerequisite_wrote_the_name_and_did_not_merely_move_it(backhaul, repo):
    start(repo, AT_THE_CUT)
    wrote = repo.commit("main", MACRO)
    repo.commit("main", {"util.h": None, "macros.h": MACRO["util.h"]})

    assert needs(pick(backhaul, repo, repo.commit("main", USES_MACRO))) == [wrote]


@pytest.fixture
def fix(project):
    start(project, AT_THE_CUT, {"pull_request": {"auto_merge": "squash"}})
    project.merged_pull(MACRO)
    return project.merged_pull(USES_MACRO)


def assert_held_for_review(project, draft=True):
    [backport] = project.open_pulls("rel")
    assert (backport.draft, backport.auto_merge) == (draft, None)
    assert "backport-needs-review" in backport.labels
    assert backport.body.count("CLAMP") == 1


@pytest.mark.parametrize(
    "shape", [["--depth=1"], ["--depth=1", "--filter=blob:none"]], ids=["shallow", "no blobs"]
)
def test_a_concern_gets_a_draft_with_the_review_label_and_no_auto_merge(backhaul, project, fix, shape):
    result = backhaul(project.clone(*shape), "pick", fix.number, "--to", "rel").result

    assert (result["status"], [each["pr"] for each in result["prerequisites"]]) == ("clean", [1])
    assert_held_for_review(project)


def test_it_is_no_draft_once_a_verify_step_has_passed(backhaul, project, fix):
    project.set_policy({"pull_request": {"auto_merge": "squash"}, "verify": ["true"]})

    backhaul(project.clone(), "pick", fix.number, "--to", "rel")

    assert_held_for_review(project, draft=False)


def test_a_concern_survives_a_hand_off(backhaul, project, fix, tmp_path):
    backhaul(project.clone(), "pick", fix.number, "--to", "rel", "--hand-off", tmp_path / "work")

    backhaul(project.clone(), "publish", "--hand-off", tmp_path / "work")

    assert_held_for_review(project)
