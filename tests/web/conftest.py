import pytest

from tests.web.clients import Web


@pytest.fixture
async def stranger(unstarted):
    """Makes clients, each with its own cookies."""
    made = []

    def make():
        made.append(Web(unstarted))
        return made[-1]

    yield make
    for client in made:
        await client.session.close()


@pytest.fixture
async def web(stranger):
    return stranger()
