"""Three kits are handed in, play the real Bachs and each other with no client, and are graded."""

import asyncio
import contextlib

import pytest
from playwright.async_api import async_playwright, expect

from ics.cli.main import main
from ics.rules.outcome import Ending
from tests.cluster.processes import Cluster
from tests.course.school import School
from tests.hosting.conftest import zipped_kit
from tests.outside import program
from tests.waiting import until
from tests.web.browser import QUIET, Browser

STUDENTS = {"Pia": "python", "Jan": "java", "Cyd": "cpp"}
RUBRIC = "[course]\nhosted_only = true\nlast_games = 1\npool_games = 1"


async def hand_in_through_chromium(server, name, language):
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        browser = Browser(await chromium.new_page(), server, errors := [])
        browser.page.on("pageerror", errors.append)
        await browser.log_in(name)
        kit = {"name": "kit.zip", "mimeType": "application/zip", "buffer": zipped_kit(language)}
        await browser.page.get_by_label("Drop a zip").set_input_files(kit)
        await browser.press("Hand in")
        await expect(browser.page.locator("#versions")).to_contain_text("in use")
        await chromium.close()
    assert not errors


@pytest.mark.parametrize("where", ["here", "on a cluster"])
async def test_a_class_is_graded_with_no_client_running(where, host, tmp_path):
    program("javac"), program("g++")
    server, settings = host.server, {"engine": {"threads": 1, "hash_mb": 1}}
    server.thinker = None
    with contextlib.closing(Cluster(tmp_path)) as cluster:
        if where == "on a cluster":
            cluster.start_scheduler()
            workers = [cluster.start_worker(), cluster.start_worker()]
            settings["cluster"] = {"scheduler": cluster.address}
        await host.start({"bots": {"BachChoy": 7, "JackBach": 2}, "hosted_only": True}, **settings)
        school = School(server)
        for name in STUDENTS:
            await server.register(name)
        await school.enrol("id\n" + "\n".join(STUDENTS), "--adopt")
        await until(lambda: host.hosting.runner.slots == 2)

        await hand_in_through_chromium(server, "Jan", "java")
        for name in ("Pia", "Cyd"):
            assert (
                await asyncio.to_thread(main, ["starter", STUDENTS[name], str(tmp_path / name)])
                == 0
            )
            status, output = await host.submit(name, tmp_path / name)
            assert status == 0, output

        if where == "on a cluster":
            game = await until(lambda: a_young_game_of_two_students(server), pause=0)
            workers[0].kill()
            assert (await until(lambda: game.record.outcome)).ending is Ending.FAULT_ABORT
            cluster.start_worker()
        for name in STUDENTS:
            while not any(g.white.hosted and g.black.hosted for g in await host.games(name, 3)):
                await host.games(name, host.hosting.entries[name].had + 1)

        school.configure(RUBRIC)
        rows = await school.rows("grades")
        for name in STUDENTS:
            games = await host.games(name, 3)
            assert [game.opponent_of(name).name for game in games[:2]] == ["BachChoy", "JackBach"]
            assert (rows[name]["BachChoy_games"], rows[name]["JackBach_games"]) == (
                [games[0].id],
                [games[1].id],
            )
            for game in games:
                whole = await server.store.archive.game(game.id)
                assert whole.replay().outcome() == whole.outcome  # it ended on the board
        assert sorted(row["place"] for row in rows.values()) == [1, 2, 3]
        await server.stop()


def a_young_game_of_two_students(server):
    live = server.hall.games.live.values()
    both = (game for game in live if game.record.white.hosted and game.record.black.hosted)
    return next((game for game in both if 2 <= game.position.plies < 8), None)
