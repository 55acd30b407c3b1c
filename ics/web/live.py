"""The WebSocket of a page: what it is sent, and what it may ask for."""

import asyncio
import contextlib
import inspect
from dataclasses import replace
from typing import Literal

import chess
from aiohttp import WSMsgType, web

from ics.bots.analysis import advise, check_not_in_play, request_for
from ics.commands.caller import Caller
from ics.commands.dispatch import dispatch
from ics.commands.registry import split_word
from ics.commands.replies import Quote
from ics.commands.text import LONGEST_LINE, clean, user_text
from ics.core.events import Voice
from ics.core.game import Game
from ics.core.notation import spelling_of
from ics.errors import Busy, UserError
from ics.web.game_feed import GameFeed, Steps, game_message
from ics.web.outlet import Outlet, encode
from ics.web.refusals import Body, parse
from ics.web.site import SITE
from ics.web.visit import Visit
from ics.workload import admit, charge_to, never_refuse, pause

routes = web.RouteTableDef()

HINT_SECONDS = 1.0
# A page sends the same commands as a terminal, and so meets the same checks.
COMMANDS = {"match", "rematch", "seek", "unseek", "play", "211", "accept", "decline", "withdraw"}
GAME_COMMANDS = {"draw", "abort", "resign", "takeback"}


class Message(Body):
    do: Literal["arrive", "take over", "command", "kibitz", "hint"]
    text: str = ""


@routes.get("/live")
async def live(request: web.Request) -> web.WebSocketResponse:
    site, socket = request.app[SITE], _socket()
    visit = await site.visits.of(request)
    record = await site.record(request.query["game"]) if "game" in request.query else None
    game = site.hall.games.live.get(record.id) if record else None
    feed = GameFeed.of(site.hall, game) if game else None
    steps = feed.steps if feed else record and Steps(record)
    if steps:
        await steps.catch_up()
    never_refuse()
    with contextlib.ExitStack() as stack:
        if site.hall.closed:
            raise Busy("The server is shutting down.")
        site.pages.enter(key := object(), site.address_of(request))
        stack.callback(site.pages.leave, key)
        await socket.prepare(request)
        if steps:
            await steps.catch_up()  # with any moves that were made meanwhile
        outlet = Outlet(request, socket, site.hall)
        site.outlets.add(outlet)
        stack.callback(site.outlets.remove, outlet)
        stack.callback(outlet.stop)
        if visit:
            visit.attach(outlet)
            stack.callback(visit.detach, outlet)
        else:
            outlet.send(encode({"type": "stranger"}))
        if lobby := site.lobby.get(request.query.get("lobby", "")):
            lobby.add(outlet)
            stack.callback(lobby.remove, outlet)
        if feed:
            feed.add(outlet, lambda: visit.account if visit else None)
            stack.callback(feed.remove, outlet)
        elif steps:
            outlet.send(game_message(steps, None, site.hall.now()))
            if visit and visit.feed and visit.feed.game_id == steps.record.id:
                visit.feed.repeat_remarks(outlet, visit.account)
        page = Page(request, visit, outlet, record.id if record else None)
        stack.callback(page.drop_hint)
        site.hall.deliver()
        del record, game, steps  # a page may stay open for days
        async for frame in socket:
            outlet.heard_from = True
            if frame.type is WSMsgType.PING:
                await socket.pong(frame.data)
            await page.obey(frame.data if frame.type is WSMsgType.TEXT else None)
    if error := socket.exception():  # its traceback holds the socket, in a cycle
        error.__traceback__ = error.__context__ = None
    return socket


def _socket() -> web.WebSocketResponse:
    # Compression would be done afresh for each viewer, and the outlet does the pinging.
    return web.WebSocketResponse(
        autoping=False, max_msg_size=LONGEST_LINE, compress=False, timeout=1.0
    )


class Page:
    def __init__(
        self, request: web.Request, visit: Visit | None, outlet: Outlet, game_id: int | None
    ) -> None:
        self._request, self._visit, self._outlet, self._game_id = request, visit, outlet, game_id
        self._site = request.app[SITE]
        self._hall = self._site.hall
        self._hinting: asyncio.Task[None] | None = None

    async def obey(self, text: str | None) -> None:
        visit = self._visit
        if visit and visit.account:
            charge_to(self._site.budget_of("player", visit.account.name), visit.seated)
        never_refuse()
        await pause()
        if text is None:
            return
        try:
            message = parse(Message, text)
            a_move = message.do == "command" and spelling_of(message.text)
            if not a_move:
                admit()
            if self._visit and not self._visit.player:  # its login may have ended since
                self._visit = await self._site.visits.of(self._request)
            if self._visit is None:
                raise UserError("The server does not know this page. Allow cookies, and reload it.")
            if not (a_move or self._visit.allowance.spend(self._hall.now())):
                raise UserError("That was too many commands at once, and it was not run.")
            caller = self._visit.caller(take_over=message.do == "take over")
            caller.player.active_at = self._hall.now()
            if message.do == "command":
                await self._command(caller, clean(message.text))
            elif message.do == "kibitz" and (said := user_text(message.text)):
                self._hall.chat.comment(caller.player, self._game(), Voice.KIBITZ, said)
            elif message.do == "hint":
                self._ask_for_hint(caller)
        except UserError as refusal:
            self._refuse(refusal)
        self._hall.deliver()
        if self._visit:
            self._visit.report()

    async def _command(self, caller: Caller, line: str) -> None:
        word = split_word(line)[0]
        if word in GAME_COMMANDS or spelling_of(line):
            self._own_game(caller)  # an old tab must not act in a newer game
        elif word not in COMMANDS:
            raise UserError(f'"{line[:40]}" is not a move.')
        response = dispatch(caller, f"${line}")
        reply = (await response if inspect.isawaitable(response) else response).reply
        if isinstance(reply, list) and isinstance(reply[0], Quote):  # how a refusal comes
            raise UserError(reply[0].text)

    def _ask_for_hint(self, caller: Caller) -> None:
        """The answer comes later, so that the player's move need not wait for it."""
        game = self._own_game(caller)
        if game.terms.rated or game.terms.binding or not game.opponent_of(caller.player).house:
            raise UserError("Hints are for unrated games against a house bot.")
        if game.players[game.turn] is not caller.player:
            raise UserError("It is not your move.")
        self.drop_hint()
        self._hinting = asyncio.create_task(self._hint(game))

    def drop_hint(self) -> None:
        if self._hinting:
            self._hinting.cancel()

    async def _hint(self, game: Game) -> None:
        position, asked_about = game.position, game.position.diagram
        request = replace(request_for(position), seconds=HINT_SECONDS)
        try:
            answer = await advise(self._hall, self._site.services.scheduler, request)
            if position.diagram is not asked_about or game.settling:
                return
            check_not_in_play(self._hall, position, besides=game)
            if answer is None or answer.move is None:
                raise UserError("The engine found no move.")
        except UserError as refusal:
            self._refuse(refusal)
            return
        san = position.board.san(chess.Move.from_uci(answer.move))
        self._outlet.send(encode({"type": "hint", "uci": answer.move, "san": san}))

    def _refuse(self, refusal: UserError) -> None:
        self._outlet.send(encode({"type": "refusal", "text": str(refusal)}))

    def _game(self) -> Game:
        if game := self._hall.games.live.get(self._game_id or 0):
            return game
        raise UserError("This game is over.")

    def _own_game(self, caller: Caller) -> Game:
        if self._game() is not caller.playing():
            raise UserError("You are not playing this game.")
        return self._game()
