"""`bump` and `sync`."""

import pytest

from support import cuda, executable, symlink
from support.samples import start

VERSION = {"path": "version.py", "pattern": 'version = "{version}"'}


def declare(repo, files, component=None, branch=None, name="2.x"):
    repo.commit("main", files, "Start")
    repo.branch(name)
    repo.set_policy(
        {"branches": {name: branch or {}}, "components": {"lib": component or {"files": [VERSION]}}}
    )


def bump(backhaul, repo, request, code=0):
    return backhaul(repo, "bump", "lib", request, "--local", code=code)


def refusal(backhaul, repo, request="patch"):
    before = repo.refs()
    message = bump(backhaul, repo, request, code=1).error["message"]
    assert repo.refs() == before
    return message


def test_changes_only_the_bytes_of_versions_and_pins_in_one_pull_request(backhaul, project):
    def files(version, major, minor):
        return {
            "version.py": f'\ufeff# caf\udce9\r\nversion="{version}"  # ours\r\npython_version = "2.0.3"',
            "lib.h": executable(f"#define MAJOR {major}\n#define MINOR\t{minor}\n"),
            "app.toml": f'deps = ["lib ~= {major}.{minor}", "zlib ~= 2.0"]\n',
        }

    parts = [
        {"path": "lib.h", "pattern": f"#define {part.upper()} {{{part}}}"} for part in ("major", "minor")
    ]
    pins = [{"path": "app.toml", "pattern": "lib ~= {major}.{minor}"}]
    declare(project, files("2.0.3", 2, 0), {"files": [VERSION, *parts], "pins": pins})
    project.commit("expected", files("2.1.0", 2, 1))
    clone = project.clone("--depth=1")

    assert backhaul(clone, "bump", "lib", "minor").result["status"] == "clean"
    assert backhaul(clone, "bump", "lib", "minor").result["status"] == "open"

    [pull] = project.open_pulls()
    assert (pull.base, pull.title) == ("2.x", "Bump lib to 2.1.0")
    assert project.tree(pull.head) == project.tree("expected")


@pytest.mark.parametrize(
    ("old", "request_", "new"),
    [
        ("2.1.0", "2.2.0rc1", "2.2.0rc1"),
        ("2.2.0-rc.1", "minor", "2.2.0"),
        ("2.2.0-rc.9", "v2.2.0-rc.10", "2.2.0-rc.10"),
    ],
)
def test_pre_releases(backhaul, repo, old, request_, new):
    declare(repo, {"version.py": f'version = "{old}"\n'})
    assert repo.read(bump(backhaul, repo, request_).result["branch"], "version.py") == f'version = "{new}"\n'


def test_a_version_that_is_only_written_in_parts(backhaul, repo):
    header = "#define MAJOR {major}\n#define MINOR {minor}\n#define PATCH {patch}\n"
    parts = [{"path": "lib.h", "pattern": line} for line in header.splitlines()]
    declare(repo, {"lib.h": header.format(major=2, minor=9, patch=4)}, {"files": parts})

    head = bump(backhaul, repo, "minor").result["head"]

    assert repo.read(head, "lib.h") == header.format(major=2, minor=10, patch=0)
    assert "can say 2.10.0 but not 2.10.0rc1" in refusal(backhaul, repo, "2.10.0rc1")


def test_a_dependency_whose_version_starts_with_ours_stays(backhaul, repo):
    content = 'version = "0.0.2"\nruff = "0.0.292"\n'
    declare(repo, {"version.py": content}, name="rel")
    assert repo.read(bump(backhaul, repo, "patch").result["head"], "version.py") == content.replace(
        '0.0.2"', '0.0.3"'
    )


def test_a_lockfile_needs_a_pattern_of_several_lines(backhaul, repo):
    lock = 'name = "other"\nversion = "1.1.0"\n\nname = "lib"\nversion = "{}"\n'
    declare(repo, {"version.py": lock.format("1.1.0")}, name="rel")
    assert "matches 2 times" in refusal(backhaul, repo)

    exact = VERSION | {"pattern": 'name = "lib"\nversion = "{version}"'}
    repo.set_policy({"branches": {"rel": {}}, "components": {"lib": {"files": [exact]}}})
    assert repo.read(bump(backhaul, repo, "patch").result["head"], "version.py") == lock.format("1.1.1")


@pytest.mark.parametrize(
    ("other", "request_", "reason"),
    [
        ("nothing here", "patch", "matches 0 times"),
        (None, "patch", "not a file"),
        ('version = "2.1.1"', "patch", "disagree"),
        ('version = "2.1.0"', "2.0.9", "backwards"),
        ('version = "2.1.0"', "2.1.0rc1", "backwards"),
        ('version = "2.1.0"', "major", "not on the line 2"),
        ('version = "2.1.0"', "2.5", "taken"),
    ],
)
def test_refusals_change_nothing(backhaul, repo, other, request_, reason):
    files = {"version.py": 'version = "2.1.0"\n', "other.py": other}
    declare(repo, files, {"files": [VERSION, VERSION | {"path": "other.py"}]})
    repo.git("tag", "v2.5.0", "main")
    assert reason in refusal(backhaul, repo, request_)


def test_a_version_from_tags_counts_on_from_the_branchs_own(backhaul, repo):
    pins = [{"path": "app.toml", "pattern": "lib=={version}"}]
    declare(
        repo,
        {"app.toml": "lib==2.1.0\n"},
        {"files": [VERSION | {"optional": True}], "pins": pins},
        name="rel",
    )
    assert "no tag" in refusal(backhaul, repo)
    repo.git("tag", "v2.1.0", "rel")
    repo.git("tag", "v3.0.0", "main")

    result = bump(backhaul, repo, "patch").result

    assert repo.read(result["head"], "app.toml") == "lib==2.1.1\n"
    assert "backhaul release lib 2.1.1 --to rel" in result["warnings"][0]
    assert "taken" in refusal(backhaul, repo, "major")


@pytest.mark.parametrize("branch", [{}, {"lines": {"lib": "2.1"}}])
def test_a_version_that_a_backport_brought_along_is_refused_and_can_be_set_right(backhaul, repo, branch):
    declare(repo, {"version.py": 'version = "2.1.0"\n'}, branch=branch)
    repo.git("tag", "v2.1.0", "2.x")
    repo.commit("2.x", {"version.py": 'version = "3.1.0"\n'}, "Copy main's configuration")

    assert "not on the line" in refusal(backhaul, repo)
    assert "not on the line" in backhaul(repo, "release", "lib", "--local", code=1).error["message"]
    assert repo.read(bump(backhaul, repo, "2.1.1").result["head"], "version.py") == 'version = "2.1.1"\n'


def test_without_to_the_branch_must_be_beyond_doubt(backhaul, repo):
    declare(repo, {"version.py": 'version = "1.0.0"\n'})
    repo.branch("1.x", "2.x")
    repo.set_policy({"branches": {"1.x": {}, "2.x": {}}, "components": {"lib": {"files": [VERSION]}}})

    assert "--to" in bump(backhaul, repo, "patch", code=2).error["hint"]
    assert bump(backhaul, repo, "1.0.1").result["target"] == "1.x"
    assert "pach" in bump(backhaul, repo, "pach", code=2).error["message"]
    assert "lib" in backhaul(repo, "bump", "lbi", "patch", "--local", code=2).error["hint"]


def test_the_toolkit_pin_is_bumped_regenerated_and_verified(backhaul, repo, tmp_path):
    backhaul.env["CUDA_HOME"] = str(cuda.toolkit(tmp_path / "toolkit", "92.9"))
    pin = '{{ "oldest": "92.8",\n  "build":  "{}" }}\n'
    start(
        repo,
        {"ci.json": pin.format("92.8"), "api.py": "92.8\n"},
        {
            "branches": {"rel": {"ctk": {"file": "ci.json", "key": "build"}}},
            "generate": [{"run": "nvcc >api.py", "inputs": "spec", "outputs": "api.py"}],
            "verify": ["grep 92.9 api.py"],
        },
    )

    result = backhaul(repo, "bump", "ctk", "minor", "--local").result

    assert repo.read(result["head"], "ci.json") == pin.format("92.9")
    assert repo.read(result["head"], "api.py") == "92.9\n"
    assert [step["status"] for step in result["steps"]] == ["passed", "passed"]
    assert "backwards" in backhaul(repo, "bump", "ctk", "92.7", "--local", code=1).error["message"]


@pytest.mark.parametrize(
    ("ctk", "reason"), [({"file": "ci.json", "key": "cuda"}, "not on the line 92.9"), ("92.9", "no file")]
)
def test_a_toolkit_stays_on_the_line_and_needs_a_file(backhaul, repo, ctk, reason):
    declare(repo, {"ci.json": '{"cuda": "92.9.0"}'}, branch={"ctk": ctk}, name="92.9.x")

    assert reason in backhaul(repo, "bump", "ctk", "93.0", "--local", code=1).error["message"]


def test_sync_makes_its_paths_equal_and_check_reports_drift(backhaul, project, github):
    rules = [{"match": "lib/own", "rule": "skip"}, {"match": "lib", "rule": "sync"}]
    old = {f"lib/{name}": "old\n" for name in ("edited", "gone", "tool", "own", "folder")}
    start(project, old, {"branches": {"rel": {"paths": rules}}})
    project.commit("rel", {"lib/stray": "stray\n"})
    new = {
        "lib/edited": "new\n",
        "lib/gone": None,
        "lib/tool": executable("old\n"),
        "lib/link": symlink("tool"),
    }
    project.commit("main", new | {"lib/folder/file": "new\n", "lib/own": "new\n", "b.txt": "new\n"})
    clone = project.clone("--depth=1", "--filter=blob:none")

    drift = backhaul(clone, "sync", "--check", code=1).result["resolutions"]
    assert ("lib/tool", "sync", "mode changed") in [
        (one["path"], one["rule"], one["detail"]) for one in drift
    ]
    assert github.writes() == []

    backhaul(clone, "sync")
    [pull] = project.open_pulls()
    assert [path for path in project.changed("main", pull.head) if path.startswith("lib/")] == ["lib/own"]
    assert all(path.startswith("lib/") for path in project.changed("rel", pull.head))
    project.land(pull)
    assert backhaul(clone, "sync", "--check").result["status"] == "present"


def test_zeros_that_pad_a_version_stay(backhaul, repo):
    pins = [{"path": "app.toml", "pattern": "lib=={major}.{minor}.*"}]
    files = {"version.py": 'version = "25.04.00"\n', "app.toml": "lib==25.04.*\n"}
    declare(repo, files, {"files": [VERSION], "pins": pins}, name="rel")

    head = bump(backhaul, repo, "patch").result["head"]

    assert repo.read(head, "version.py") == 'version = "25.04.01"\n'
    assert repo.changed("rel", head) == ["version.py"]


def test_a_pattern_does_not_match_the_end_of_a_longer_name(backhaul, repo):
    pins = [{"path": "app.toml", "pattern": "lib=={version}", "optional": True}]
    files = {"version.py": 'version = "2.0.0"\nrust-version = "1.70"\n', "app.toml": "other-lib==7.1\n"}
    declare(repo, files, {"files": [VERSION], "pins": pins})

    head = bump(backhaul, repo, "patch").result["head"]

    assert repo.read(head, "version.py") == 'version = "2.0.1"\nrust-version = "1.70"\n'
    assert repo.changed("2.x", head) == ["version.py"]


@pytest.mark.parametrize("ending", [".tar.gz", "-alpine"])
def test_a_pin_does_not_swallow_what_follows_the_version(backhaul, repo, ending):
    pins = [{"path": "app.toml", "pattern": "lib:{version}"}]
    files = {"version.py": 'version = "2.0.0"\n', "app.toml": f"lib:2.0.0{ending}\n"}
    declare(repo, files, {"files": [VERSION], "pins": pins})
    assert f"2.0.0{ending}" in refusal(backhaul, repo)

    pins[0]["pattern"] += ending
    repo.set_policy({"branches": {"2.x": {}}, "components": {"lib": {"files": [VERSION], "pins": pins}}})
    assert repo.read(bump(backhaul, repo, "patch").result["head"], "app.toml") == f"lib:2.0.1{ending}\n"


def test_a_new_line_is_reached_by_the_step_that_leads_to_it(backhaul, repo):
    declare(repo, {"version.py": 'version = "2.0.3"\n'}, branch={"lines": {"lib": "2.1"}})

    assert "not on the line" in refusal(backhaul, repo)
    assert repo.read(bump(backhaul, repo, "minor").result["head"], "version.py") == 'version = "2.1.0"\n'


def test_a_branch_without_lines_can_be_meant_too(backhaul, repo):
    declare(repo, {"version.py": 'version = "2.0.0"\n'})
    repo.branch("1.x")
    branches = {"1.x": {}, "2.x": {"lines": {"lib": "2"}}}
    repo.set_policy({"branches": branches, "components": {"lib": {"files": [VERSION]}}})

    assert "1.x, 2.x" in bump(backhaul, repo, "patch", code=2).error["message"]


def test_skipping_a_version_that_has_no_tag_is_said(backhaul, repo):
    declare(repo, {"version.py": 'version = "2.1.1"\n'})
    assert "skips 2.1.1, which has no tag" in bump(backhaul, repo, "patch").result["warnings"][0]

    repo.git("tag", "v2.1.1", "2.x")
    assert bump(backhaul, repo, "patch").result["warnings"] == []


@pytest.mark.parametrize(
    ("pattern", "old", "request_", "new"),
    [
        ("{version}", "3004009", "patch", "3004010"),
        ("{major}{minor}{patch}", "3004009", "patch", "3004010"),
        ("{major}00{minor}00{patch}", "3009009", "minor", "3010000"),
        ("{major}{minor}{patch}", "30409", "patch", "30410"),
        ("{major}{minor:2}{patch:1}", "12080", "minor", "12090"),
        ("{version}", "1.2.3+cu12", "patch", "1.2.4+cu12"),
        ("{version}", "1.2.3+dev", "patch", "1.2.4"),
    ],
)
def test_a_bump_changes_no_more_than_was_asked(backhaul, repo, pattern, old, request_, new):
    declare(
        repo, {"v.h": f"#define V {old}\n"}, {"files": {"path": "v.h", "pattern": f"V {pattern}"}}, name="rel"
    )
    assert repo.read(bump(backhaul, repo, request_).result["head"], "v.h") == f"#define V {new}\n"


def test_another_file_shows_how_a_number_is_packed(backhaul, repo):
    pins = [
        {"path": "v.h", "pattern": "V {major}{minor}{patch}"},
        {"path": "v.h", "pattern": "W {version}"},
        {"path": "v.h", "pattern": "lib{major}{minor}"},
    ]
    files = {"version.py": 'version = "1.9.2"\n', "v.h": "V 100902 W 1009002 lib19\n"}
    declare(repo, files, {"files": [VERSION], "pins": pins}, name="rel")
    assert repo.read(bump(backhaul, repo, "minor").result["head"], "v.h") == "V 101000 W 1010000 lib110\n"


@pytest.mark.parametrize(
    ("pattern", "old", "reason"),
    [
        ("{major}{minor}{patch}", "12080", "which digits"),
        ("{major}{minor}{patch}", "30499", "cannot say 3.4.100"),
        ("0x{major}{minor}{patch}", "0x030409", "hexadecimal"),
        ("{version}", "20250301", "single number"),
    ],
)
def test_a_number_that_cannot_be_rewritten_safely_is_refused(backhaul, repo, pattern, old, reason):
    declare(repo, {"v.h": f"V {old}\n"}, {"files": {"path": "v.h", "pattern": f"V {pattern}"}}, name="rel")
    assert reason in refusal(backhaul, repo)
