"""Has a club use a real server, and keeps its database as a sample of the present format.

Run `python -m tests.store.samples.make` when a release has a new migration. A sample is named
after its last migration, and is never made again or edited: it stands for the users' databases.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import aiohttp
import chess

from ics.cli.main import main as chess_ics
from ics.store.browser_logins import BrowserLogin
from ics.store.reviews import Fault
from ics.store.tokens import digest_of
from tests.course.school import School
from tests.harness import FOOLS_MATE, PASSWORD, TestServer
from tests.tournaments.playing import play_on


async def play_games(server, ann, bob):
    await server.start_game(ann, bob, moves=FOOLS_MATE)
    for terms, moves, loser in (
        ("1 0", "d4 d5", bob),
        ("3 2 suicide", "e3 b5 Bxb5", ann),
        ("3 2 wild fr", "e4 e5", bob),
    ):
        await server.start_game(ann, bob, terms, moves)
        await loser.ask("resign")
    await server.start_game(ann, bob, "15 0", "c4 c5")
    await ann.ask("draw"), await bob.ask("draw")
    await ann.ask("211"), await bob.ask("211")
    await server.advance(10)
    await ann.ask("resign")
    await server.start_game(await server.guest("Visitor"), bob, moves=FOOLS_MATE)


async def take_the_course(server):
    school = School(server)
    rows = await school.enrol("id,name,team,manual\njdoe2,Jörg Døe,Rooks,7.5\nrroe3,Rita Roe,,")
    await school.rows("roster", "drop", "rroe3")
    student = await school.login("jdoe2", rows["jdoe2"]["password"])
    await student.ask(f"password {rows['jdoe2']['password']} {PASSWORD}", "set engine Toy 1.0")
    for _ in range(2):  # it loses as White, and wins as Black
        server.thinker.script = ["f3", "g4"]
        await student.ask("match BachChoy")
        await server.settle()
        (game,) = server.hall.games.live.values()
        for move in ["resign"] if game.record.white.name == "jdoe" else ["e5", "Qh4#"]:
            await student.ask(move)
            await server.settle()


async def hand_in(server, owner):
    versions = server.store.versions
    await versions.add(owner.id, "5a" * 32, "Toy", "./toy", b"source", server.clock.wall())
    (version,) = await versions.of(owner.id)
    await versions.finish(version, b"built", "It plays.", computer=False)
    await versions.wish(owner.id, paused=True, bot="BachChoy", games=2)
    await versions.note_game(owner.id, 10, 1, "Out of memory.", "BachChoy")


async def review(server):
    """The first game, a fool's mate, with scores given here so that no engine need be compiled."""
    scores = [(20, ("e2e4",)), (60, ("e7e5",)), (-70, ("b1c3",)), (900, ("d8h4",)), (-900, ())]
    before = "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2"
    fault = Fault(chess.WHITE, "mate allowed", 2, 0.4, before, "g2g4", ["b1c3"])
    await server.store.reviews.add(1, scores, [35.0, 100.0], [fault])


async def plan_a_swiss(server, boss, ann):
    await server.register("Olga", organiser=True)
    await boss.ask('starttournament swiss book rounds 3 in 600 weekly "Club night"')
    await ann.ask("jointournament 2")


async def log_in_a_browser(server, name):
    """Its cookie is the name."""
    login, now = await server.store.accounts.login(name), server.clock.wall()
    kept = BrowserLogin(login.id, name, digest_of(login.password_hash), now)
    server.store.browser_logins.add(digest_of(name), kept)


async def use(server):
    await server.start(bots=True)
    boss = await server.login("Boss", admin=True)
    staff = server.running.services.staff(await server.store.accounts.named("Boss"))
    await staff.begin_term("Spring")
    await server.advance(1)
    ann, bob = await server.login("Ann"), await server.login("Bob")
    cyd = await server.login("Cyd", computer=True)
    await server.register("Troll")
    await play_games(server, ann, bob)
    await take_the_course(server)
    await review(server)
    await server.store.explorer.catch_up()
    await boss.ask("starttournament roundrobin Ann Cyd")
    await play_on(server, max)
    await hand_in(server, owner := await server.store.accounts.named("Cyd"))
    await server.store.tokens.add(owner.id, "Toy 2", True, server.clock.wall())
    await plan_a_swiss(server, boss, ann)
    await log_in_a_browser(server, "Ann")
    await staff.rule(4, "The power failed.", void=True)
    await staff.rule(4, "", void=False)

    await boss.ask("ban Troll rudeness", "postnews Club night is on Friday.")
    await ann.ask("set 1 Grüße aus Köln", "set time 5", "alias gg say good game", "jsave %07 Ann 1")
    await ann.ask("+censor Troll", "+noplay Boss", "+notify Bob", "+channel 7")
    await bob.ask("set formula time < 30")
    await ann.ask("message Bob Read already."), await bob.ask("messages")
    await ann.ask("message Bob A rematch on Friday?")

    await server.start_game(ann, cyd, moves="e4 c5 Nf3")
    await ann.ask("adjourn"), await cyd.ask("adjourn")
    await server.start_game("Dee", "Eve", moves="d4 Nf6")
    await server.advance(7)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{server.running.web_port}") as web:
        await web.post("/api/games", json={"minutes": 10}, raise_for_status=True)
    await server.restart()
    # This one stays live, with its moves in the log alone, as a crash would leave it.
    fay, gus = await server.start_game("Fay", "Gus")
    await server.settle()
    await server.play(fay, gus, "b3 e5")
    await server.advance(4)
    await server.play(fay, gus, "Bb2")
    await server.settle()


async def main():
    with tempfile.TemporaryDirectory() as folder:
        server = TestServer(Path(folder) / "data")
        try:
            await use(server)
            ((revision,),) = await server.sql("SELECT version_num FROM alembic_version")
            sample = Path(__file__).with_name(f"{revision}.sqlite3")
            return chess_ics(["backup", str(sample), *server.shell_options()])
        finally:
            await server.close()


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
