"""The real berserk, as a bot and as a board. It blocks, so it runs on threads."""

import asyncio
import contextlib
import threading

import berserk
import chess
import requests

from tests.cli.conftest import connect  # noqa: F401
from tests.cli.shell import shell
from tests.cluster.processes import free_port
from tests.drivers import engines
from tests.waiting import PATIENCE, until


def client_of(server, token):
    session = berserk.TokenSession(token)
    session.trust_env = False  # no proxy
    return berserk.Client(session, base_url=f"http://127.0.0.1:{server.running.web_port}")


class Bot:
    """It plays the first legal move, but mates where it can, and comes back when it is cut off."""

    def __init__(self, client, games):
        self.client, self.games, self.results = client, games, []
        self.plies, self.may_go_on, self.stop = 0, threading.Event(), threading.Event()

    def run(self):
        while not self.stop.wait(0.05):
            with contextlib.suppress(requests.RequestException, berserk.exceptions.ApiError):
                for event in self.client.bots.stream_incoming_events():
                    if event["type"] == "gameStart":
                        self.play(event["game"]["gameId"], event["game"]["color"] == "white")
                    if len(self.results) == self.games:
                        return

    def play(self, game_id, color):
        for message in self.client.bots.stream_game_state(game_id):
            if "moves" not in (state := message.get("state", message)):
                continue
            board = chess.Board()
            for uci in state["moves"].split():
                board.push_uci(uci)
            if state["status"] != "started":
                self.results.append((game_id, board.result(claim_draw=True), board.ply()))
            elif board.turn == color:
                self.plies = board.ply()
                if self.plies >= 4:
                    self.may_go_on.wait(PATIENCE)
                move = max(sorted(board.legal_moves, key=str), key=board.gives_checkmate)
                self.client.bots.make_move(game_id, move.uci())


async def test_a_bot_plays_in_the_pool_against_connect_and_through_a_restart(
    unstarted,
    connect,  # noqa: F811
    capsys,
    tmp_path,
):
    server = await unstarted.start(server={"port": free_port()}, web={"port": free_port()})
    await server.register("Lila", computer=True)
    _, token, _ = await shell(server, capsys, "token", "add", "Lila", "--pool")
    bot = Bot(client_of(server, token.strip()), games=2)
    running = asyncio.create_task(asyncio.to_thread(bot.run))

    try:
        first = "return min(board.legal_moves, key=str)"
        await connect("--pool", "--python", engines.python_file(tmp_path, first))
        await until(lambda: len(server.hall.pool.entries) == 2)
        await server.advance(3)
        await until(lambda: bot.plies >= 4)
        await server.restart()
        bot.may_go_on.set()
        await until(lambda: bot.results)
        await until(lambda: len(server.hall.pool.entries) == 2)
        await server.advance(3)
        await asyncio.wait_for(running, PATIENCE)
    finally:
        bot.stop.set()
        bot.may_go_on.set()
    stored = [await server.store.archive.game(int(game_id)) for game_id, *_ in bot.results]
    assert [(f"{g.id:08}", g.outcome.result, len(g.plies)) for g in stored] == bot.results
    assert [game.terms.category for game in stored] == ["211", "211"]
    assert {game.white.name for game in stored} == {"Lila", "Bot"}


async def test_a_board_seeks_plays_talks_and_resigns(server, api):
    client = client_of(server, (await api("Bob", computer=False)).token)
    board, ann, call = client.board, await server.login("Ann"), asyncio.to_thread
    assert "title" not in await call(client.account.get)
    seeking = asyncio.create_task(call(board.seek, 10, 5, rated=True, color="white"))
    await ann.expect("Bob .* seeking 10 5 rated")
    await ann.ask("play Bob")
    await seeking
    events = board.stream_incoming_events()
    game_id = (await call(next, events))["game"]["gameId"]
    assert [game["gameId"] for game in await call(client.games.get_ongoing)] == [game_id]
    states = board.stream_game_state(game_id)
    assert (await call(next, states))["white"]["name"] == "Bob"
    await call(board.make_move, game_id, "e2e4")
    await call(board.post_message, game_id, "good luck")
    await call(board.offer_takeback, game_id)
    assert "good luck" in await ann.ask("decline", "e5", "draw")
    await call(board.decline_draw, game_id)
    await call(board.resign_game, game_id)
    last = (await call(list, states))[-1]
    assert (last["moves"], last["status"], last["winner"]) == ("e2e4 e7e5", "resign", "black")
    assert "1. e4" in await call(client.games.export, game_id, as_pgn=True)

    made = await call(client.challenges.create, "Ann", False, 60, 0, variant="chess960")
    await ann.ask("accept")
    await call(board.abort_game, made["id"])
    assert "aborted" in await ann.expect("aborted")
    events.close()
