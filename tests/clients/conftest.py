import pytest

from tests.clients.desktop import Desktop


@pytest.fixture
async def desktop(tmp_path):
    desktop = Desktop(tmp_path / "home")
    yield desktop
    await desktop.close()
