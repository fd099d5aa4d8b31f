"""What a systemd unit allows."""

import re

from .programs import run


def unit_values(unit, key):
    return re.findall(rf"^{key}=(.*)", unit.read_text(), re.MULTILINE)


def system_calls(name):
    """Expands a set such as @chown."""
    if not name.startswith("@"):
        return {name}
    members = re.findall(r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", name).text,
                         re.MULTILINE)
    return set().union(*map(system_calls, members))


def allowed_calls(unit):
    allowed = set()
    for value in unit_values(unit, "SystemCallFilter"):
        calls = set().union(*map(system_calls, value.lstrip("~").split()))
        allowed = allowed - calls if value.startswith("~") else allowed | calls
    return allowed
