"""Tournaments in the JSON API."""

from http import HTTPStatus

from aiohttp import web
from pydantic import Field

from ics.app.tournaments import LARGEST_BOOK_MB, TournamentActions
from ics.core.account import Account
from ics.runtime.workload import paced
from ics.store.export import to_pgn
from ics.text.moments import read_moment
from ics.text.typed import whole_number
from ics.tournaments import trf
from ics.tournaments.director import Summary, summary_of
from ics.tournaments.match import Match
from ics.tournaments.regulations import Regulations
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Tournament
from ics.web import views
from ics.web.api import success
from ics.web.credentials import basic_user, bearer_token
from ics.web.refusals import Body, Paging, Refusal, parse
from ics.web.site import SITE
from ics.web.uploads import download, read_upload
from ics.web.views import Json

routes = web.RouteTableDef()

MOST_GAMES_IN_A_FILE = 2000


class Announcement(Regulations):
    entrants: tuple[str, ...] = ()
    start: str | None = Field(None, alias="startsAt")
    book: bool = False

    async def make(self, actions: TournamentActions) -> Tournament:
        rules = Regulations(**self.model_dump(include=set(Regulations.model_fields)))
        start = read_moment(self.start, start_of_day=True) if self.start else None
        names = " ".join(self.entrants).replace(",", " ").split()
        return await actions.create(rules, names, start, book=self.book)


class Entrant(Body):
    name: str | None = None


class Correction(Body):
    game: int = Field(alias="gameID", ge=1, lt=10**9)
    result: str
    reason: str


@routes.get("/api/tournaments")
async def list_tournaments(request: web.Request) -> web.Response:
    paging = Paging.of(request, 20)
    latest = await request.app[SITE].services.director.latest(paging.skip, paging.size + 1)
    listed = list(map(_summary, latest[: paging.size]))
    return success(tournaments=listed, nextPage=paging.next_after(len(latest)))


@routes.get("/api/tournaments/{number}")
async def tournament(request: web.Request) -> web.Response:
    return await _described(await tournament_of(request), request.query.get("round", ""))


@routes.get("/api/tournaments/{number}/trf")
async def report_file(request: web.Request) -> web.Response:
    found = await tournament_of(request)
    if not found.regulations.rounds:
        raise Refusal(HTTPStatus.CONFLICT, "only a Swiss has a report file")
    places = await system_of(found).standings(found)
    ranks = {place.handle: place.rank for place in places}
    text = await trf.report(found, await trf.pairing_cards(found), ranks)
    return download(text.encode(), f"tournament-{found.id}.trf", "text/plain")


@routes.get("/api/tournaments/{number}/pgn")
async def games_file(request: web.Request) -> web.Response:
    site, found = request.app[SITE], await tournament_of(request)
    asked = whole_number(request.query.get("round", "0"))
    if asked is None or asked > len(found.rounds):
        raise Refusal(HTTPStatus.NOT_FOUND, "there is no such round")
    matches = found.rounds[asked - 1].matches if asked else ()
    lists = [match.results for match in matches] if asked else found.results.values()
    if (count := sum(map(len, lists))) > MOST_GAMES_IN_A_FILE:
        reason = f"that is {count} games, and a download has at most {MOST_GAMES_IN_A_FILE}"
        others = "ask for one round, or ask the staff to export them"
        raise Refusal(HTTPStatus.CONFLICT, f"{reason}; {others}")
    records, text = await site.store.archive.of_tournament(found.id, asked), bytearray()
    async for record in paced(records):
        text += f"{await to_pgn(record, site.settings.server.name)}\n\n".encode()
    name = f"tournament-{found.id}" + f"-round-{asked}" * bool(asked)
    return download(bytes(text), f"{name}.pgn", "application/x-chess-pgn")


@routes.post("/api/tournaments")
async def create(request: web.Request) -> web.Response:
    actions = _actions(request, await basic_user(request))
    return await _described(await parse(Announcement, await request.read()).make(actions))


@routes.post("/api/tournaments/{number}/{verb:join|leave|pause}")
async def take_part(request: web.Request) -> web.Response:
    """A token of the lichess API will do for the account's own entry."""
    name, secret = parse(Entrant, await request.read()).name, bearer_token(request)
    store, verb = request.app[SITE].store, request.match_info["verb"]
    token = await store.tokens.find(secret) if secret and name is None else None
    account = await store.accounts.find(token.account_id) if token else None
    if account is None or account.banned:
        account = await basic_user(request)
    actions, number = _actions(request, account), (await tournament_of(request)).id
    if verb == "pause":
        return success(message=await actions.pause(number))
    return success(message=await (actions.join if verb == "join" else actions.leave)(number, name))


@routes.post("/api/tournaments/{number}/cancel")
async def cancel(request: web.Request) -> web.Response:
    actions = _actions(request, await basic_user(request))
    return success(message=await actions.cancel((await tournament_of(request)).id))


@routes.post("/api/tournaments/{number}/correct")
async def correct(request: web.Request) -> web.Response:
    actions, given = _actions(request, await basic_user(request)), await request.read()
    game, result, reason = parse(Correction, given).model_dump().values()
    number = (await tournament_of(request)).id
    return success(message=await actions.correct(game, result, reason, within=number))


@routes.post("/api/tournaments/{number}/book")
async def book(request: web.Request) -> web.Response:
    return success(message=await take_book(request, await basic_user(request)))


async def take_book(request: web.Request, user: Account) -> str:
    actions, number = _actions(request, user), (await tournament_of(request)).id
    actions.check_book(number)
    name, content = await read_upload(request, LARGEST_BOOK_MB)
    return await actions.set_book(number, name or "the book", content)


async def tournament_of(request: web.Request) -> Tournament:
    number = whole_number(request.match_info["number"]) or 0
    if found := await request.app[SITE].services.director.get(number):
        return found
    raise Refusal(HTTPStatus.NOT_FOUND, "there is no such tournament")


def _actions(request: web.Request, user: Account) -> TournamentActions:
    return TournamentActions(request.app[SITE].services, user)


async def _described(found: Tournament, typed_round: str = "") -> web.Response:
    system, shown = system_of(found), found.round(whole_number(typed_round))
    headings = [each.heading for each in system.tie_breaks]
    standings = [
        {
            "handle": place.handle,
            "place": place.rank,
            "points": place.points,
            "tieBreaks": dict(zip(headings, place.tie_breaks, strict=True)),
            "rating": found.ratings.get(place.handle),
            "withdrawn": place.handle in found.withdrawn,
            "paused": place.handle in found.paused,
        }
        async for place in paced(await system.standings(found))
    ]
    return success(
        tournament=found.regulations.model_dump(mode="json")
        | _summary(await summary_of(found))
        | {
            "organiser": found.organiser,
            "openings": len(found.book),
            "rounds": system.round_count(found) if found.rounds else found.regulations.rounds,
            "standings": standings,
            "round": shown and shown.number,
            "pairings": [_match(match) async for match in paced(shown.matches if shown else ())],
            "byes": shown.byes if shown else [],
        }
    )


def _summary(summary: Summary) -> Json:
    return {
        "id": summary.id,
        "name": summary.name,
        "system": summary.system.lower().replace(" ", ""),
        "status": summary.stage.value,
        "state": summary.state,
        "entrants": summary.size,
        "takesEntries": summary.open,
        "startsAt": views.moment(summary.started_at),
    }


def _match(match: Match) -> Json:
    return {
        "players": match.players,
        "scores": [match.score(name) for name in match.players],
        "gameIDs": [result.game_id for result in match.results],
        "forfeitedBy": sorted(match.absent),
        "over": match.over,
    }
