"""The demonstration tells the truth, and bash completion offers what hamsift takes."""

import os
import re

import pytest

from support import mail
from support.programs import BUILD, SOURCE, completions, run


def test_the_demonstration_shows_a_verdict_change_and_cleans_up(scratch):
    [own] = mail.write_folder(scratch, [mail.message(mail.GTUBE).replace(b"\n", b"\r\n")])
    output = run(SOURCE / "samples/demo", BUILD, own.name, cwd=scratch).text
    shown = re.findall(r"^(\S+)\.eml\n(?:    .*\n)*?    X-Hamsift: (\w+)", output, re.MULTILINE)
    pitch = dict(shown[:4])["new/sales-pitch"]
    assert pitch != "spam"
    assert shown == [("new/meeting", "ham"), ("new/phishing", "spam"), ("new/prize", "spam"),
                     ("new/sales-pitch", pitch), ("new/sales-pitch", "spam"),
                     ("new/sales-pitch", pitch), (own.stem, "spam")]
    assert not os.path.exists(re.search(r"/tmp/hamsift-demo\.\w+", output)[0])


@pytest.mark.parametrize("line, offers", [
    ("re", {"refit", "reload", "reports", "reset", "resolve"}),
    ("-s spam ex", {"explain", "export"}),
    ("forget --since y", {"yesterday"}),
    ("spam --at", {"--attached"}),
    ("verify --r", {"--repair"}),
    ("check -u roo", {"root"}),
    ("check re", set()),
])
def test_completion(line, offers):
    assert completions(*line.split()) == offers
