"""The action's inputs mean what korthout/backport-action's do.

With KORTHOUT_ACTION set to a checkout of that action, and Node.js 24 on PATH, each case also runs through it
and must give the same outcome, but for the differences that docs/migrating.md lists.
"""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from support import events
from support.backhaul import ROOT
from support.runner import Runner, expand
from support.samples import start, text

KORTHOUT = os.environ.get("KORTHOUT_ACTION")
PLAIN = {
    "base": "rel",
    "head": "backport-1-to-rel",
    "title": "[Backport rel] Fix the widget",
    "opening": "# Description\nBackport of #1 to `rel`.",
    "commits": ["Fix the widget (#1)"],
    "files": ["b.txt", "c.txt"],
    "committer": "github-actions[bot] <github-actions[bot]@users.noreply.github.com>",
    **{name: [] for name in ("labels", "assignees", "reviewers")},
    **dict.fromkeys(("milestone", "auto_merge")),
    "draft": False,
}
PARTS = ["Fix the widget, part 1", "Fix the widget, part 2"]


@dataclass
class Case:
    inputs: dict = field(default_factory=dict)
    pulls: list = field(default_factory=lambda: [{}])  # How each backport differs from PLAIN.
    by_target: str = "rel=true\n"
    labels: tuple = ("backport rel",)
    method: str = "squash"
    base: str = "main"
    on_rel: dict = field(default_factory=dict)
    event: str = "closed"
    theirs: dict = field(default_factory=dict)  # What korthout's outcome has in place of ours.
    passes: bool = True


def to(branch):
    named = {name: PLAIN[name].replace("rel", branch) for name in ("head", "title", "opening")}
    return named | {"base": branch}


CASES = {
    "defaults": Case(),
    "rebase": Case(method="rebase", pulls=[{"commits": PARTS}]),
    "merge commit": Case(method="merge", pulls=[{"commits": PARTS}]),
    "pull request head": Case({"cherry_picking": "pull_request_head"}, [{"commits": PARTS}]),
    "from another branch": Case(base="old"),
    "comment": Case(event="comment"),
    "dispatch": Case({"source_pr_number": 1, "target_branches": "rel"}, labels=(), event="dispatch"),
    "labels and targets": Case(
        {"target_branches": "old rel topic-1"}, [{}, to("old")], "rel=true\nold=true\n"
    ),
    "label pattern": Case(
        {"label_pattern": "^port/(?<to>.+)$"}, labels=("port/rel", "Port/old", "backport old")
    ),
    "no label pattern": Case({"label_pattern": ""}, [], ""),
    "templates": Case(
        {
            "branch_name": "bp/${target_branch}/${pull_number}",
            "pull_title": "${pull_title} by ${pull_author}",
            "pull_description": "${pull_description} | ${issue_refs}",
            "git_committer_name": "Robot",
            "git_committer_email": "robot@example.com",
        },
        [
            {
                "head": "bp/rel/1",
                "title": "Fix the widget by author",
                "opening": "See #7 and other/thing#8 | #7 other/thing#8",
                "committer": "Robot <robot@example.com>",
            }
        ],
    ),
    "copying": Case(
        {
            "copy_labels_pattern": "b",
            "copy_assignees": True,
            "copy_milestone": True,
            "copy_requested_reviewers": True,
        },
        [{"labels": ["bug"], "assignees": ["maintainer"], "milestone": "1.1", "reviewers": ["reviewer"]}],
    ),
    "adding": Case(
        {
            "add_labels": "a,b c",
            "add_author_as_assignee": True,
            "add_author_as_reviewer": True,
            "add_reviewers": "maintainer, reviewer",
        },
        [
            {
                "labels": ["a", "b c"],
                "assignees": ["author"],
                "reviewers": ["author", "maintainer", "reviewer"],
            }
        ],
    ),
    "all reviewers": Case({"copy_all_reviewers": True}, [{"reviewers": ["maintainer", "reviewer"]}]),
    "auto-merge": Case(
        {"auto_merge_enabled": True, "auto_merge_method": "squash"}, [{"auto_merge": "squash"}]
    ),
    "conflict": Case(
        on_rel={"b.txt": "other\n"}, pulls=[], by_target="rel=false\n", passes=False, theirs={"passes": True}
    ),
    "conflict as a draft": Case(
        {"experimental": '{"conflict_resolution": "draft_commit_conflicts"}'},
        [{"draft": True, "commits": ["Unresolved conflicts: Fix the widget (#1)"]}],
        on_rel={"b.txt": "other\n"},
        passes=False,
        theirs={"passes": True, "pulls": [PLAIN | {"draft": True, "commits": [" BACKPORT-CONFLICT"]}]},
    ),
    "already there": Case(
        on_rel={"b.txt": "fixed\n", "c.txt": "fixed\n"},
        pulls=[],
        theirs={"was_successful": "false", "was_successful_by_target": "rel=false\n"},
    ),
}


def set_up(project, case):
    project.commit("main", {"a.txt": text(), "b.txt": "b\n", "c.txt": "c\n"})
    project.branch("rel")
    project.branch("old")
    project.commit("rel", {"version.txt": "1.0\n"} | case.on_rel)
    fix = project.merged_pull(
        {"b.txt": "fixed\n"},
        {"c.txt": "fixed\n"},
        method=case.method,
        base=case.base,
        body="See #7 and other/thing#8",
        labels=[*case.labels, "bug", "docs"],
        assignees=["maintainer"],
        reviewers=["reviewer"],
        reviews={"maintainer": "APPROVED"},
        milestone="1.1",
    )
    if case.event == "comment":
        return events.comment(project, fix, "/backport")
    return events.dispatch(project) if case.event == "dispatch" else events.pull_request(project, fix)


def outcome(project, passes, outputs):
    pulls = [
        {name: getattr(pull, name) for name in ("base", "head", "title", "milestone", "auto_merge", "draft")}
        | {name: sorted(getattr(pull, name)) for name in ("labels", "assignees", "reviewers")}
        | {
            "opening": pull.body.partition("\n\n")[0],
            "commits": [commit.subject for commit in project.log(f"{pull.base}..{pull.head}")],
            "files": project.changed(pull.base, pull.head),
            "committer": project.git("log", "-1", "--format=%cn <%ce>", pull.head),
        }
        for pull in project.open_pulls()
    ]
    names = ("created_pull_numbers", "was_successful", "was_successful_by_target")
    return {"pulls": pulls, "passes": passes} | {name: outputs.get(name, "") for name in names}


def expected(case):
    return {
        "pulls": [PLAIN | pull for pull in case.pulls],
        "passes": case.passes,
        "created_pull_numbers": " ".join(str(2 + index) for index in range(len(case.pulls))),
        "was_successful": case.by_target and str("false" not in case.by_target).lower(),
        "was_successful_by_target": case.by_target,
    }


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_backhaul(project, backhaul, tmp_path, case):
    job = Runner(backhaul, project, tmp_path, set_up(project, case)).job()

    step = job.action(ROOT, case.inputs | {"binary": backhaul.binary})

    assert outcome(project, step["outcome"] == "success", step["outputs"]) == expected(case), job.log


@pytest.mark.skipif(not KORTHOUT, reason="KORTHOUT_ACTION is not set")
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_korthout(project, backhaul, tmp_path, case):
    job = Runner(backhaul, project, tmp_path, set_up(project, case)).job()
    theirs, ours = (yaml.safe_load((Path(each) / "action.yml").read_text()) for each in (KORTHOUT, ROOT))
    assert all(set(theirs[part]) <= set(ours[part]) for part in ("inputs", "outputs"))
    inputs = {name: spec.get("default", "") for name, spec in theirs["inputs"].items()} | case.inputs
    inputs["github_workspace"] = project.clone("--depth=1", "--no-single-branch", token=job.token).path
    env = job.env | {f"INPUT_{name.upper()}": expand(value, job.context) for name, value in inputs.items()}

    done = subprocess.run(
        ["node", f"{KORTHOUT}/dist/index.js"], env=env, capture_output=True, text=True, timeout=60
    )

    outputs = events.read_outputs(job.folder / "output")
    assert outcome(project, done.returncode == 0, outputs) == expected(case) | case.theirs, done.stdout


def test_given_inputs_go_over_the_policy_and_the_others_leave_it(project, backhaul, tmp_path):
    options = {"title": "Old: {title}", "labels": "backport", "copy_assignees": True}
    start(project, policy={"label_pattern": "^port (.+)$", "pull_request": options})
    fix = project.merged_pull({"b.txt": "fixed\n"}, labels=["port rel", "bug"], assignees=["author"])
    job = Runner(backhaul, project, tmp_path, events.landed(project, fix)).job()

    job.action(ROOT, {"binary": backhaul.binary, "copy_assignees": False, "add_labels": "extra"})

    [backport] = project.open_pulls("rel")
    assert (backport.title, backport.assignees) == ("Old: Fix the widget", [])
    assert sorted(backport.labels) == ["backport", "bug", "extra"]


def test_merge_commits_in_the_head_fail_or_are_skipped(project, bot):
    start(project)
    fix = project.open_pull({"b.txt": "fixed\n"}, labels=["backport rel"])
    project.merge(fix.head, project.commit("main", {"c.txt": "not for rel\n"}), "Merge main")
    project.land(fix)
    event, inputs = events.pull_request(project, fix), {"cherry_picking": "pull_request_head"}

    bot(event, inputs=inputs, code=1)
    assert "contains the merge commit" in fix.comments[0].body

    bot(event, inputs=inputs | {"merge_commits": "skip"})
    assert project.changed("rel", "backport-1-to-rel") == ["b.txt"]


def test_a_bad_input_is_named_and_nothing_is_written(github, project, bot):
    start(project)
    event = events.landed(project, project.merged_pull({"b.txt": "fixed\n"}, labels=["backport rel"]))
    for name, value in [
        ("cherry_picking", "all"),
        ("source_pr_number", "seven"),
        ("label_pattern", "^backport"),
        ("copy_labels_pattern", "^(?!wip)"),
        ("experimental", "{"),
        ("experimental", '{"conflict_resolution": "theirs"}'),
        ("experimental", '{"downstream_repo": 7}'),
    ]:
        assert f"the input '{name}'" in bot(event, inputs={name: value}, code=2).annotations[0]
    assert github.writes() == []
