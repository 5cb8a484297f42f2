"""Seeded random histories: the commands agree, and following `status` leaves just what was wanted.

Each feature is one line of one file. `HISTORY_SEEDS=100 tools/dev test -k random_histories` tries more.
"""

import os
import random
from dataclasses import dataclass, field

import pytest

from support.samples import text

FILES = ("a.c", "b.c", "c.c")
FATES = ("stays", "stays", "reverted", "relanded", "amended")
BACKPORTS = (None, None, None, "cited", "adapted", "silent", "rolled up", "undone")


@dataclass
class Feature:
    number: int
    labelled: bool
    fate: str
    backport: str | None
    excluded: bool
    pulls: list = field(default_factory=list)

    def line(self, form=""):
        return f"if (!check_number_{self.number}(buffer, length)) return refuse_{self.number}({form});"

    @property
    def on_source(self):
        return {"reverted": None, "amended": self.line() + "\n" + self.line("amended")}.get(
            self.fate, self.line()
        )

    @property
    def wanted(self):
        """What the branch should have in the end."""
        had = self.backport not in (None, "undone")
        if self.excluded or not (had or self.labelled):
            return None
        return self.line("old") if self.backport == "adapted" else self.on_source


class Story:
    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.lines = {"main": {}, "rel": {}}
        self.names = {"main": {name: name for name in FILES}, "rel": {name: name for name in FILES}}
        self.features = [self.invent(number) for number in range(6)]
        project.commit("main", {name: text(name=name) for name in FILES}, "Start")
        project.branch("rel")
        scripts = [self.script(feature) for feature in self.features] + [self.rename()]
        self.to_roll_up = []
        while scripts:
            script = self.random.choice(scripts)
            if next(script, "end") == "end":
                scripts.remove(script)
        self.roll_up()
        exclude = [
            {"change": pull.number, "reason": "no"}
            for one in self.features
            if one.excluded
            for pull in one.pulls
        ]
        project.set_policy({"branches": {"rel": {"exclude": exclude}}})

    def invent(self, number):
        fate, backport = self.random.choice(FATES), self.random.choice(BACKPORTS)
        if backport in ("adapted", "undone"):
            fate = "stays"
        excluded = backport in (None, "undone") and self.random.random() < 0.3
        return Feature(number, self.random.random() < 0.7, fate, backport, excluded)

    def render(self, name, lines):
        places = {5 + 15 * (number // 3): line for number, line in lines.items() if FILES[number % 3] == name}
        return text({at: f"{name} {at}\n{line}" for at, line in places.items() if line}, name)

    def edit(self, branch, feature, line):
        self.lines[branch][feature.number] = line
        name = FILES[feature.number % 3]
        return {self.names[branch][name]: self.render(name, self.lines[branch])}

    def land(self, feature, line, title):
        method = self.random.choice(["squash", "squash", "merge", "rebase"])
        labels = ["backport rel"] * feature.labelled
        files = self.edit("main", feature, line)
        feature.pulls.append(self.project.merged_pull(files, title=title, method=method, labels=labels))

    def script(self, feature):
        title = f"Check number {feature.number}"
        self.land(feature, feature.line(), title)
        yield
        cited = f"{title}\n\n(cherry picked from commit {feature.pulls[0].merge_commit})"
        if feature.backport == "rolled up":
            self.to_roll_up.append(feature)
        elif feature.backport:
            line = feature.line("old" if feature.backport == "adapted" else "")
            message = "By hand" if feature.backport == "silent" else cited
            self.project.commit("rel", self.edit("rel", feature, line), message)
        yield
        if feature.backport == "undone":
            self.project.commit("rel", self.edit("rel", feature, None), f'Revert "{title}"')
        if feature.fate != "stays":
            self.land(feature, None, f'Revert "{title}"')
        yield
        if feature.fate in ("relanded", "amended"):
            again = self.random.choice(['Revert "Revert "{}""', 'Reapply "{}"', "Reland: {}"])
            self.land(feature, feature.on_source, again.format(title))

    def rename(self):
        yield
        self.names["main"]["a.c"] = "lib/a.c"
        self.project.commit(
            "main", {"a.c": None, "lib/a.c": self.render("a.c", self.lines["main"])}, "Move a.c"
        )

    def roll_up(self):
        files = {}
        for feature in self.to_roll_up:
            files |= self.edit("rel", feature, feature.line())
        if files:
            self.project.commit("rel", files, "Several backports")


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORY_SEEDS", "4"))))
def test_the_commands_agree_and_the_advice_ends_with_what_was_wanted(project, backhaul, seed):
    story = Story(project, seed)
    clone = project.clone()

    def changes(where):
        return backhaul(where, "status", "--all").json["branches"][0]["changes"]

    found = changes(clone)
    assert changes(project.clone("--depth=1")) == found, "a shallow clone"

    owed = [change for change in found if change["state"] == "owed"]
    swept = backhaul(clone, "pick", "--pending", "--dry-run", code=None).results
    labelled = {pull.number for one in story.features if one.labelled for pull in one.pulls}
    assert {
        result["sources"][0]["pr"] for result in swept if result["status"] not in ("skipped", "present")
    } <= {change["pr"] for change in owed}
    assert {change["pr"] for change in owed if not change["alternative"]} & labelled <= {
        result["sources"][0]["pr"] for result in swept
    }

    for change in story.random.sample([change for change in found if change["pr"]], 4):
        [place] = backhaul(clone, "where", change["pr"]).json["branches"]
        assert place["state"] == change["state"], change
        picked = backhaul(
            project.clone("--depth=1"), "pick", change["pr"], "--to", "rel", "--dry-run", code=None
        ).result
        assert (picked["status"] == "present") == (change["state"] == "backported"), change

    for _ in found:
        blockers = [change for change in changes(clone) if change["blocks"]]
        if not blockers:
            break
        assert blockers[0]["state"] == "owed", blockers[0]
        backhaul(clone, *blockers[0]["next"].split()[1:])
        [backport] = project.open_pulls("rel")
        project.land(backport, story.random.choice(["squash", "merge", "rebase"]))

    backhaul(clone, "status", "--check")
    wanted = {feature.number: feature.wanted for feature in story.features}
    assert {name: project.read("rel", name) for name in FILES} == {
        name: story.render(name, wanted) for name in FILES
    }
