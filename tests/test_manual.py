"""The manual keeps up with the programs: nothing is missing from it, and its examples work."""

import re

import pytest

from support.daemon import DAEMON_USER
from support.programs import BUILD, SOURCE, completions, run

DOCUMENTS = [SOURCE / "README", SOURCE / "NEWS", *sorted((SOURCE / "docs").glob("*.md"))]


def page(name):
    return (SOURCE / "man" / name).read_text()


def entries(name):
    """The heads of a manual page's list items. A passing mention documents nothing."""
    return re.findall(r"^\.It (.*)", page(name), re.M)


def help_of(program, *command):
    return run(BUILD / program, *command, "--help").text


def commands():
    names = re.findall(r"^  ([a-z]+) ", help_of("hamsift").partition("Commands:")[2], re.M)
    assert {"spam", "eval", "doctor"} <= set(names)
    return names


def options(program, *command):
    """As they are typed, short and long."""
    pairs = re.findall(r"^  (?:(-\w), )?(--[a-z-]+)", help_of(program, *command), re.M)
    assert pairs
    return {option for pair in pairs for option in pair if option}


def documented_options(name):
    return {"-" + flag for entry in entries(name) for flag in re.findall(r"\bFl (\S+)", entry)}


def test_the_settings_are_those_of_the_daemon():
    table = re.findall(r'\{"([a-z_.]+)", (KEY_\w+)', (SOURCE / "src/config/keys.c").read_text())
    settings = {path for path, kind in table if kind != "KEY_GROUP"}
    assert "thresholds.spam" in settings
    heads = [re.match(r"Ic (.*?) No =", entry) for entry in entries("hamsift.conf.5")]
    assert {name for head in heads if head for name in head[1].split(" , ")} == settings


def test_the_commands_are_those_of_the_program():
    documented = {entry.split()[1] for entry in entries("hamsift.1") if entry.startswith("Cm ")}
    assert documented == set(commands()) == completions("")


def test_the_options_are_those_of_the_programs():
    by_command = {command: options("hamsift", command) for command in commands()}
    assert documented_options("hamsift.1") == set().union(*by_command.values())
    assert documented_options("hamsiftd.8") == options("hamsiftd")
    for command, taken in by_command.items():
        assert completions(command, "--") == {option for option in taken if option[1] == "-"}


def example_configurations():
    examples = page("hamsift.conf.5").partition(".Sh EXAMPLES")[2]
    blocks = re.findall(r"^\.Bd .*?\n(.*?)^\.Ed", examples, re.M | re.S)
    assert blocks
    return [*blocks, (SOURCE / "conf/hamsift.conf").read_text()]


@pytest.mark.parametrize("example", example_configurations(), ids=lambda text: str(len(text)))
def test_the_example_configurations_are_valid(scratch, example):
    """This machine need not have the user or the alias file that they name."""
    (scratch / "virtual").write_text("sales@example.org bob@example.org\n")
    config = scratch / "hamsift.conf"
    config.write_text(example.replace('user = "hamsift"', f'user = "{DAEMON_USER}"')
                      .replace("/etc/postfix", str(scratch)))
    assert run(BUILD / "hamsiftd", "-n", "-c", config).stderr == ""


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_links_lead_somewhere(document):
    text = document.read_text()
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        path = document.parent / target if target else document
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"
    for target in re.findall(r"\bdocs/[\w-]+\.md", text):
        assert (SOURCE / target).exists(), target


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", (SOURCE / "README").read_text(), re.M)
    assert {SOURCE / path for path in listed} == set((SOURCE / "docs").glob("*.md"))


def test_the_readme_gives_the_postfix_recipe():
    recipe = re.findall(r"^\w.*", (SOURCE / "conf/postfix/main.cf").read_text(), re.M)
    assert "\n".join(f"    {line}" for line in recipe) in (SOURCE / "README").read_text()
