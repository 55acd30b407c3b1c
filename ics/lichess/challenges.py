"""The routes that lead to a game: challenges and seeks."""

from http import HTTPStatus
from typing import Annotated, Literal

import chess
from aiohttp import web
from pydantic import Field

from ics.app.proposal import Proposal
from ics.core.offer import Challenge
from ics.core.player import Player
from ics.errors import UserError
from ics.lichess import views
from ics.lichess.calls import Fields, ok, read_fields, session_of
from ics.lichess.session import ApiSession
from ics.lichess.stream import Stream
from ics.rules.variants import CHESS, FROM_POSITION, VARIANTS
from ics.text.typed import clean, whole_number
from ics.web.refusals import Refusal
from ics.web.site import SITE

routes = web.RouteTableDef()

LAPSE_MS = 20_000


class Wish(Fields):
    rated: bool = False
    variant: str = "standard"
    color: Literal["white", "black", "random"] = "random"
    days: int | None = None

    def proposal(self, seconds: float, increment: int, fen: str | None = None) -> Proposal:
        by_key = {each.lichess.key: each for each in VARIANTS.values() if each.lichess}
        by_key[FROM_POSITION.key] = CHESS
        # To lichess's clients, most wild styles are games from a position.
        by_key |= {name: each for name, each in VARIANTS.items() if each.lichess == FROM_POSITION}
        if (variant := by_key.get(self.variant)) is None:
            raise UserError(f"The variants here are {', '.join(by_key)}.")
        if fen and not (variant.usual or variant.dealt):
            raise UserError(f"A game of {self.variant} cannot start from a FEN.")
        if self.days:
            raise UserError("There are no games by days here. Leave out the clock for none.")
        if seconds % 60:
            raise UserError("A clock here starts with whole minutes.")
        color = None if self.color == "random" else self.color == chess.COLOR_NAMES[chess.WHITE]
        return Proposal(int(seconds) // 60, increment, self.rated, color, variant, fen=fen)


class ChallengeWish(Wish):
    seconds: Annotated[int, Field(alias="clock.limit", ge=0)] = 0
    increment: Annotated[int, Field(alias="clock.increment", ge=0)] = 0
    fen: str | None = None
    stream: Annotated[bool, Field(alias="keepAliveStream")] = False


class SeekWish(Wish):
    time: Annotated[float, Field(ge=0, le=10**6)] = 0
    increment: Annotated[int, Field(ge=0)] = 0
    ratings: Annotated[str, Field(alias="ratingRange")] = "0-9999"


class Decline(Fields):
    reason: str = "generic"


@routes.get("/api/challenge")
async def open_challenges(request: web.Request) -> web.Response:
    session = await session_of(request)
    found = [session.describe(each) for each in _challenges(session.player)]
    return web.json_response(
        {way: [each for each in found if each["direction"] == way] for way in ("in", "out")}
    )


@routes.post("/api/challenge/{name}")
async def challenge(request: web.Request) -> web.StreamResponse:
    wish, hall = await read_fields(ChallengeWish, request), request.app[SITE].hall
    session, name = await session_of(request), request.match_info["name"]
    proposal, actions = wish.proposal(wish.seconds, wish.increment, wish.fen), session.actions()
    if (opponent := hall.presence.get(name)) is None:
        raise UserError(f'No player named "{clean(name)[:40]}" is logged in.')
    earlier = _between(actions.player, opponent)
    actions.challenge(opponent, proposal)
    offer = _between(actions.player, opponent)
    made = offer or earlier  # to ask for what the other has offered is to accept it
    assert made
    described = session.describe(made)
    if not wish.stream:
        if offer:
            hall.call_later(LAPSE_MS, lambda: _lapse(session, offer))
        return web.json_response(described)
    (stream := Stream(request, session.token)).send(described)
    return await session.serve_offer(stream, made)


@routes.post("/api/challenge/{id}/{answer:accept|decline|cancel}")
async def answer(request: web.Request) -> web.Response:
    fields, session = await read_fields(Decline, request), await session_of(request)
    number, verb = whole_number(request.match_info["id"]), request.match_info["answer"]
    offer = next((c for c in _challenges(session.player) if number and c.game_id == number), None)
    if offer is None or (offer.sender is session.player) != (verb == "cancel"):
        raise Refusal(HTTPStatus.NOT_FOUND, f"There is no such challenge to {verb}.")
    actions = session.actions()
    if verb == "cancel":
        actions.withdraw(offer.number)
    elif verb == "decline":
        reasons = {key.lower(): text for key, text in views.DECLINE_REASONS.items()}
        actions.decline(offer.number, reasons.get(fields.reason.lower(), reasons["generic"]))
    else:
        actions.accept(offer.number)
        if not actions.player.games:
            raise UserError("That challenge can no longer be met.")
    return ok()


@routes.post("/api/board/seek")
async def seek(request: web.Request) -> web.StreamResponse:
    wish, session = await read_fields(SeekWish, request), await session_of(request)
    proposal = wish.proposal(wish.time * 60, wish.increment)
    lowest, _, highest = map(whole_number, wish.ratings.partition("-"))
    if lowest is None or highest is None or lowest > highest:
        raise UserError("ratingRange should be like 1500-1800.")
    proposal.ratings = lowest, highest
    posted, _ = session.actions().seek(proposal)
    if posted is None:
        return web.Response(text="\n")
    (stream := Stream(request, session.token)).send()
    return await session.serve_offer(stream, posted)


def _challenges(player: Player | None) -> list[Challenge]:
    return [each for each in player.offers if isinstance(each, Challenge)] if player else []


def _between(player: Player, opponent: Player) -> Challenge | None:
    return next((c for c in _challenges(player) if opponent in (c.sender, c.recipient)), None)


def _lapse(session: ApiSession, offer: Challenge) -> None:
    if offer in _challenges(session.player):
        session.actions().withdraw(offer.number)
