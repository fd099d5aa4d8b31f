"""A Maildir to put mail in and move it around, as a mail server and a user would.

    box = Maildir(scratch / "Maildir")
    path = box.add(mail.ham(1), flags="S", days=3)
    box.move(path, ".Junk")
"""

import itertools
import os
import time


class Maildir:
    def __init__(self, top):
        self.top = top
        self._numbers = itertools.count(1)
        self.folder("")

    def __fspath__(self):
        return str(self.top)

    __str__ = __fspath__

    def folder(self, name):
        for part in ("cur", "new", "tmp"):
            (self.top / name / part).mkdir(parents=True, exist_ok=True)
        return self.top / name

    def add(self, content, folder="", flags="S", days=10):
        """A message that arrived `days` ago. With `flags` None, no mail client has seen it."""
        name = f"{next(self._numbers)}.mx"
        path = self.folder(folder) / (f"new/{name}" if flags is None else f"cur/{name}:2,{flags}")
        path.write_bytes(content)
        return set_age(path, days)

    def fill(self, write, seeds, folder="", **options):
        return [self.add(write(seed), folder, **options) for seed in seeds]

    def move(self, path, folder, flags="S"):
        return path.rename(self.folder(folder) / f"cur/{path.name.partition(':')[0]}:2,{flags}")


def set_age(path, days):
    arrived = time.time() - days * 86400
    os.utime(path, (arrived, arrived))
    return path


def snapshot(top):
    """All that a reader must leave as it is."""
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns, path.lstat().st_size)
            for path in top.rglob("*")}
