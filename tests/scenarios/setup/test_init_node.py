"""The steps that `init` writes for npm and pnpm, unedited."""

import json
import os

from support.backhaul import ROOT
from support.initialised import Initialised, confirming

WRONG = "exports.half = n => Math.floor(n / 2)\n"
RIGHT = "exports.half = n => n / 2\n"
HEAD = "const test = require('node:test')\nconst assert = require('assert')\nconst {{half}} = require('{}')\n"
EVEN = "test('even numbers', () => {\n  assert.equal(half(4), 2)\n})\n"
ODD = "test('odd numbers', () => {\n  assert.equal(half(3), 1.5)\n})\n"


def package(name, script="node --test", **more):
    return json.dumps({"name": name, "version": "1.0.0", "scripts": {"test": script}, **more})


def test_npm(repo, backhaul):
    old = HEAD.format("..") + EVEN
    project = Initialised(
        repo, backhaul, {"package.json": package("tiny"), "index.js": WRONG, "test/a.js": old}
    )

    assert confirming(project.pick({"index.js": RIGHT, "test/a.js": old + ODD})) == ["test.odd numbers"]


def test_a_pnpm_workspace_whose_packages_use_each_other(repo, backhaul):
    backhaul.env["PATH"] = f"{(ROOT / 'node_modules/.bin').resolve()}:{os.environ['PATH']}"
    old = HEAD.format("tiny") + EVEN
    files = {
        "package.json": package("all", "pnpm -r test", private=True),
        "pnpm-workspace.yaml": "packages: ['packages/*']\n",
        "packages/tiny/package.json": json.dumps({"name": "tiny", "version": "1.0.0"}),
        "packages/tiny/index.js": WRONG,
        "packages/app/package.json": package("app", dependencies={"tiny": "workspace:*"}),
        "packages/app/test/a.js": old,
    }
    project = Initialised(repo, backhaul, files)

    result = project.pick({"packages/tiny/index.js": RIGHT, "packages/app/test/a.js": old + ODD})

    assert confirming(result) == ["test.odd numbers"]


def test_tape_names_a_test_above_its_assertions(repo, backhaul):
    tape = """let count = 0
global.test = (name, run) => {
  console.log(`# ${name}`)
  run({equal: (a, b) => console.log(`${a === b ? 'ok' : 'not ok'} ${++count} should be strictly equal`)})
}
require(`../${process.argv[2]}`)
console.log(`1..${count}`)
"""
    old = "const {half} = require('..')\n" + EVEN.replace("()", "assert")
    files = {"package.json": package("tiny", "node bin/tape test/a.js"), "bin/tape": tape, "test/a.js": old}
    project = Initialised(repo, backhaul, files | {"index.js": WRONG})

    result = project.pick({"index.js": RIGHT, "test/a.js": old + ODD.replace("()", "assert")})

    assert confirming(result) == ["odd numbers: should be strictly equal"]
