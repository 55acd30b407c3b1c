import codecs
import tomllib
from pathlib import Path

import pytest

from engine.levels import BACHS
from ics.config import load_settings, shipped
from ics.errors import UserError
from ics.settings import Settings

TEXT = '# für alle\n[server]\nname = "Café"\nport = 5100\n'


def load(tmp_path, content):
    path = tmp_path / "config.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_settings(path)


def keys(table, prefix=""):
    return {
        found
        for key, value in table.items()
        for found in (keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key])
    }


def test_the_shipped_file_shows_every_setting_with_its_default():
    path = shipped("config.toml")
    assert load_settings(path) == Settings()
    assert keys(tomllib.loads(path.read_text(encoding="utf-8"))) == keys(Settings().model_dump())


def test_the_two_spare_bachs_are_off_until_a_section_names_them():
    assert not {"CPEBach", "JCBach"} & Settings().house_bots.keys()
    settings = Settings.model_validate({"bots": {"jcbach": {}, "CPEBach": {"level": 6}}})
    assert [settings.house_bots[name].level for name in ("JCBach", "CPEBach")] == [18, 6]
    assert list(settings.house_bots)[:4] == ["JSBach", "CPEBach", "JCBach", "StrongBach"]


def test_the_bachs_play_at_the_engines_levels():
    assert {name: Settings().bots[name].level for name in BACHS} == BACHS


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r").replace(" = ", "\u00a0= ").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    server = load(tmp_path, content).server
    assert (server.name, server.port) == ("Café", 5100)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[server]\nprot = 1", 'there is no setting server.prot. Did you mean "port"?'),
        ("house_games = 0", "house_games belongs under [pool]"),
        ('[server]\nname = "<b>"', "server.name is 1 to 60 letters"),
        ("[poll]", 'there is no setting poll. Did you mean "pool"?'),
        ("[bots.Newt]\nlevle = 3", 'there is no setting bots.Newt.levle. Did you mean "level"?'),
        ("[bots.Newt]\nrating = 900", "bots.Newt: level must be given"),
        ("[bots.R2D2]\nlevel = 3", "bots.R2D2: A handle is 3 to 17 letters"),
        (
            "[bots.JSBach]\nlevel = 21",
            "bots.JSBach.level should be less than or equal to 20, not 21",
        ),
        ('[server]\nport = "5000"', "server.port should be a valid integer, not '5000'"),
        ("[server]\nguests = 1", "server.guests should be a valid boolean, not 1"),
        ("[server]\ndata = 7", "server.data: should be a path in quotes"),
        ("[pool]\nwave_seconds = nan", "pool.wave_seconds should be"),
        ("pool = 3", "pool should be a section"),
        ('[tls]\nkey = "k.pem"', "tls: has a key but no certificate"),
        ("[server]\nport = ", "is not valid TOML"),
        ('[server]\ndata = "C:\\Users\\me"', "write a Windows path in single quotes"),
        pytest.param("#" * (2 << 20), "too large", id="large"),
    ],
)
def test_a_mistake_is_refused_with_its_name(tmp_path, text, complaint):
    with pytest.raises(UserError) as caught:
        load(tmp_path, text)
    assert complaint in str(caught.value) and "\n" not in str(caught.value)


def test_paths_are_relative_to_the_file(tmp_path):
    settings = load(tmp_path, '[server]\ndata = "db"\n[engine]\ntablebases = ["~/tb"]')
    assert settings.server.data == tmp_path / "db"
    assert settings.engine.tablebases == [Path.home() / "tb"]


def test_bots_are_changed_retired_and_added_on_top_of_the_bachs(tmp_path):
    text = "[bots.jackbach]\nlevel = 13\n[bots.JSBach]\nenabled = false\n[bots.Newt]\nlevel = 2"
    bots = load(tmp_path, text).house_bots
    assert set(bots) ^ set(Settings().house_bots) == {"JSBach", "Newt"}
    assert (bots["JackBach"].level, bots["JackBach"].rating) == (
        13,
        Settings().bots["JackBach"].rating,
    )
