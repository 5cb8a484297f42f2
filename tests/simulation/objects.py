"""git's objects and refs, read and written as files. A process for each would take most of the time."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from support.git import git_bytes, to_bytes, to_text

Files = Mapping[str, str]
SUBMODULE = "Subproject commit "  # How the content of a submodule's entry starts.


@dataclass(frozen=True)
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    time: int
    authored: int
    message: str


class GitFolder:
    """A bare repository, or a clone's `.git`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def refs(self, prefix: str = "refs/") -> dict[str, str]:
        found = {}
        if (packed := self.path / "packed-refs").exists():
            rows = (line.split() for line in packed.read_text().splitlines() if line[0] not in "#^")
            found = {name: target for target, name in rows if name.startswith(prefix)}
        for folder, _, names in os.walk(self.path / prefix):
            for name in names:
                path = os.path.join(folder, name)
                if not name.endswith(".lock") and len(target := _read(path).strip()) == 40:
                    found[path[len(str(self.path)) + 1 :]] = target.decode()
        return dict(sorted(found.items()))

    def set_ref(self, name: str, target: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / "new-ref").write_text(f"{target}\n")
        (self.path / "new-ref").replace(self.path / name)

    def loose(self) -> set[str]:
        root = f"{self.path}/objects"
        folders = (name for name in os.listdir(root) if len(name) == 2)
        return {two + rest for two in folders for rest in os.listdir(f"{root}/{two}") if len(rest) == 38}

    def place_of(self, name: str) -> str:
        return f"{self.path}/objects/{name[:2]}/{name[2:]}"

    def take(self, other: "GitFolder") -> None:
        """Gets the other's loose objects."""
        for name in other.loose() - self.loose():
            os.makedirs(os.path.dirname(self.place_of(name)), exist_ok=True)
            os.link(other.place_of(name), self.place_of(name))

    def write(self, kind: str, body: bytes) -> str:
        raw = b"%b %d\0%b" % (kind.encode(), len(body), body)
        name = hashlib.sha1(raw).hexdigest()
        if not os.path.exists(place := self.place_of(name)):
            os.makedirs(os.path.dirname(place), exist_ok=True)
            Path(place).write_bytes(zlib.compress(raw, 1))
        return name

    def write_tree(self, files: Files) -> str:
        entries, folders = {}, dict[str, dict[str, str]]()
        for path, text in files.items():
            name, is_folder, rest = path.partition("/")
            if is_folder:
                folders.setdefault(name, {})[rest] = text
            elif text.startswith(SUBMODULE):
                entries[name] = (f"160000 {name}", text.removeprefix(SUBMODULE))
            else:
                entries[name] = (f"100644 {name}", self.write("blob", to_bytes(text)))
        entries |= {f"{name}/": (f"40000 {name}", self.write_tree(each)) for name, each in folders.items()}
        rows = (to_bytes(row) + b"\0" + bytes.fromhex(name) for _, (row, name) in sorted(entries.items()))
        return self.write("tree", b"".join(rows))

    def write_commit(
        self, files: Files, parents: Iterable[str], message: str, time: int, authored: int
    ) -> str:
        who = "author <author@example.com>"
        lines = [f"tree {self.write_tree(files)}", *(f"parent {parent}" for parent in parents)]
        lines += [
            f"author {who} {authored} +0000",
            f"committer {who} {time} +0000",
            "",
            message.rstrip("\n"),
            "",
        ]
        return self.write("commit", to_bytes("\n".join(lines)))


class Objects:
    """Reads from any of some repositories. An id that none of them has is a KeyError."""

    def __init__(self, *folders: GitFolder) -> None:
        self.folders = folders
        self._raw: dict[str, tuple[str, bytes]] = {}
        self._files: dict[str, Files] = {}
        self._commits: dict[str, Commit] = {}

    def read(self, name: str) -> tuple[str, bytes]:
        """Its kind and content."""
        if name not in self._raw:
            self._raw[name] = self._load(name)
        return self._raw[name]

    def exists(self, name: str) -> bool:
        try:
            return bool(self.read(name))
        except KeyError:
            return False

    def commit(self, name: str) -> Commit:
        """Also the one that a tag names."""
        if name not in self._commits:
            kind, body = self.read(name)
            head, _, message = to_text(body).partition("\n\n")
            rows = [line.split(" ") for line in head.split("\n")]
            if kind == "tag":
                return self.commit(rows[0][1])
            parents = tuple(row[1] for row in rows if row[0] == "parent")
            authored, time = (int(row[-2]) for row in rows if row[0] in ("author", "committer"))
            self._commits[name] = Commit(name, rows[0][1], parents, time, authored, message)
        return self._commits[name]

    def files(self, name: str) -> Files:
        """Those of a tree, a commit or a tag."""
        if name not in self._files:
            kind, body = self.read(name)
            self._files[name] = self._tree(body) if kind == "tree" else self.files(self.commit(name).tree)
        return self._files[name]

    def history(self, *tips: str) -> dict[str, Commit]:
        found, waiting = {}, list(tips)
        while waiting:
            if (commit := self.commit(waiting.pop())).id not in found:
                found[commit.id] = commit
                waiting += commit.parents
        return found

    def between(self, base: str, tip: str) -> list[Commit]:
        """`base..tip`, parents first."""
        old = self.history(base)
        new = [commit for commit in self.history(tip).values() if commit.id not in old]
        return sorted(new, key=lambda commit: (len(self.history(commit.id)), commit.id))

    def merge_base(self, one: str, other: str) -> str:
        shared = self.history(one).keys() & self.history(other).keys()
        shared -= {parent for name in shared for parent in self.commit(name).parents}
        return max(shared, key=lambda name: (self.commit(name).time, name))

    def _tree(self, body: bytes) -> Files:
        files: dict[str, str] = {}
        while body:
            row, _, body = body.partition(b"\0")
            (mode, name), entry, body = to_text(row).split(" ", 1), body[:20].hex(), body[20:]
            if mode == "40000":
                files |= {f"{name}/{path}": text for path, text in self.files(entry).items()}
            else:
                files[name] = SUBMODULE + entry if mode == "160000" else to_text(self.read(entry)[1])
        return files

    def _load(self, name: str) -> tuple[str, bytes]:
        for folder in self.folders:
            if packed := _read(folder.place_of(name)):
                head, _, body = zlib.decompress(packed).partition(b"\0")
                return head.split()[0].decode(), body
        for folder in self.folders:
            if any((folder.path / "objects/pack").glob("*.idx")):
                answer = git_bytes(folder.path, "cat-file", "--batch", stdin=f"{name}\n".encode())
                head, _, body = answer.partition(b"\n")
                if not head.endswith(b"missing"):
                    return head.split()[1].decode(), body[:-1]
        raise KeyError(name)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        return b""
