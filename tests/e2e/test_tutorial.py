"""The sessions shown in the manual are what an 80-column terminal really shows."""

import os
import re

import pytest
import terminal
from harness import SOURCE, TOOLS, program

# What differs from run to run, or with a codec's version.
VARYING = [
    (r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "TIME"),
    (r"\d+ (s|min) ago", "AGE"),
    (r"[\d.]+ (B|KiB)\b", "SIZE"),
    (r"(size_bytes) .*", r"\1"),
    (r"/\S*/(?=lineitem|orders)", "DIR/"),
    (r".*\r\x1b\[K", ""),  # progress, on a slow machine
]
MARK = "--- end of command"


def steady(text):
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def session(page):
    """Each command of the page's console blocks, with the output shown for it."""
    text = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S))
    return re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", text, re.M)


def replay(commands, directory):
    """The output of each command, in a directory that stands for the checkout."""
    (directory / "tools").symlink_to(TOOLS)
    (directory / "doc").symlink_to(SOURCE / "doc")
    script = "exec 2>&1\n" + "".join(f"{command}echo '{MARK}'\n" for command in commands)
    env = os.environ | {"LC_ALL": "C.UTF-8"}
    shown = terminal.lines([program("bash"), "-ec", script], 80, cwd=directory, env=env)
    return "".join(line + "\n" for line in shown).split(MARK + "\n")[:-1]


@pytest.mark.parametrize("page", ["tutorial.md"])
def test_commands_print_what_the_page_shows(page, tmp_path):
    commands, expected = zip(*session(SOURCE / "doc" / page), strict=True)
    assert len(commands) > 10
    for command, wanted, got in zip(commands, expected, replay(commands, tmp_path), strict=True):
        assert steady(got) == steady(wanted), command
