"""The routes of a game in play, which the Bot and the Board API share."""

import contextlib
from http import HTTPStatus
from typing import Literal

from aiohttp import web

from ics.app.actions import Actions, NotPlaying
from ics.core.events import Voice
from ics.core.game import Game
from ics.core.offer import GameRequest, OfferKind
from ics.core.record import GameRecord
from ics.errors import Busy, UserError
from ics.lichess import views
from ics.lichess.calls import Fields, ok, read_fields, session_of
from ics.lichess.game_stream import GameStream
from ics.lichess.session import ApiSession, plies_to_take_back
from ics.lichess.stream import Stream
from ics.rules.outcome import Status
from ics.runtime.workload import OverBudget
from ics.text.typed import LONGEST_TEXT, clean, whole_number
from ics.web import api
from ics.web.refusals import Refusal
from ics.web.rendering import go_to
from ics.web.site import SITE

routes = web.RouteTableDef()

GAMES = "/api/{api:bot|board}/game"
GAME = GAMES + "/{id}"
YES = ("yes", "true")


class ChatLine(Fields):
    room: Literal["player", "spectator"] = "player"
    text: str = ""


@routes.get(GAMES + "/stream/{id}", allow_head=False)
async def game_stream(request: web.Request) -> web.StreamResponse:
    site, session = request.app[SITE], await session_of(request)
    record = _interrupted(request, session) or await site.record(request.match_info["id"])
    session = await session_of(request, in_game=True)  # another may have arrived meanwhile
    name, stream = session.account.name, Stream(request, session.token)
    if session.account.id not in (record.white.account_id, record.black.account_id):
        raise Refusal(HTTPStatus.NOT_FOUND, "That is not a game of yours.")
    if record.status in views.OVER and record.id not in site.hall.games.live:
        GameStream(stream, site.hall, record, name)
        return await stream.serve()
    if record.status is Status.ADJOURNED:
        raise UserError("That game is adjourned.")
    _actions(request, session)
    return await session.serve_game(stream, record)


@routes.post(GAME + "/move/{uci}")
async def move(request: web.Request) -> web.Response:
    actions, game = _seat(request, await session_of(request, in_game=True))
    drawing = request.query.get("offeringDraw", "").lower() == "true"
    if drawing and _asked(game, actions, OfferKind.DRAW):  # to move would be to decline
        actions.ask(OfferKind.DRAW)
        return ok()
    actions.move(request.match_info["uci"])
    if drawing:
        with contextlib.suppress(UserError):  # the move stands, and may have ended the game
            actions.ask(OfferKind.DRAW)
    return ok()


@routes.post(GAME + "/resign")
async def resign(request: web.Request) -> web.Response:
    actions, _ = _seat(request, await session_of(request, in_game=True))
    actions.resign()
    return ok()


@routes.post(GAME + "/abort")
async def abort(request: web.Request) -> web.Response:
    actions, game = _seat(request, await session_of(request, in_game=True))
    if game.terms.binding:
        raise UserError("A game of the pool or of a tournament cannot be aborted.")
    if game.both_have_moved:
        raise UserError("The game cannot be aborted, since both sides have moved.")
    actions.ask(OfferKind.ABORT)
    return ok()


@routes.post(GAME + "/{kind:draw|takeback}/{answer:yes|no|true|false}")
async def offer(request: web.Request) -> web.Response:
    """Yes is an offer, or the acceptance of one."""
    session = await session_of(request, in_game=True)
    actions, game = _seat(request, session)
    kind, yes = OfferKind(request.match_info["kind"]), request.match_info["answer"] in YES
    if asked := _asked(game, actions, kind):
        (actions.accept if yes else actions.decline)(asked.number)
    elif yes:
        if not session.commands.spend(actions.hall.now()):
            raise OverBudget("That was too many calls at once.")
        actions.ask(kind, plies_to_take_back(game, actions.player) * (kind is OfferKind.TAKEBACK))
    return ok()


@routes.post(GAME + "/{claim:claim-victory/?|claim-draw/?}")
async def claim(request: web.Request) -> web.Response:
    _seat(request, await session_of(request, in_game=True))
    raise UserError("No claim is needed: the server ends a game that the opponent has left.")


@routes.post(GAME + "/chat")
async def chat(request: web.Request) -> web.Response:
    """A line that cannot be passed on is dropped, since lichess-bot stops at a refusal."""
    session = await session_of(request, in_game=True)
    with contextlib.suppress(UserError):
        line = await read_fields(ChatLine, request)
        if session.commands.spend(request.app[SITE].hall.now()):
            _say(request, session, line.room, clean(line.text)[:LONGEST_TEXT])
    return ok()


routes.get("/game/export/{id}")(api.pgn)


@routes.get(r"/{id:\d{8}}{side:(/white|/black)?}")
async def game_page(request: web.Request) -> web.Response:
    """Bots print this address for each game."""
    return go_to(f"/games/{whole_number(request.match_info['id'])}")


def _actions(request: web.Request, session: ApiSession) -> Actions:
    actions = session.actions()
    if request.match_info["api"] == "bot":
        session.note_engine()
    return actions


def _seat(request: web.Request, session: ApiSession) -> tuple[Actions, Game]:
    actions = _actions(request, session)
    game = actions.player.game
    if game and game.record.id == whole_number(request.match_info["id"]):
        if not actions.hall.games.closed:
            return actions, actions.playing()
    elif not _interrupted(request, session):
        raise NotPlaying("You are not playing that game.")
    # Clients send a move again after a 503, and give it up after a 400.
    raise Busy("The game goes on once the server and both players are back.")


def _interrupted(request: web.Request, session: ApiSession) -> GameRecord | None:
    stored = request.app[SITE].hall.adjournments.interrupted(session.account.name)
    number = whole_number(request.match_info["id"])
    return next((record for record in stored if record.id == number), None)


def _asked(game: Game, actions: Actions, kind: OfferKind) -> GameRequest | None:
    received = (each for each in game.requests if each.recipient is actions.player)
    return next((each for each in received if each.kind is kind), None)


def _say(request: web.Request, session: ApiSession, room: str, text: str) -> None:
    player, hall = session.player, request.app[SITE].hall
    record = player and (player.game.record if player.game else player.last_game)
    if not (player and record and text and record.id == whole_number(request.match_info["id"])):
        return
    if room == "spectator":
        if player.game:
            hall.chat.comment(player, player.game, Voice.WHISPER, text)
    elif opponent := hall.presence.get(record.opponent_of(player.name).name):
        hall.chat.tell(player, opponent, text, Voice.SAY)
        for game in session.games:
            game.tell(player.name, room, text)
