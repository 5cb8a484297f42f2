"""Authors, messages, trailers and signatures."""

import subprocess

import pytest

from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"})}
SIGN_OFF = "Signed-off-by: maintainer <maintainer@example.com>"
MESSAGES = {
    "subject only": "Fix a",
    "body": "Fix a\n\nIt was wrong.\n\n# Not a comment\n    indented",
    "trailers": "Fix a\n\nWhy.\n\nCo-authored-by: reviewer <reviewer@example.com>\n"
    "Signed-off-by: author <author@example.com>",
    "own sign-off": f"Fix a\n\n{SIGN_OFF}",
    "subject like a trailer": "docs: fix a",
    "picked before": f"Fix a\n\n(cherry picked from commit {'1' * 40})",
    "dashes": "Fix a\n\n---\nnotes\n\nFixes: #12",
}


@pytest.fixture
def repo(repo):
    start(repo)
    return repo


def pick(backhaul, repo, *args, **options):
    return repo.show(backhaul(repo, "pick", *args, "--to", "rel", "--local", **options).result["head"])


@pytest.mark.parametrize("flags", [(), ("--signoff",)], ids=["plain", "signoff"])
@pytest.mark.parametrize("message", MESSAGES)
def test_writes_the_message_that_git_would(repo, backhaul, message, flags):
    fix = repo.commit("main", FIX, MESSAGES[message])
    clone = repo.clone("--branch=rel")
    clone.git("cherry-pick", "-x", *flags, fix)

    assert pick(backhaul, repo, fix, *flags).message == clone.show("HEAD").message


def test_keeps_the_author_and_commits_as_the_user(repo, backhaul):
    fix = repo.show(repo.commit("main", FIX))
    picked = pick(backhaul, repo, fix.id)

    assert (picked.author, picked.author_email) == ("author", "author@example.com")
    assert picked.author_date == fix.author_date
    assert (picked.committer, picked.committer_email) == ("maintainer", "maintainer@example.com")


def test_takes_the_committer_from_the_environment(repo, backhaul):
    env = {"GIT_COMMITTER_NAME": "reviewer", "GIT_COMMITTER_EMAIL": "reviewer@example.com"}
    picked = pick(backhaul, repo, repo.commit("main", FIX), "--signoff", env=env)

    assert picked.committer == "reviewer"
    assert picked.message.endswith("Signed-off-by: reviewer <reviewer@example.com>\n")


def test_the_policy_can_ask_for_a_sign_off(repo, backhaul):
    repo.set_policy({"signoff": True})

    assert SIGN_OFF in pick(backhaul, repo, repo.commit("main", FIX)).message


def test_a_message_in_another_encoding_stays_readable(repo, backhaul):
    fix = repo.commit("main", FIX, "Répare le café".encode("latin-1"), encoding="ISO-8859-1")

    assert pick(backhaul, repo, fix).subject == "Répare le café"


def test_signs_every_commit_when_git_is_set_to(repo, backhaul, tmp_path):
    key, signers = tmp_path / "key", tmp_path / "signers"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers.write_text("maintainer@example.com " + key.with_suffix(".pub").read_text())
    settings = {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key}
    for name, value in (settings | {"gpg.ssh.allowedSignersFile": signers}).items():
        repo.git("config", name, value)
    repo.set_policy({"generate": [{"name": "copy", "run": "cp a.txt copy.txt", "outputs": "copy.txt"}]})

    picked = pick(backhaul, repo, repo.commit("main", FIX))

    assert repo.git("log", "--format=%G?", f"rel..{picked.id}").split() == ["G", "G"]


def test_a_signature_that_cannot_be_made_is_an_error(repo, backhaul, tmp_path):
    for name, value in {
        "commit.gpgSign": "true",
        "gpg.format": "ssh",
        "user.signingKey": tmp_path / "no",
    }.items():
        repo.git("config", name, value)
    run = backhaul(repo, "pick", repo.commit("main", FIX), "--to", "rel", "--local", code=3)

    assert "sign" in str(run.error).lower()
    assert sorted(repo.branches()) == ["main", "rel"]


def test_warns_when_the_target_requires_signatures(project, backhaul):
    start(project)
    unsigned = project.git("cat-file", "commit", "rel")
    signed = unsigned.replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n", 1
    )
    project.branch("rel", project.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=signed.encode()))
    project.rules = {"rel": ["required_signatures"]}
    result = backhaul(project.clone(), "pick", project.merged_pull(FIX).number, "--to", "rel").result

    assert "sign" in " ".join(result["warnings"])


def test_origin_is_recorded_in_the_commit_and_in_the_pull_request(project, backhaul):
    start(project)
    message = "Fix a (#1)\n\nCo-authored-by: reviewer <reviewer@example.com>"
    fix = project.merged_pull(FIX, body="Not the commit message.", message=message)
    backhaul(project.clone(), "pick", fix.number, "--to", "rel")

    [backport] = project.open_pulls()
    assert (
        project.show(backport.head).message == f"{message}\n(cherry picked from commit {fix.merge_commit})\n"
    )
    assert fix.merge_commit[:7] in backport.body
