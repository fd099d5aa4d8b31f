"""Reads examples out of docs/, so that tests run them as they are written."""

import re
import textwrap

from .programs import SOURCE


def examples(page, heading):
    """The indented blocks under that heading, up to the next one."""
    text = (SOURCE / "docs" / page).read_text()
    section = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", text, re.M | re.S)[1]
    return [textwrap.dedent(block) for block in re.findall(r"(?:^    .*\n)+", section, re.M)]
