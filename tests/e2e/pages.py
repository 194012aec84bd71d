"""Replays the sessions that the manual shows, on an 80-column terminal."""

import os
import re

import terminal
from harness import SOURCE, analyze, program, write

# What differs from run to run, or with a codec's version.
VARYING = [
    (r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "TIME"),
    (r"\d+ (s|min) ago", "AGE"),
    (r"[\d.]+ (B|KiB)\b", "SIZE"),
    (r"(size_bytes) .*", r"\1"),
    (r"/\S*/(?=orders)", "DIR/"),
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


def replay(commands, directory, path):
    """The output of each command."""
    script = "exec 2>&1\n" + "".join(f"{command}echo '{MARK}'\n" for command in commands)
    env = os.environ | {"LC_ALL": "C.UTF-8", "TMPDIR": str(directory), "PATH": path}
    shown = terminal.lines([program("bash"), "-ec", script], 80, cwd=directory, env=env)
    return "".join(line + "\n" for line in shown).split(MARK + "\n")[:-1]


def check(page, directory, path):
    commands, expected = zip(*session(SOURCE / "doc" / page), strict=True)
    shown = replay(commands, directory, path)
    for command, wanted, got in zip(commands, expected, shown, strict=True):
        assert steady(got) == steady(wanted), command


def sample(directory):
    """A new directory with a copy of the sample table, orders."""
    source, shop = SOURCE / "doc" / "sample", directory / "shop"
    for path in source.glob("orders/*/*.csv"):
        write(shop / path.relative_to(source), path.read_bytes())
    return shop


def analyzed_sample(directory):
    shop = sample(directory)
    analyze(shop / "orders")
    return shop
