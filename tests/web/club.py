"""A server with something on every page, and the address of each."""

from tests.course.school import School
from tests.harness import FOOLS_MATE
from tests.tournaments.playing import PAUSE, finish, wait

PUBLIC_PAGES = ["/login", "/register", "/offline"]
PAGES = ["/", "/play", "/games", "/tv", "/analysis", "/players", "/chat", "/search?q=b", "/help"]
PAGES += ["/news", "/messages", "/settings", "/password", "/tokens", "/rankings", "/players/ann"]
PAGES += ["/tournaments", "/tournaments/new", "/tournaments/1", "/tournaments/2", "/nothing"]
PAGES += ["/games/1", "/players/Bob/report", "/engine", "/engines", "/grades", "/grades/ann"]
PAGES += ["/staff", "/staff/fairplay", "/staff/games", "/staff/server", "/staff/audit"]


async def fill_the_club(server):
    """Its administrator is Prof, who is not logged in."""
    bob, cyd = await server.start_game("Bob", "Cyd", moves=FOOLS_MATE)
    await server.login("Dee"), await server.login("Eve")
    prof = await server.login("Prof", admin=True)
    await prof.ask("postnews Club night is on Friday, from seven.")
    await prof.ask("starttournament knockout games 1 Bob Cyd Dee Eve")
    await wait(server, PAUSE)
    await finish(server, min)
    await wait(server, PAUSE)
    await prof.ask('starttournament swiss rounds 3 in 90 "Club night" Prof Bob Dee')
    await bob.ask("message Prof Can we start at eight?", "seek 5 3", "set 1 I play the Sicilian.")
    await server.store.tokens.add(
        (await server.store.accounts.login("Prof")).id, "MyEngine 1.0", True, server.clock.wall()
    )
    await server.drop(prof)
    school = School(server)
    await school.enrol("id,name\nann1,Ann Ames\nfay2,Fay Fox\n")
    await school.games("ann", "BachChoy", "+-=+")
    await school.pool_games("ann", "++-+" * 5)
    return bob, cyd
