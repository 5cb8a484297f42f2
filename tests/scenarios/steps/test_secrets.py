"""What a command prints or writes does not carry a secret out."""

import base64
from pathlib import Path

import pytest

from support.samples import start, text
from support.steps import step

SECRET = "npm_4fQz81LmWx07RtYb"
FIX = {"a.txt": text({3: "fixed"})}


def files_with(folder, needle):
    return [path for path in folder.rglob("*") if path.is_file() and needle.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "env",
    [
        {"NPM_TOKEN": SECRET},
        {"DB_PASSWORD": SECRET},
        {"PIP_INDEX_URL": f"https://ci:{SECRET}@index.invalid/"},
    ],
)
def test_a_failing_step_that_prints_one_has_it_masked_everywhere(project, backhaul, tmp_path, env):
    [name] = env
    start(project, policy={"verify": [step(f'echo "it is ${name}"; echo "${name}" | base64; false')]})
    fix = project.merged_pull(FIX)
    run = backhaul(project.clone(), "--verbose", "pick", fix.number, "--to", "rel", env=env, code=1)

    [result] = run.result["steps"]
    assert result["tail"].startswith("it is ") and result["tail"].count("***") == 2
    seen = run.text + fix.comments[-1].body + Path(result["log"]).read_text()
    assert SECRET not in seen and base64.b64encode(env[name].encode()).decode()[:-4] not in seen


def test_a_runners_secret_stays_out_of_its_result(project, backhaul, tmp_path):
    start(project, policy={"verify": [step("echo $NPM_TOKEN; false")]})
    number = project.merged_pull(FIX).number
    backhaul(project.clone(), "pick", number, "--to", "rel", "--hand-off", tmp_path / "job/work")
    args = ("verify", "--hand-off", "work", "--result", "result.json")
    backhaul(tmp_path / "job", *args, env={"NPM_TOKEN": SECRET}, code=1)

    assert "***" in (tmp_path / "job/result.json").read_text()
    assert files_with(tmp_path / "job", SECRET) == []


@pytest.mark.parametrize(
    "policy",
    [
        {"generate": [step("echo $NPM_TOKEN >b.txt", outputs="b.txt")]},
        {"format": ["echo $NPM_TOKEN >>a.txt"]},
    ],
)
def test_a_step_that_writes_one_into_a_file_fails(project, backhaul, policy):
    start(project, policy=policy)
    number = project.merged_pull(FIX).number
    run = backhaul(project.clone(), "pick", number, "--to", "rel", env={"NPM_TOKEN": SECRET}, code=1)

    assert run.result["steps"][0]["detail"].startswith("it wrote a secret (NPM_TOKEN) into")
    assert project.open_pulls() == []


def test_ordinary_values_and_those_that_a_file_had_are_no_alarm(project, backhaul):
    env = {"USE_TOKEN": "true", "DB_PASSWORD": "postgres", "SSH_KEY": "/etc/ssh/key", "TEST_KEY": SECRET}
    generate = step("echo $USE_TOKEN $DB_PASSWORD $SSH_KEY >>b.txt", outputs="b.txt")
    start(project, {"b.txt": f"{SECRET}\n"}, {"generate": [generate]})
    backhaul(project.clone(), "pick", project.merged_pull(FIX).number, "--to", "rel", env=env)

    assert project.read(project.open_pulls()[0].head, "b.txt") == f"{SECRET}\ntrue postgres /etc/ssh/key\n"
