"""Programs and data from outside the project. A test skips without them, except in CI."""

import os
import shutil
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what}, and CI must run this test")
    pytest.skip(what)


def program(name):
    """The path of an installed program. Debian keeps chess programs in /usr/games."""
    found = shutil.which(name) or shutil.which(name, path="/usr/games:/usr/sbin")
    return found or missing(f"{name} is not installed")


def data_file(name):
    """A file of the public test data, which lies beside the checkout."""
    path = DATA / name
    return path if path.exists() else missing(f"{path} is absent")
