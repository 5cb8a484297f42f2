"""Where `init` cannot write a step it says so, and so does each backport that is untested for that reason."""

import json

import pytest

from support.initialised import Initialised


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"a.txt": ""}, "no build or tests were recognised"),
        ({"build.gradle": ""}, "no way to test build.gradle was recognised"),
        (
            {"package.json": json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})},
            "no way to test package.json was recognised",
        ),
    ],
)
def test_no_steps(repo, backhaul, files, why):
    project = Initialised(repo, backhaul, files)

    run = backhaul(project.clone, *project.arguments_to_pick({"b.txt": "1\n"}), json=False)

    assert f"no verify steps were written, because {why}" in project.warnings
    assert why in project.policy_path.read_text()
    assert "verify" not in project.policy
    assert "untested" in run.out
    assert "no verify step" in run.out


def test_a_part_without_steps(repo, backhaul):
    project = Initialised(repo, backhaul, {"go.mod": "module tiny\n", "ruby/Gemfile": ""})

    assert "no verify step was written for ruby/Gemfile" in project.warnings


def test_a_project_that_is_only_built(repo, backhaul):
    project = Initialised(repo, backhaul, {"Makefile": "all:\n\ttrue\n"})

    assert "no tests were found for make, so backports are only built" in project.warnings
    assert [step["name"] for step in project.policy["verify"]] == ["build"]


def test_a_part_with_tests_that_a_cmake_option_leaves_out(repo, backhaul):
    options = 'option(TINY_ENABLE_GUI "" OFF)\noption(TINY_ENABLE_CORE "" ON)\noption(TINY_USE_ZLIB "" OFF)\n'
    files = {"CMakeLists.txt": "project(tiny)\n" + options, "gui/test/a.c": "", "core/test/a.c": ""}

    warnings = Initialised(repo, backhaul, files).warnings

    assert "may leave out gui/; to test that code, add -DTINY_ENABLE_GUI=ON to it" in warnings
