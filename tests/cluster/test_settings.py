import subprocess
import sys

import pytest

from ics.cli.main import main

TLS = 'scheduler = "tls://127.0.0.1:1"\n'


@pytest.fixture
def refusal(tmp_path, capsys, monkeypatch):
    """The one line with which a server refuses these `[cluster]` settings."""
    monkeypatch.setattr("ics.cli.serve._log_to", lambda handler: None)

    def refusal(settings):
        config = tmp_path / "config.toml"
        config.write_text(f"[cluster]\n{settings}")
        assert main(["serve", "--port=0", f"--config={config}", f"--data={tmp_path}"]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refusal


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('scheduler = "127.0.0.1"', "is tcp://HOST:PORT or tls://HOST:PORT, not '127.0.0.1'"),
        ('scheduler = "http://127.0.0.1:1"', "is tcp://HOST:PORT or tls://HOST:PORT"),
        ('scheduler = "tcp://127.0.0.1:99999"', "is tcp://HOST:PORT or tls://HOST:PORT"),
        ('scheduler = "tcp://127.0.0.1:1"\nauthority = "a.pem"', "must start with tls://"),
        (TLS, "needs an authority and a certificate"),
        (TLS + 'authority = "a.pem"\ncertificate = "config.toml"', "a.pem: No such file"),
        (TLS + 'authority = "config.toml"\ncertificate = "config.toml"', "not a PEM certificate"),
    ],
)
def test_a_mistake_is_named(refusal, settings, cause):
    assert cause in refusal(settings)


def test_a_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install 'chess-ics[cluster]'" in refusal('scheduler = "tcp://127.0.0.1:1"')


def test_the_arena_takes_no_certificate_without_a_cluster(capsys):
    assert main(["arena", "level:1", "level:2", "--cluster-key", "key.pem"]) == 1
    assert "--cluster-key goes with --cluster" in capsys.readouterr().err


DEFAULT_SERVER = """
import asyncio, sys
import ics.cli.arena, ics.cli.serve
from ics.server import running
from ics.settings import Settings

async def serve():
    settings = {"server": {"port": 0, "data": "."}, "web": {"port": 0}}
    async with running(Settings.model_validate(settings)) as server:
        await server.house

asyncio.run(serve())
print(*sys.modules)
"""


def test_the_default_server_imports_nothing_of_the_cluster(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", DEFAULT_SERVER], cwd=tmp_path)
    modules = set(output.decode().split())
    assert "engine.searcher" in modules
    assert not modules & {"dask", "distributed", "tornado", "ics.cluster"}
