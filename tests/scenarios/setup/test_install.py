"""Installed away from the checkout, in any of three ways, it does its main job."""

import os
import re
import shutil
import subprocess

import pytest

from support.backhaul import default_binary
from support.samples import start, text

BUILD = default_binary().parent
pytestmark = pytest.mark.skipif(BUILD.name != "build", reason="packages are made of the release build")


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def libraries_of(binary):
    return dict(re.findall(r"(\S+) => (.+) \(0x", run("ldd", binary)))


def install(way, folder):
    """Returns the prefix, which is not the one that it was made for."""
    if way == "cmake":
        run("cmake", "--install", BUILD, "--prefix", folder / "first")
        return (folder / "first").rename(folder / "moved here")
    if not shutil.which("dpkg-deb") or "CONDA_PREFIX" in os.environ:
        pytest.skip("packages are made of Debian's libraries")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", way, "-B", folder)
    if way == "DEB":
        run("dpkg-deb", "--extract", *folder.glob("*.deb"), folder / "root")
        return folder / "root/usr"
    [archive] = folder.glob("*.tar.gz")
    run("tar", "-xf", archive, "-C", folder)
    return (folder / archive.name.removesuffix(".tar.gz")).rename(folder / "moved here")


@pytest.mark.parametrize("way", ["cmake", "TGZ", "DEB"])
def test_runs_its_main_job_as_a_git_command(project, backhaul, tmp_path, way):
    prefix = install(way, tmp_path / "installed")
    start(project, policy={"verify": ["grep fixed a.txt"]})
    project.merged_pull({"a.txt": text({3: "fixed"})}, labels=["backport rel"])
    env = backhaul.environment({"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"})

    assert "passed" in run("git", "backhaul", "pick", "1", cwd=project.clone().path, env=env)
    assert len(project.open_pulls("rel")) == 1
    assert ".SS pick" in (prefix / "share/man/man1/git-backhaul.1").read_text()
    assert (prefix / "share/bash-completion/completions/backhaul").exists()
    if way != "cmake":
        loaded = libraries_of(prefix / "bin/backhaul")
        bundled = {name for name, path in loaded.items() if path.startswith(str(prefix))}
        assert bundled == {path.name for path in (prefix / "lib/backhaul").iterdir()}
        assert all(name in bundled for name in loaded if re.match("libgit2|libre2|libyaml|libfmt", name))
        libcurl = run("pkg-config", "--variable=libdir", "libcurl").strip() + "/libcurl.so.4"
        assert not bundled & set(libraries_of(libcurl)), "it would shadow the one that libcurl was built for"
        assert "ssh2" not in run("nm", "--dynamic", "--defined-only", prefix / "bin/backhaul")
        assert list(prefix.glob("share/doc/backhaul/bundled/libgit2*.copyright"))
