import shutil
from pathlib import Path

import pytest

from engine import Engine
from tests.outside import data_file, missing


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


@pytest.fixture
def syzygy():
    return data_file("syzygy")


@pytest.fixture
def wdl_and_dtz(syzygy, tmp_path):
    """Syzygy's tables in two folders, as they are distributed."""
    for folder, other in ("wdl", "*.rtbz"), ("dtz", "*.rtbw"):
        shutil.copytree(syzygy, tmp_path / folder, ignore=shutil.ignore_patterns(other))
    return [tmp_path / "wdl", tmp_path / "dtz"]
