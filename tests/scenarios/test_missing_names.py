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
