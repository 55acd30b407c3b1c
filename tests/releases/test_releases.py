"""What each release offered keeps working. tests/store/test_samples.py opens their databases."""

import tomllib
from pathlib import Path

import pytest

from ics.config import load_settings
from ics.server import running
from tests.doubles import ScriptedThinker
from tests.releases.surface import surface

pytestmark = pytest.mark.parametrize(
    "release",
    [path.parent for path in Path(__file__).parent.glob("*/surface.txt")],
    ids=lambda folder: folder.name,
)


def test_its_commands_flags_routes_and_functions_are_all_here(release):
    offered = set((release / "surface.txt").read_text().splitlines())
    assert offered - surface() == set()


def test_nothing_that_it_offered_has_a_new_required_argument(release):
    offered = set((release / "surface.txt").read_text().splitlines())
    required = (line for line in surface() - offered if line.endswith(" (required)"))
    for line in required:
        owner = line.partition("(")[0] if ": " in line else f"{line.rsplit(' ', 2)[0]} --help"
        assert owner not in offered, line


def leaves(table, place=()):
    for key, value in table.items():
        yield from (leaves(value, (*place, key)) if type(value) is dict else [(place, key, value)])


async def test_its_settings_mean_what_they_did_and_start_a_server(release, tmp_path):
    text = (release / "config.toml").read_text()
    settings = load_settings(release / "config.toml")
    read = {(place, key): value for place, key, value in leaves(settings.model_dump())}
    for place, key, value in leaves(tomllib.loads(text)):
        assert read[place, key] == value or (read[place, key], value) == (None, "")

    local = text.replace("port = 5000", "port = 0").replace("port = 8000", "port = 0")
    (tmp_path / "config.toml").write_text(local.replace('data = ""', 'data = "data"'))
    settings = load_settings(tmp_path / "config.toml")
    async with running(settings, thinker=ScriptedThinker()) as server:
        await server.house
        assert len(server.services.hall.presence) == len(settings.house_bots) == 9
