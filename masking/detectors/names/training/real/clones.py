"""Reads files from local clones of the repositories in repositories.toml, at the commits pinned there."""

import subprocess
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

REPOSITORIES: dict[str, str] = tomllib.loads(Path(__file__).with_name("repositories.toml").read_text("utf-8"))
LARGEST_FILE = 4 << 20


class MissingCloneError(Exception):
    """A repository is not in the folder, or lacks its pinned commit. The message says how to get it."""


class Clones:
    """A folder that holds each repository as OWNER/NAME. A bare clone is enough."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _git(self, repository: str, *arguments: str, stdin: bytes = b"") -> bytes:
        path = self.folder / repository
        done = subprocess.run(["git", "-C", path, *arguments], input=stdin, capture_output=True)
        if done.returncode:
            raise MissingCloneError(
                f"{path} is not a clone that holds commit {REPOSITORIES[repository]}. "
                f"Run: git clone --bare https://github.com/{repository} {path}"
            )
        return done.stdout

    def raw_files(self, repository: str, *patterns: str) -> Iterator[tuple[str, bytes]]:
        """The path and content of each file that matches a pattern, in which * also matches a slash."""
        listing = self._git(repository, "ls-tree", "-r", "-l", "-z", REPOSITORIES[repository])
        wanted = []
        for entry in filter(None, listing.decode(errors="replace").split("\0")):
            details, path = entry.split("\t", 1)
            _, _, blob, size = details.split()
            if size.isdigit() and int(size) < LARGEST_FILE and any(fnmatchcase(path, p) for p in patterns):
                wanted.append((path, blob, int(size)))
        blobs = "".join(f"{blob}\n" for _, blob, _ in wanted).encode()
        contents, position = self._git(repository, "cat-file", "--batch", stdin=blobs), 0
        for path, _, length in wanted:
            start = contents.index(b"\n", position) + 1
            yield path, contents[start : start + length]
            position = start + length + 1

    def texts(self, repository: str, *patterns: str) -> Iterator[str]:
        for _, content in self.raw_files(repository, *patterns):
            yield content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
