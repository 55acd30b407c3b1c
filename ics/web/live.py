"""The WebSocket of a page, from its opening to its end."""

import asyncio
import contextlib
import typing
from dataclasses import replace

import chess
from aiohttp import web

from ics.app.actions import Actions
from ics.bots.analysis import advise, check_not_in_play, request_for
from ics.core.events import Voice
from ics.core.game import Game
from ics.errors import Busy, UserError
from ics.rules.position import GamePosition
from ics.runtime.workload import admit, charge_to, never_refuse, pause
from ics.text.typed import LONGEST_LINE, user_text
from ics.web.analysis import best_lines, position_named
from ics.web.game_feed import GameFeed, Steps, game_message
from ics.web.messages import InGame, Message
from ics.web.refusals import parse
from ics.web.sender import WebSocketSender, encode, new_socket
from ics.web.session import BrowserSession
from ics.web.site import SITE

routes = web.RouteTableDef()

HINT_SECONDS = 1.0
IN_GAME = typing.get_args(InGame)


@routes.get("/live")
async def live(request: web.Request) -> web.WebSocketResponse:
    site, socket = request.app[SITE], new_socket(LONGEST_LINE)
    session = await site.sessions.of(request)
    record = await site.record(request.query["game"]) if "game" in request.query else None
    game = site.hall.games.live.get(record.id) if record else None
    feed = GameFeed.of(site.hall, game) if game else None
    steps = feed.steps if feed else record and Steps(record)
    if steps:
        await steps.catch_up()
    never_refuse()
    with contextlib.ExitStack() as stack:
        if site.hall.games.closed:
            raise Busy("The server is shutting down.")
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
            session.attach(sender)
            stack.callback(session.detach, sender)
        else:
            sender.send(encode({"type": "stranger"}))
        if lobby := site.feed_named(request.query.get("lobby", "")):
            lobby.add(sender)
            stack.callback(lobby.remove, sender)
        if feed:
            feed.add(sender, lambda: session.account if session else None)
            stack.callback(feed.remove, sender)
        elif steps:
            sender.send(game_message(steps, None, site.hall.now()))
            if session and session.feed and session.feed.game_id == steps.record.id:
                session.feed.repeat_remarks(sender, session.account)
        page = PageHandler(request, session, sender, record.id if record else None)
        stack.callback(page.stop_advising)
        del record, game, steps  # a page may stay open for days
        async for data in sender.incoming():
            await page.obey(data if isinstance(data, str) else None)
    return socket


class PageHandler:
    def __init__(
        self,
        request: web.Request,
        session: BrowserSession | None,
        sender: WebSocketSender,
        game_id: int | None,
    ) -> None:
        self._request, self._session = request, session
        self._sender, self._game_id = sender, game_id
        self._site = request.app[SITE]
        self._hall = self._site.hall
        self._advising: asyncio.Task[None] | None = None

    async def obey(self, text: str | None) -> None:
        session = self._session
        if session and session.account:
            charge_to(self._site.budget_of("player", session.account.name), session.seated)
        never_refuse()
        await pause()
        if text is None:
            return
        try:
            message = parse(Message, text)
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
            if message.do == "kibitz" and (said := user_text(message.text)):
                self._hall.chat.comment(actions.player, self._game(), Voice.KIBITZ, said)
            elif message.do == "hint":
                self._ask_for_hint(actions)
            else:
                message.carry_out(actions)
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
        self._sender.send(encode({"type": "refusal", "text": str(refusal)}))

    def _game(self) -> Game:
        if game := self._hall.games.live.get(self._game_id or 0):
            return game
        raise UserError("This game is over.")
