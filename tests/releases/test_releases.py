"""What each release offered keeps working. tests/store/test_samples.py opens their databases."""

import tomllib
from pathlib import Path

import pytest

from engine import Engine
from ics.commands import catalog
from ics.commands.registry import COMMANDS
from ics.config import load_settings
from ics.core.account import Account
from ics.errors import UserError
from ics.server import running
from tests.doubles import ScriptedThinker
from tests.releases import ladder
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


def test_the_levels_below_full_strength_choose_its_moves(release):
    bach = Engine()
    played = [line for level in ladder.LEVELS for line in ladder.games(bach, level)]
    assert played == (release / "ladder.txt").read_text().splitlines()


def test_an_abbreviation_means_the_command_that_it_meant(release):
    catalog.load()
    offered = (release / "surface.txt").read_text().splitlines()
    words = [line.removeprefix("fics% ") for line in offered if line.startswith("fics% ")]
    player, changed = Account("Ann", 1), []
    names = [w for w in words if w in COMMANDS and COMMANDS[w].rank.is_shown_to(player)]
    for name in (name for name in names if not COMMANDS[name].in_full):
        for short in (name[:length] for length in range(1, len(name))):
            if short not in words and sum(other.startswith(short) for other in names) == 1:
                try:
                    changed += [short] * (catalog.find(short, player).name != name)
                except UserError:
                    changed.append(short)
    assert not " ".join(changed)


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
