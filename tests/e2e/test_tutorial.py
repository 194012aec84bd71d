"""The manual's commands print what its pages show."""

import os

import pages
from harness import SOURCE, TOOLS


def test_tutorial(tmp_path):
    """It starts in the top of a built checkout."""
    (tmp_path / "tools").symlink_to(TOOLS)
    (tmp_path / "doc").symlink_to(SOURCE / "doc")
    pages.check("tutorial.md", tmp_path, os.environ["PATH"])


def test_show_page(tmp_path):
    pages.check("show.md", pages.analyzed_sample(tmp_path), f"{TOOLS}:{os.environ['PATH']}")


def test_readme(tmp_path):
    shop = pages.sample(tmp_path)
    pages.check("../README", shop, f"{TOOLS}:{os.environ['PATH']}")
