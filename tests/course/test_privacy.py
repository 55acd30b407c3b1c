"""Only its owner and the staff can tell which handle a course id belongs to."""

import pytest

from ics.commands.registry import COMMANDS
from tests.harness import PASSWORD

ENDING_OR_ASKING = {"quit", "register", "password"}


@pytest.fixture(params=["jdoe2", "jdoe"])  # the second could be a handle
async def course_id(request, unstarted):
    server = await unstarted.start(course={"staff": ["Helper"]})
    await server.register("Nightowl")
    await server.sql(f"UPDATE accounts SET login_key = '{request.param}'")
    owner, _ = await server.start_game("Nightowl", "Bob")
    await owner.ask("resign", "jsave")
    return request.param


@pytest.mark.parametrize("registered", [False, True])
async def test_no_command_tells_a_stranger(unstarted, course_id, registered):
    client = await (unstarted.login("Eve") if registered else unstarted.guest())
    for name in COMMANDS.keys() - ENDING_OR_ASKING:
        for form in ("{}", "{} 1", "{} hello", "1 {}", "notify {}", "Bob {}", "%01 {} 1"):
            line = f"{name} {form.format(course_id)}"
            answers = [
                await client.ask(line.replace(course_id, each)) for each in (course_id, "jdox")
            ]
            assert ("Nightowl" in answers[0]) <= ("Nightowl" in answers[1]), line
    assert "Nightowl" not in await client.ask(f"register {course_id} password")


async def test_no_login_or_page_tells_a_stranger(unstarted, course_id, web):
    client = await unstarted.connect()
    client.send(course_id, "guess")
    assert "Nightowl" not in await client.expect("Invalid password.*")
    for path in ("/login", "/register"):
        response = await web.post_form(path, name=course_id, password="guess", again="guess")
        assert response.status == 403 and "Nightowl" not in response.page
    await web.log_in("Eve")
    for path in ("/players/{}", "/grades/{}", "/api/players/{}", "/api/players/{}/games"):
        response = await web.get(path.format(course_id))
        assert response.status >= 400 and "Nightowl" not in response.page


async def test_the_owner_and_the_staff_can(unstarted, course_id):
    owner = await unstarted._enter(await unstarted.connect(), [course_id, PASSWORD], ())
    for client in (
        owner,
        await unstarted.login("Helper"),
        await unstarted.login("Boss", admin=True),
    ):
        assert "Finger of Nightowl" in await client.ask(f"finger {course_id}")
