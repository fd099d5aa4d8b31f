"""Shows pytest each case of the C test programs, which are built from tests/unit/NAME.c."""

import pytest

from .programs import BUILD, SOURCE, run

ENVIRONMENT = {"G_TEST_SRCDIR": str(SOURCE), "G_TEST_BUILDDIR": str(BUILD)}


def is_unit_program(path):
    return path.parent.name == "unit" and path.suffix == ".c" and "g_test_run" in path.read_text()


class UnitProgram(pytest.File):
    def collect(self):
        program = BUILD / "tests/unit" / self.path.stem
        listing = run(program, "-l", env=ENVIRONMENT).text
        cases = [word for word in listing.split() if word.startswith("/")]
        assert cases, f"{program} lists no tests"
        for case in cases:
            yield UnitCase.from_parent(self, name=case, program=program)


class UnitCase(pytest.Item):
    def __init__(self, *, program, **arguments):
        super().__init__(**arguments)
        self.program = program
        self.add_marker("unit")
        if "concurrent" in self.name:
            self.add_marker("concurrent")

    def runtest(self):
        output = run(self.program, "-p", self.name, env=ENVIRONMENT).text
        if "# SKIP" in output:
            pytest.skip(output.partition("# SKIP")[2].splitlines()[0])

    def repr_failure(self, excinfo):
        return str(excinfo.value)

    def reportinfo(self):
        return self.path, 0, self.name
