"""The includes in src/ keep to the table of folders in docs/architecture.md."""

import re

from support.programs import SOURCE

# How the headers of each library in the table start.
HEADERS = {"libmilter": "libmilter/", "libsystemd": "systemd/", "libpq": "libpq", "ICU": "unicode/",
           "libconfig": "libconfig", "GMime": "gmime/", "Gumbo": "gumbo", "SQLite": "sqlite3"}

TABLE = (SOURCE / "docs/architecture.md").read_text().partition("| folder in `src/` |")[2]
ROWS = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", TABLE.partition("\n\n")[0], re.M)
FOLDERS = [folder for folder, _ in ROWS]


def includes(opening):
    """Each source file with each header that it names after `opening`."""
    found = [(path, header) for path in sorted((SOURCE / "src").glob("*/*.[ch]"))
             for header in re.findall(rf'^#\s*include {opening}(.*?)[">]', path.read_text(), re.M)]
    assert found
    return found


def test_the_table_has_every_folder():
    assert set(FOLDERS) == {path.parent.name for path in (SOURCE / "src").rglob("*.[ch]")}


def test_includes_point_down_the_table():
    for path, header in includes('"'):
        allowed = FOLDERS[FOLDERS.index(path.parent.name):]
        assert header.partition("/")[0] in allowed, f"{path} includes {header}"


def test_a_private_header_stays_in_its_folder():
    for path, header in includes('"'):
        if not header.startswith(f"{path.parent.name}/"):
            assert "Private to this folder" not in (SOURCE / "src" / header).read_text(), path


def test_each_library_has_one_folder():
    stated = {(library, folder) for folder, cell in ROWS for library in re.findall(r"\w+", cell)}
    assert stated == {(library, path.parent.name) for path, header in includes("<")
                      for library, start in HEADERS.items() if header.startswith(start)}
