"""The includes in src/ keep to the table of folders in docs/architecture.md."""

import collections
import re
from pathlib import Path

from support.programs import SOURCE

# How the headers of each library in the table start.
HEADERS = {"libmilter": "libmilter/", "libsystemd": "systemd/", "libpq": "libpq", "ICU": "unicode/",
           "libconfig": "libconfig", "GMime": "gmime/", "Gumbo": "gumbo", "SQLite": "sqlite3"}

TABLE = (SOURCE / "docs/architecture.md").read_text().partition("| folder in `src/` |")[2]
ROWS = re.findall(r"^\| `([\w/]+)` \|.*\|(.*)\|$", TABLE.partition("\n\n")[0], re.M)
FOLDERS = [folder for folder, _ in ROWS]
SOURCES = sorted(path.relative_to(SOURCE / "src") for path in (SOURCE / "src").rglob("*.[ch]"))


def includes(opening):
    """Each source file with each header that it names after `opening`."""
    found = [(path, header) for path in SOURCES for header in re.findall(
        rf'^#\s*include {opening}(.*?)[">]', (SOURCE / "src" / path).read_text(), re.M)]
    assert found
    return found


def may_include(folder, other):
    return (folder.is_relative_to(other) or other.is_relative_to(folder)
            or FOLDERS.index(str(other)) > FOLDERS.index(str(folder)))


def test_the_table_has_every_folder():
    assert set(FOLDERS) == {str(path.parent) for path in SOURCES}


def test_no_two_files_share_a_name():
    names = collections.Counter(path.name for path in SOURCES)
    assert {name for name, count in names.items() if count > 1} == {"main.c"}


def test_includes_point_down_the_table():
    for path, header in includes('"'):
        assert may_include(path.parent, Path(header).parent), f"{path} includes {header}"


def test_a_private_header_stays_in_its_folder():
    private = {path for path in SOURCES if re.search(
        r"Private to[\s*]+(this[\s*]+folder|\w+/)", (SOURCE / "src" / path).read_text())}
    assert private
    for path, header in includes('"'):
        assert Path(header) not in private or Path(header).parts[0] == path.parts[0], path


def test_each_library_keeps_to_its_folders():
    stated = {(library, folder) for folder, cell in ROWS for library in re.findall(r"\w+", cell)}
    assert stated == {(library, str(path.parent)) for path, header in includes("<")
                      for library, start in HEADERS.items() if header.startswith(start)}
