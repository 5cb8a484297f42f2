"""What keeps a run's cost in proportion. The times themselves are in tools/bench/bench_growth.py."""

import shutil

import pytest

from support.samples import start, text


def test_the_server_is_not_asked_for_the_refs_of_pull_requests(backhaul, github, project):
    start(project)
    fix = project.merged_pull({"a.txt": text({3: "fixed"})})
    clone = project.clone()
    github.requests.clear()

    assert backhaul(clone, "pick", fix.number, "--to", "rel", "--dry-run").result["status"] == "clean"

    listings = [request.response.body for request in github.requests if b"command=ls-refs" in request.body]
    assert any(b"refs/heads/rel" in listing for listing in listings)
    assert not any(b"refs/pull/" in listing for listing in listings)


@pytest.mark.parametrize("target", ["rel", "väl"])
def test_the_default_branch_is_the_remotes_even_if_another_has_its_tip(backhaul, github, target):
    project = github.create_project("example/trunk", "trunk")
    project.commit("trunk", {"a.txt": text()})
    project.branch(target, "trunk")
    fix = project.commit("trunk", {"a.txt": text({3: "fixed"})})
    project.set_policy({"branches": {target: {"paths": [{"match": "a.txt", "rule": "sync"}]}}}, "trunk")
    project.branch("main", "trunk")

    result = backhaul(project.clone(), "pick", fix, "--to", target, "--dry-run").result

    assert result["resolutions"][0]["detail"].startswith("as on trunk")


def test_a_partial_clone_gets_the_files_of_a_clean_pick_in_one_request(backhaul, github, project):
    project.commit("main", {"a.txt": text(), ".gitattributes": "*.txt text\n"})
    project.branch("rel")
    project.commit("rel", {"a.txt": text({25: "released"}), ".gitattributes": "*.txt text eol=lf\n"})
    fix = project.merged_pull({"a.txt": text({3: "fixed"})})
    clone = project.clone("--bare", "--filter=blob:none")
    github.requests.clear()

    assert backhaul(clone, "pick", fix.number, "--to", "rel", "--dry-run").result["status"] == "clean"

    assert sum(b"command=fetch" in request.body for request in github.requests) == 1


def test_git_running_out_of_memory_is_reported_as_that(backhaul, repo, tmp_path):
    start(repo)
    fix = repo.commit("main", {"a.txt": text({3: "fixed"}) + "x" * 2_000_000})
    repo.commit("rel", {"a.txt": text({25: "released"})})
    wrapper = tmp_path / "git"
    limit = "case $* in *merge-tree*) ulimit -d 3000; esac"
    wrapper.write_text(f'#!/bin/sh\n{limit}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{backhaul.env['PATH']}"}

    error = backhaul(repo, "pick", fix, "--to", "rel", "--local", env=env, code=3).error

    assert error["message"] == "out of memory"
    assert "more memory" in error["hint"]
