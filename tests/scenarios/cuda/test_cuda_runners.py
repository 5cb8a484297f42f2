"""The matrix, and a hand-off's way from the job that picks, over GPU runners, to the job that publishes."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from support import Workflow, cuda

POLICY = {
    "branches": {
        "rel": {
            "ctk": {"file": "versions.json", "key": "cuda"},
            "matrix": [
                {"name": "pinned", "runner": ["self-hosted", "gpu"], "python": "3.10"},
                {"runner": "gpu", "ctk": "93.0", "env": {"EXPECTED": "93.0"}},
            ],
            "env": {"EXPECTED": "92.9"},
        }
    },
    "generate": [{"name": "stamp", "run": "nvcc | cat - a.txt $MORE >out.txt", "outputs": "out.txt"}],
    "verify": [
        {
            "name": "kernels",
            "run": 'test "$(nvcc)" = "$EXPECTED" && grep -q "${WANT:-new}" out.txt',
            "gpu": True,
        }
    ],
    "pull_request": {"require": "kernels"},
}
ENTRIES = ["pinned", "gpu-cuda93.0-EXPECTED-93.0"]


class Jobs:
    """Each job of a workflow, in a folder of its own; only `runner` has a GPU, and it has no token."""

    def __init__(self, backhaul, project, folder):
        self.backhaul, self.project, self.folder = backhaul, project, folder
        self.results = folder / "results"
        self.gpu = cuda.driver(folder / "driver")

    def prepare(self, text="new\n", *flags, name="work", **options):
        pull = self.project.merged_pull({"a.txt": text}, labels=["backport rel"])
        clone = self.project.clone("--depth=1")
        self.backhaul(clone, "pick", pull.number, "--hand-off", self.folder / name, *flags, **options)
        return self.folder / name

    def runner(self, work, entry, code=0, **variables):
        empty = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copytree(work, empty / "copy")
        arguments = ("--hand-off", "copy", "--entry", entry, "--result", self.results / f"{entry}.json")
        return self.backhaul(
            empty, "verify", *arguments, env={"GH_TOKEN": None, **self.gpu, **variables}, code=code
        )

    def publish(self, work, code=0):
        clone = self.project.clone("--depth=1")
        arguments = ("--hand-off", work, "--results", self.results)
        return self.backhaul(clone, "publish", *arguments, env={"BACKHAUL_TOOLKITS": None}, code=code)


@pytest.fixture
def jobs(backhaul, project, tmp_path):
    for version in ("92.9", "93.0"):
        cuda.toolkit(tmp_path / "toolkits" / version, version)
    backhaul.env["BACKHAUL_TOOLKITS"] = str(tmp_path / "toolkits")
    project.commit("main", {"a.txt": "old\n", "out.txt": "92.9\nold\n", "versions.json": '{"cuda": "92.9"}'})
    project.branch("rel")
    project.set_policy(POLICY)
    return Jobs(backhaul, project, tmp_path)


def test_the_matrix_is_ready_for_actions(backhaul, project, jobs, tmp_path):
    printed = backhaul(project.clone(), "matrix", "--to", "rel", json=False).out
    assert [
        list(map(entry.get, ("name", "runner", "ctk", "python"))) for entry in json.loads(printed)["include"]
    ] == [
        [ENTRIES[0], ["self-hosted", "gpu"], "92.9", "3.10"],
        [ENTRIES[1], ["gpu"], "93.0", None],
    ]
    assert printed.count("\n") == 1
    assert backhaul(tmp_path, "matrix", "--hand-off", jobs.prepare(), json=False).out == printed


def test_results_from_every_runner_reach_the_pull_request(project, github, jobs):
    work = jobs.prepare()
    assert github.writes() == []
    github.requests.clear()
    for entry in ENTRIES:
        assert jobs.runner(work, entry).result["steps"][-1]["status"] == "passed"
    assert github.requests == []
    jobs.publish(work)
    [pull] = project.open_pulls("rel")
    assert project.read(pull.head, "out.txt") == "92.9\nnew\n"
    assert all(words in pull.body for words in ("pinned", "CUDA 92.9", "CUDA 93.0", "Test GPU", "999.1"))
    assert not pull.draft


@pytest.mark.parametrize("flags", [["--stop-after", "compose"], []])
def test_the_runners_generate_what_the_first_job_could_not(project, jobs, flags):
    work = jobs.prepare("new\n", *flags, env={"BACKHAUL_TOOLKITS": None})
    for entry in ENTRIES:
        jobs.runner(work, entry)
    steps = jobs.publish(work).result["steps"]
    assert [(step["name"], step["status"]) for step in steps] == [
        (name, "passed") for name in ("stamp", "kernels", "kernels")
    ]
    [pull] = project.open_pulls("rel")
    assert (project.read(pull.head, "out.txt"), pull.draft) == ("92.9\nnew\n", False)


def test_files_that_no_job_generated_are_not_published(project, jobs):
    work = jobs.prepare("new\n", "--stop-after", "compose")
    steps = jobs.runner(work, ENTRIES[0], BACKHAUL_TOOLKITS=None).result["steps"]
    assert [step["status"] for step in steps] == ["deferred", "deferred"]
    assert "'stamp' has not run" in jobs.publish(work, code=1).error["message"]
    assert not project.open_pulls()


@pytest.mark.parametrize(
    ("more", "code", "words"), [("a.txt", 0, "not generate the same out.txt"), ("missing", 1, "missing")]
)
def test_runners_that_generate_differently_publish_nothing(project, jobs, more, code, words):
    work = jobs.prepare("new\n", "--stop-after", "compose")
    jobs.runner(work, ENTRIES[0])
    jobs.runner(work, ENTRIES[1], MORE=more, code=code)
    assert words in jobs.publish(work, code=1).out
    assert not project.open_pulls()


def test_a_result_without_its_generated_files_is_refused(jobs):
    work = jobs.prepare("new\n", "--stop-after", "compose")
    jobs.runner(work, ENTRIES[0])
    (jobs.results / "pinned.json.bundle").unlink()
    assert "pinned.json.bundle" in jobs.publish(work, code=2).error["message"]


def test_regen_takes_the_same_way(backhaul, project, jobs, tmp_path):
    project.commit("rel", {"a.txt": "new\n"})
    work = tmp_path / "work"
    backhaul(project.clone(), "regen", "--hand-off", work, env={"BACKHAUL_TOOLKITS": None})
    for entry in ENTRIES:
        jobs.runner(work, entry)
    jobs.publish(work)
    [pull] = project.open_pulls("rel")
    assert (pull.title, pull.draft) == ("Rerun codegen (rel)", False)
    assert project.read(pull.head, "out.txt") == "92.9\nnew\n"


@pytest.mark.parametrize(("branch", "code"), [("main", 0), ("unmerged", 1)])
def test_a_commit_takes_the_same_way_only_from_the_source(backhaul, project, jobs, tmp_path, branch, code):
    project.branch("unmerged")
    commit, work = project.commit(branch, {"a.txt": "new\n"}), tmp_path / "work"
    project.commit("main", {"later.txt": "later\n"})
    backhaul(project.clone(), "pick", commit, "--to", "rel", "--hand-off", work)
    for entry in ENTRIES:
        jobs.runner(work, entry)

    run = jobs.publish(work, code=code)

    assert [project.read(pull.head, "out.txt") for pull in project.open_pulls()] == ["92.9\nnew\n"][code:]
    assert ("not on the source branch" in run.out) == bool(code)


def test_the_resolvers_work_is_published_without_running_it_again(backhaul, project, jobs, tmp_path):
    runs = tmp_path / "runs"
    command = f'echo ran >>{runs}; echo "new, the old way" >"$BACKHAUL_PATH"'
    project.set_policy(POLICY | {"resolve": {"command": command}})
    project.commit("rel", {"a.txt": "diverged\n"})
    work = jobs.prepare()
    for entry in ENTRIES:
        jobs.runner(work, entry)

    result = jobs.publish(work).result

    [pull] = project.open_pulls("rel")
    assert (result["status"], result["resolutions"][0]["rule"]) == ("resolved", "resolver")
    assert project.read(pull.head, "out.txt") == "92.9\nnew, the old way\n"
    assert (pull.labels, runs.read_text()) == (["backport-needs-review"], "ran\n")


def test_publishing_dispatches_the_repositorys_own_workflow(project, jobs):
    project.workflows["gpu.yml"] = Workflow()
    project.set_policy({"verify": [{"name": "gpu", "workflow": "gpu.yml"}]})
    work = jobs.prepare()
    assert project.runs == []
    jobs.results.mkdir()

    result = jobs.publish(work).result

    assert [step["status"] for step in result["steps"]] == ["passed"]
    assert [run.sha for run in project.runs] == [result["head"]]


def test_a_branch_without_a_matrix_gets_one_ordinary_runner(backhaul, project, jobs, tmp_path):
    project.set_policy({"verify": ["grep -q new a.txt"]})
    work = jobs.prepare()
    [entry] = backhaul(tmp_path, "matrix", "--hand-off", work).json["matrix"]["include"]
    assert entry["runner"] == ["ubuntu-latest"]
    jobs.runner(work, entry["name"])
    assert [step["status"] for step in jobs.publish(work).result["steps"]] == ["passed"]


def test_a_conflict_has_no_matrix_and_is_reported_when_publishing(backhaul, project, jobs, tmp_path):
    project.commit("rel", {"a.txt": "diverged\n"})
    work = jobs.prepare(code=1)
    assert backhaul(tmp_path, "matrix", "--hand-off", work).json["matrix"] == {"include": []}
    jobs.results.mkdir()
    assert jobs.publish(work, code=1).result["status"] == "conflict"
    assert "conflicts" in project.pulls[0].comments[0].body


def test_what_was_verified_is_published_although_the_target_moved(project, jobs):
    work, base = jobs.prepare(), project.branches()["rel"]
    for entry in ENTRIES:
        jobs.runner(work, entry)
    project.commit("rel", {"later.txt": "later\n"})
    assert jobs.publish(work).result["base"] == base
    assert not project.open_pulls("rel")[0].draft


def test_a_file_that_no_step_may_write_is_refused(project, jobs, tmp_path):
    lax = tmp_path / "lax.yml"
    lax.write_text("schema: 1\ngenerate: {name: stamp, run: echo x >versions.json, outputs: versions.json}\n")
    work = jobs.prepare("new\n", "--policy", lax)
    jobs.results.mkdir()
    assert "versions.json differs from the pick" in jobs.publish(work, code=1).error["message"]
    assert not project.open_pulls()


def test_it_stays_a_draft_until_every_entry_has_passed(project, jobs):
    work = jobs.prepare()
    jobs.runner(work, ENTRIES[0])
    jobs.publish(work)
    [pull] = project.open_pulls("rel")
    assert pull.draft
    jobs.runner(work, ENTRIES[1], **cuda.NO_GPU)
    jobs.publish(work)
    assert pull.draft
    jobs.runner(work, ENTRIES[1])
    jobs.publish(work)
    assert (project.open_pulls("rel"), pull.draft) == ([pull], False)


def test_a_runner_with_a_clone_lends_the_steps_its_tags(backhaul, project, jobs):
    project.set_policy({"verify": ["git describe --tags | grep ^v1-1-"]})
    work, clone = jobs.prepare(), project.clone()
    clone.git("tag", "v1", "origin/rel")
    before = clone.snapshot()
    assert backhaul(clone, "verify", "--hand-off", work).result["steps"][0]["status"] == "passed"
    assert clone.snapshot() == before


def test_one_failed_entry_publishes_nothing(project, jobs):
    work = jobs.prepare()
    jobs.runner(work, ENTRIES[0])
    jobs.runner(work, ENTRIES[1], WANT="other", code=1)
    assert jobs.publish(work, code=1).result["status"] == "failed"
    assert not project.open_pulls()


def test_a_result_for_another_tree_is_refused(project, github, jobs):
    work = jobs.prepare()
    project.commit("main", {"a.txt": "old\n"})
    jobs.runner(jobs.prepare("newer\n", name="other"), ENTRIES[0])
    assert "another tree" in jobs.publish(work, code=1).error["message"]
    assert github.writes() == []


def test_an_unknown_entry_or_branch_lists_the_known_ones(backhaul, jobs, tmp_path):
    work = jobs.prepare()
    assert ENTRIES[1] in jobs.runner(work, "typo", code=2).error["hint"]
    assert "rel" in backhaul(tmp_path, "verify", "--hand-off", work, "--to", "typo", code=2).error["hint"]


@pytest.mark.parametrize("name", ["hand-off.json", "hand-off.bundle"])
def test_a_hand_off_that_was_cut_short_is_refused(jobs, name):
    file = jobs.prepare() / name
    file.write_bytes(file.read_bytes()[:-40])
    assert "hand-off" in jobs.runner(file.parent, ENTRIES[0], code=2).error["message"]
