"""The steps that `init` writes for CMake, Meson and make, unedited."""

from support.initialised import Initialised, cases, confirming, step_statuses
from support.steps import require

WRONG = {"half.h": "#define HALF(n) ((n) / 2)\n"}
RIGHT = {"half.h": "#define HALF(n) (((n) + 1) / 2)\n"}
EVEN = {"tests/even.c": '#include "../half.h"\nint main(void) { return HALF(4) != 2; }\n'}
ODD = {"tests/odd.c": '#include "../half.h"\nint main(void) { return HALF(3) != 2; }\n'}
LISTED = "add_executable({0} {0}.c)\nadd_test(NAME {0} COMMAND {0})\n"
CMAKE = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(tiny C)\n"
    'option(TINY_BUILD_TESTS "" OFF)\noption(TINY_BUILD_FUZZ_TESTS "" OFF)\n'
    "if(TINY_BUILD_FUZZ_TESTS)\n  find_package(Absent REQUIRED)\nendif()\n"
    "if(TINY_BUILD_TESTS)\n  enable_testing()\n  add_subdirectory(tests)\nendif()\n",
    "tests/CMakeLists.txt": LISTED.format("even"),
}


def test_tests_behind_a_cmake_option(repo, backhaul):
    lists = {"tests/CMakeLists.txt": LISTED.format("even") + LISTED.format("odd")}

    result = Initialised(repo, backhaul, CMAKE | WRONG | EVEN).pick(RIGHT | ODD | lists)

    assert confirming(result) == ["odd"]


def test_a_test_that_cmake_does_not_list_did_not_run(repo, backhaul):
    result = Initialised(repo, backhaul, CMAKE | WRONG | EVEN).pick(RIGHT | ODD)

    assert (result["verdict"], cases(result)) == ("untested", {"tests/odd.c": (None, None)})


def test_a_crash_in_a_googletest_program_is_its_cases_failure(repo, backhaul):
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(tiny CXX)\nfind_package(GTest)\nenable_testing()\n"
    lists += "add_executable(suite tests/all.cc)\nadd_test(NAME suite COMMAND suite)\n"
    lists += "target_link_libraries(suite GTest::gtest_main)\n"
    old = '#include <gtest/gtest.h>\n#include "../half.h"\nTEST(Half, Even) {}\n'
    new = "TEST(Half, Odd) {\n  if (HALF(3) != 2) raise(SIGKILL);\n}\n"
    project = Initialised(repo, backhaul, {"CMakeLists.txt": lists, "tests/all.cc": old} | WRONG)

    assert "Half.Odd" in confirming(project.pick(RIGHT | {"tests/all.cc": old + new}))


def test_tests_behind_a_meson_option(repo, backhaul):
    require("meson", "--version")
    listed = "test('{0}', executable('{0}', '{0}.c'))\n"
    files = {
        "meson.build": "project('tiny', 'c')\nif get_option('tests')\n  subdir('tests')\nendif\n",
        "meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
        "tests/meson.build": listed.format("even"),
    }
    lists = {"tests/meson.build": listed.format("even") + listed.format("odd")}

    [name] = confirming(Initialised(repo, backhaul, files | WRONG | EVEN).pick(RIGHT | ODD | lists))

    assert name.endswith("odd")


def test_make_goes_by_its_exit_code_and_init_says_so(repo, backhaul):
    makefile = "all: $(basename $(wildcard tests/*.c))\n"
    makefile += "check: all\n\tfor t in tests/*.c; do $${t%.c} || exit; done\n"
    project = Initialised(repo, backhaul, {"Makefile": makefile} | WRONG | EVEN)

    result = project.pick(RIGHT | ODD)

    assert (result["verdict"], result["steps"][1]["before"]) == ("tested", "failed")
    assert "the tests for make go by their exit code" in project.warnings


def test_a_unix_socket_fits_in_the_checkout_however_long_the_home_folders_path(repo, backhaul, tmp_path):
    backhaul.env["XDG_CACHE_HOME"] = str(tmp_path / ("long" * 30))
    path = "tests/tmp/server.12345.678/server.socket"
    binds = f"import socket; socket.socket(socket.AF_UNIX).bind('$(CURDIR)/{path}')"
    makefile = f'all:\ntest:\n\tmkdir -p $(dir {path})\n\tpython3 -c "{binds}"\n'

    result = Initialised(repo, backhaul, {"Makefile": makefile} | WRONG).pick(RIGHT)

    assert step_statuses(result) == ["passed", "skipped", "passed"]


def test_an_argument_that_cmake_gives_to_a_test_is_no_fix(repo, backhaul):
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(tiny C)\nenable_testing()\n"
    lists += "add_executable(even tests/even.c)\nadd_test(NAME even\n  COMMAND even{})\n"
    test = "int main(int count, char** words) { return count != 2; }\n"
    project = Initialised(repo, backhaul, {"CMakeLists.txt": lists.format("")} | WRONG | EVEN)

    result = project.pick(RIGHT | {"CMakeLists.txt": lists.format(" 4"), "tests/even.c": test})

    assert (result["verdict"], cases(result)) == ("tested", {"even": ("passed", "passed")})
