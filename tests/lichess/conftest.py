import pytest

from tests.lichess.clients import Api


@pytest.fixture
async def api(unstarted):
    """Makes an account with a token, by default a computer's, and a client that sends it."""
    made = []

    async def make(name="Bot", *, pool=False, label="", computer=True, **headers):
        login = await unstarted.store.accounts.login(name)
        key = login.id if login else await unstarted.register(name, computer=computer)
        made.append(Api(unstarted, await unstarted.store.tokens.add(key, label, pool, 0), headers))
        return made[-1]

    yield make
    for client in made:
        await client.session.close()
