from pathlib import Path

import pytest

from engine import Engine
from tests.outside import missing


@pytest.fixture(scope="module")
def bach():
    return Engine()


def installed(path):
    return Path(path) if Path(path).exists() else missing(f"{path} is not installed")


@pytest.fixture
def gnuchess_book():
    return installed("/usr/share/games/gnuchess/book.bin")


@pytest.fixture
def gaviota():
    return installed("/usr/share/gaviotatb/gtb4")
