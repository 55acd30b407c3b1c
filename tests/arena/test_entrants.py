"""What the players of a match are called, and where they run."""

import pytest

from ics.arena.entrants import DEFAULT_LIMITS, parse_entrants
from ics.errors import UserError
from tests.drivers import engines
from tests.drivers.test_program import wrapper


def names(*words):
    return [entrant.name for entrant in parse_entrants(words, DEFAULT_LIMITS, [])]


def test_engines_behind_an_interpreter_go_by_their_own_names(tmp_path):
    deep, shallow = (engines.uci(tmp_path, b"", b"id name Mine %d" % n, f"m{n}") for n in (4, 1))
    assert names(deep, shallow, deep, "name=Copy") == ["Mine 4", "Mine 1", "Copy"]


def test_namesakes_go_by_their_commands_or_else_their_places(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = wrapper(tmp_path, engines.uci(tmp_path, b"")).name
    assert names(f"{script} 4", f"{script} 1") == [f"{script} 4", f"{script} 1"]
    assert names(script, script) == [f"{script}#1", f"{script}#2"]


def test_a_player_has_a_directory_of_its_own(tmp_path):
    engines.python_file(tmp_path)
    first, second = parse_entrants(["mine.py", f"dir={tmp_path}", "level:1"], DEFAULT_LIMITS, [])
    assert (first.program.directory, second.program.directory) == (tmp_path, None)
    with pytest.raises(UserError, match="no folder"):
        names("level:1", f"dir={tmp_path / 'nowhere'}", "level:2")
