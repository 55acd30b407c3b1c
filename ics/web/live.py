"""The WebSocket of a page, from its opening to its end."""

import asyncio
import contextlib
import typing
from dataclasses import replace

import chess
from aiohttp import web

from ics.app.actions import Actions
from ics.bots.analysis import advise, check_not_in_play, request_for
from ics.core.game import Game
from ics.errors import Busy, UserError
from ics.rules.position import GamePosition
from ics.runtime.workload import admit, charge_to, never_refuse, pause
from ics.text.typed import LONGEST_LINE
from ics.web.analysis import best_lines, position_named
from ics.web.game_feed import GameFeed
from ics.web.game_state import Steps
from ics.web.messages import InGame, Message, Talk
from ics.web.refusals import in_the_pages_words, parse
from ics.web.sender import WebSocketSender, encode, new_socket
from ics.web.session import BrowserSession, Tab
from ics.web.site import SITE
from ics.web.speaking import speak
from ics.web.static_files import STATIC_VERSION

routes = web.RouteTableDef()

HINT_SECONDS = 1.0
IN_GAME, TALK = typing.get_args(InGame), typing.get_args(Talk)
RESERVED_PAGES = 3  # since a dead connection may linger beside the one that replaces it
PING, PONG = encode({"do": "ping"}), encode({"type": "pong", "version": STATIC_VERSION})


@routes.get("/live")
async def live(request: web.Request) -> web.WebSocketResponse:
    site, socket = request.app[SITE], new_socket(LONGEST_LINE)
    session = await site.sessions.of(request)
    if session:
        await session.count_messages()
    record = await site.record(request.query["game"]) if "game" in request.query else None
    feed = site.feeds.of(record) if record else None
    steps = feed and record and (feed.steps or Steps(record))
    if steps:
        await steps.catch_up()
    never_refuse()
    with contextlib.ExitStack() as stack:
        if site.hall.games.closed:
            raise Busy("The server is shutting down.")
        if not _has_a_reserved_place(session):
            site.pages.enter(key := object(), site.address_of(request))
            stack.callback(site.pages.leave, key)
        await socket.prepare(request)
        if steps:
            await steps.catch_up()  # with any moves that were made meanwhile
        sender = WebSocketSender(request, socket, site.hall)
        site.senders.add(sender)
        stack.callback(site.senders.remove, sender)
        stack.callback(sender.stop)
        if session:
            session.attach(sender, Tab(record.id if record else None, "chat" in request.query))
            stack.callback(session.detach, sender)
        else:
            sender.send(encode({"type": "stranger"}))
        if lobby := site.lobby.feed_named(request.query.get("lobby", "")):
            lobby.add(sender)
            stack.callback(lobby.remove, sender)
        if feed and steps:
            feed.add(sender, lambda: session.account if session else None, steps)
            stack.callback(feed.remove, sender)
        page = PageHandler(request, session, sender, feed)
        stack.callback(page.stop_advising)
        del record, steps  # a page may stay open for days
        async for data in sender.incoming():
            await page.obey(data if isinstance(data, str) else None)
    return socket


def _has_a_reserved_place(session: BrowserSession | None) -> bool:
    """Watchers must not crowd a player out of their own game."""
    if session is None or len(session.senders) >= RESERVED_PAGES:
        return False
    return bool((player := session.player or (session.awaited and session.seated)) and player.games)


class PageHandler:
    def __init__(
        self,
        request: web.Request,
        session: BrowserSession | None,
        sender: WebSocketSender,
        feed: GameFeed | None,
    ) -> None:
        self._request, self._session = request, session
        self._sender, self._feed = sender, feed
        self._site = request.app[SITE]
        self._hall = self._site.hall
        self._advising: asyncio.Task[None] | None = None

    async def obey(self, text: str | None) -> None:
        session = self._session
        if session and session.account:
            charge_to(self._site.budget_of("player", session.account.name), session.seated)
        never_refuse()
        if text == PING:  # before its turn, or a busy server would be taken for a dead one
            self._sender.send(PONG)
        await pause()
        if text == PING and session:
            session.report()  # for the changes that no event tells of
        if text in (None, PING):
            return
        try:
            message = parse(Message, text or "")
            a_move = message.do == "move"
            if not a_move:
                admit()
            if self._session and not self._session.player:  # its login may have ended since
                self._session = await self._site.sessions.of(self._request)
            if self._session is None:
                raise UserError("The server does not know this page. Allow cookies, and reload it.")
            if not (a_move or self._session.commands.spend(self._hall.now())):
                raise UserError("That was too many commands at once, and it was not run.")
            if message.do == "analyse":  # for which nobody need be in the hall
                self._analyse(message, self._session)
                return
            actions = self._session.actions(take_over=message.do == "take over")
            actions.player.active_at = self._hall.now()
            # An old tab must not act in a newer game.
            if message.do in IN_GAME and self._game() is not actions.playing():
                raise UserError("You are not playing this game.")
            if message.do in TALK:
                speak(message, self._session, actions, self._feed)
            elif message.do == "hint":
                self._ask_for_hint(actions)
            else:
                await message.carry_out(actions)
            if message.do in ("arrive", "take over"):  # no event told of those left until now
                await self._session.count_messages()
        except UserError as refusal:
            self._refuse(refusal)
        if self._session:
            self._session.report()

    def _ask_for_hint(self, actions: Actions) -> None:
        """The answer comes later, so that the player's move need not wait for it."""
        game = actions.playing()
        if game.terms.rated or game.terms.binding or not game.opponent_of(actions.player).house:
            raise UserError("Hints are for unrated games against a house bot.")
        actions.to_move()
        self.stop_advising()
        self._advising = asyncio.create_task(self._hint(game))

    def _analyse(self, message: Message, session: BrowserSession) -> None:
        """In place of any earlier analysis. Without a position, it only stops that."""

        async def send_lines(position: GamePosition) -> None:
            try:
                name = session.account.name if session.account else None
                async for lines in best_lines(self._site, position, name):
                    self._sender.send(encode(lines))
            except UserError as refusal:
                self._refuse(refusal)

        self.stop_advising()
        if message.fen:
            position = position_named(message.variant, message.fen)
            self._advising = asyncio.create_task(send_lines(position))

    def stop_advising(self) -> None:
        if self._advising:
            self._advising.cancel()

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
        self._sender.send(encode({"type": "hint", "uci": answer.move, "san": san}))

    def _refuse(self, refusal: UserError) -> None:
        self._sender.send(encode({"type": "refusal", **in_the_pages_words(refusal)}))

    def _game(self) -> Game:
        if self._feed and self._feed.game:
            return self._feed.game
        raise UserError("This game is over.")
