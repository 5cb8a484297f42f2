"""A labelled pull request is served by the run that its merge started, however it reached the branch."""

import pytest

from support import events, faults
from support.samples import start, text

LABEL = ["backport rel"]


def opened(project):
    return [pull.head for pull in project.open_pulls("rel")]


def test_the_lookup_by_commit_lags_behind_the_merge(project, bot):
    start(project)
    fix = project.merged_pull({"b.txt": "fixed\n"}, method="rebase", labels=LABEL)
    project.lagging_lookups = 100

    bot(events.landed(project, fix))

    assert opened(project) == ["backport-1-to-rel"]


def test_the_pull_request_itself_still_looks_open(github, project, bot):
    start(project)
    fix = project.open_pull({"b.txt": "fixed\n"}, labels=LABEL)
    stale = events.shapes.pull(project, fix)
    project.land(fix, "rebase")
    project.lagging_lookups = 1
    github.inject(faults.wrong_shape([stale]), "GET", r"/pulls\?state=all")

    run = bot(events.landed(project, fix))

    assert "asking again" in run.err and opened(project) == ["backport-1-to-rel"]


def stack(project, labels=(LABEL, LABEL, LABEL)):
    start(project)
    layers = []
    for name, its_labels in zip("xyz", labels, strict=True):
        commits = [{f"{name}.txt": text(name=name)}, {f"{name}.txt": text({2: "better"}, name)}]
        base = layers[-1].head if layers else "main"
        layers.append(project.open_pull(*commits, title=f"Add {name}", base=base, labels=list(its_labels)))
    return layers


def files_added(project, pull):
    return project.git("diff", "--name-only", "rel", pull.head).split()


@pytest.mark.parametrize("method", ["squash", "rebase", "merge"])
def test_each_layer_of_a_stack_is_backported_in_order(project, bot, method):
    layers = stack(project)
    project.land_stack(layers, method)

    bot(events.landed(project, layers[0]))

    assert opened(project) == [f"backport-{layer.number}-to-rel" for layer in layers]
    for backport, name in zip(project.open_pulls("rel"), "xyz", strict=True):
        assert files_added(project, backport) == [f"{name}.txt"]
        assert project.read(backport.head, f"{name}.txt") == text({2: "better"}, name)


@pytest.mark.parametrize("method", ["squash", "merge"])
def test_one_layers_backport_does_not_stand_for_another(project, backhaul, bot, method):
    lowest, middle, top = stack(project, ([], LABEL, []))
    project.land_stack([lowest, middle, top], method)
    bot(events.pull_request(project, middle))
    [backport] = project.open_pulls("rel")
    assert files_added(project, backport) == ["y.txt"]
    project.land(backport, "merge")

    project.label(top, *LABEL)
    assert backhaul(project.clone(), "pick", "--pending").result["status"] == "clean"

    [backport] = project.open_pulls("rel")
    assert files_added(project, backport) == ["z.txt"]
    assert backhaul(project.clone(), "pick", middle.number).result["status"] == "present"


@pytest.mark.parametrize("event", ["push", "closed", "comment"])
def test_a_pushed_commit_closes_the_pull_request(project, bot, event):
    start(project)
    fix = project.open_pull({"b.txt": "fixed\n"}, title="Fix b", labels=LABEL)
    before = project.rev("main")
    project.commit("main", {"b.txt": "fixed\n"}, f"Fix b\n\nCloses #{fix.number}")
    if event != "push":  # GitHub may close it only after the run has started.
        project.close(fix)

    make = {
        "push": lambda: events.push(project, "main", before),
        "closed": lambda: events.pull_request(project, fix),
        "comment": lambda: events.comment(project, fix, "/backport rel"),
    }
    bot(make[event]())

    [backport] = project.open_pulls("rel")
    assert project.read(backport.head, "b.txt") == "fixed\n"
    assert f"#{backport.number}" in fix.comments[-1].body


@pytest.mark.parametrize(
    ("landed", "said"),
    [
        ([{"x.txt": "x\n", "y.txt": "y\n"}], None),
        ([{"x.txt": "x\n"}, {"y.txt": "y\n"}], "a part of its change"),
        ([{"x.txt": "x\n", "y.txt": "y\n", "feature.txt": "new\n"}], "change feature.txt"),
    ],
)
def test_what_closed_a_pull_request_is_compared_with_it(project, bot, landed, said):
    start(project, policy={"pull_request": {"auto_merge": "squash"}})
    fix = project.open_pull({"x.txt": "x\n"}, {"y.txt": "y\n"}, labels=LABEL)
    before = project.rev("main")
    for files in landed:
        project.commit("main", files, "Reworded" + f"\n\nCloses #{fix.number}" * (files is landed[-1]))
    project.close(fix)

    concerns = bot(events.push(project, "main", before)).result["concerns"]

    assert [(one["kind"], said in one["detail"]) for one in concerns] == [("other-change", True)] * bool(said)
    assert project.open_pulls("rel")[0].auto_merge == (None if said else "squash")
