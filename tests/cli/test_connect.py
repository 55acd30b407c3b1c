"""`connect` as its user runs it: a process of its own, against a real server."""

import asyncio
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import chess
import chess.pgn
import pytest
import trustme

from ics.cli.connect import attend
from ics.cli.main import main
from ics.client import connection as link
from ics.client.matchmaking import Matchmaker
from ics.client.reconnecting import ReconnectingClient
from ics.client.scorebook import Scorebook
from ics.drivers.driver import Driver
from ics.drivers.host import version_of
from ics.drivers.program import Program
from tests.drivers import engines
from tests.harness import PASSWORD, last_board
from tests.outside import program
from tests.tournaments.playing import wait

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")

FIRST_TIME = "if not os.path.exists('once') and open('once', 'w'): "


async def challenge(server, bot, terms="white"):
    """Ann starts a game with the bot, and gets as far as 1. f3 e5."""
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    ann.send(f"match Bot {terms}")
    await ann.expect("<12> ")
    ann.send("f3")
    await ann.expect(" e5 ")
    return ann


def cut_off(server, name="Bot"):
    server.hall.arrivals.dismiss(server.hall.presence.get(name), "Snip.")


def saved_moves(folder):
    with (folder / "Bot.pgn").open() as file:
        games = iter(lambda: chess.pgn.read_game(file), None)
        return [(g.headers["Result"], " ".join(n.san() for n in g.mainline())) for g in games]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


async def test_a_game_is_played_scored_saved_and_credited_to_the_engine(server, connect, tmp_path):
    vice = "kibitz('Got you\\nresign'); send_command('nonsense')"
    vice += "; print('PW', os.getenv('CHESS_ICS_PASSWORD'))"
    bot = await connect("--games", "1", vice=vice)
    ann = await challenge(server, bot)
    ann.send("tell Bot {Game 1 (Ann vs. Bot) Ann resigns} 0-1", "draw", "takeback")
    await ann.expect("declines the takeback")
    ann.send("g4")
    await ann.expect(r"Bot\S* kibitzes: Got you resign")
    assert await bot.status() == 0
    assert "Won against Ann: {Ann checkmated} 0-1. Score: +1 =0 -0, 1/1" in bot.output
    assert all(s in bot.output for s in ("Ann tells you", "nonsense: Command not", "PW None"))
    assert saved_moves(tmp_path) == [("0-1", "f3 e5 g4 Qh4#")]
    [(_, record)] = await server.store.archive.history(server.hall.presence.get("Ann").account)
    assert record.black.engine == "mine.py 7"


async def test_it_plays_so_many_games_against_a_house_bot(house, connect, tmp_path):
    body = f"if board.ply() > 3: send_command('resign')\n{engines.FIRST_MOVE}"
    quitter = engines.python_file(tmp_path, body, top="from ics.client import send_command")
    terms = ["--games", "2", "--clock", "5 0", "--unrated"]
    bot = await connect("--python", quitter, "--match", "bachchoy", *terms)
    assert await bot.status() == 0
    assert "Bot vs. BachChoy, unrated blitz" in bot.output
    assert "BachChoy vs. Bot, unrated blitz" in bot.output
    assert len(saved_moves(tmp_path)) == 2
    assert '[TimeControl "300+0"]' in (tmp_path / "Bot.pgn").read_text()


async def test_it_waits_for_its_opponent_and_not_for_a_longer_name(server, connect):
    await server.register("Bob")
    bobby = await server.login("Bobby")
    bot = await connect("--match", "Bob", "--games", "1")
    await bot.expect("Bob is not logged in")
    bobby.send("match Bot")
    assert "Challenge:" not in await bobby.expect("Bot declines")
    (await server.login("Bob")).send("match Bot")
    await bot.expect("Starting game")


async def test_two_engines_meet_in_the_pool_and_return_to_it(server, connect, tmp_path):
    """Stockfish is cut off in the middle of the game, and wins all the same."""
    options = ["--pool", "--option", "nodestime=1", "--option", "Slow Mover=10"]
    strong = await connect("--engine", program("stockfish"), *options, user="Fish")
    waits = f"while os.path.exists('wait'): time.sleep(0.01)\n{engines.FIRST_MOVE}"
    weak = await connect("--pool", "--games", "1", "--python", engines.python_file(tmp_path, waits))
    for bot in (strong, weak):
        await bot.expect("211 pool")
    (tmp_path / "wait").touch()
    await server.advance(5)
    await strong.expect("Starting game")
    cut_off(server, "Fish")
    await strong.expect("Taking up game")
    (tmp_path / "wait").unlink()
    await strong.expect(r"Won against Bot: \{Bot checkmated\}")
    await strong.expect("211 pool")
    assert await weak.status() == 0
    assert [player.name for player in server.hall.pool.entries] == ["Fish"]


@pytest.mark.parametrize("mode", ["", "--pool", "--match Bob", "--match Ann", "--variant suicide"])
async def test_it_plays_its_tournament_games_in_any_mode(mode, server, connect, tmp_path):
    ann, _ = await server.login("Ann"), await server.login("Bob")
    body = "assert not board.captures_compulsory or 'tournament' not in os.listdir()\n"
    engine = engines.python_file(tmp_path, body + engines.FIRST_MOVE)
    bot = await connect("--python", engine, "--games", "2", *mode.split())
    await bot.expect("Waiting|Challenged")
    (tmp_path / "tournament").touch()
    await (await server.login("Boss", admin=True)).ask("starttournament roundrobin Ann Bot")
    for _ in range(2):
        await wait(server, 6)
        await bot.expect("Starting game")
        if last_board(await ann.expect("<12> .*\n"))[17] == "Ann":
            ann.send("e4")
        else:
            await ann.expect(" a3 ")
            ann.send("e5")
        await ann.expect(" (a5|Ra2) ")
        await ann.ask("resign")
        await bot.expect("Won against Ann")
    assert await bot.status() == 0
    assert sorted(saved_moves(tmp_path)) == [("0-1", "e4 a5"), ("1-0", "a3 e5 Ra2")]
    await wait(server)
    assert re.search(r"1 +Bot\S* +2 ", await ann.ask("tournament 1"))


async def test_an_engine_is_not_given_a_tournament_game_that_it_cannot_play(server, connect):
    await server.login("Ann")
    bot = await connect("--engine", program("glaurung"))
    await bot.expect("Waiting")
    boss = await server.login("Boss", admin=True)
    await boss.ask("starttournament knockout suicide Ann Bot")
    await wait(server, 301)
    assert "forfeited by Bot" in await boss.ask("tournament 1")
    assert await server.sql("SELECT count(*) FROM games") == [(0,)]
    late = await connect("--tournament", "1")
    assert await late.status() == 1 and "No tournament 1 is running" in late.output


async def test_after_a_cut_the_engine_gets_the_whole_game(server, connect, tmp_path):
    bot = await connect("--games", "1")
    ann = await challenge(server, bot)
    cut_off(server)
    await ann.ask("g4")
    assert await bot.status() == 0
    assert "Lost the server" in bot.output
    assert saved_moves(tmp_path) == [("0-1", "f3 e5 g4 Qh4#")]


async def test_a_new_process_takes_up_the_game_of_one_that_was_killed(server, connect, tmp_path):
    first = await connect()
    ann = await challenge(server, first)
    first.process.kill()
    await ann.ask("g4")
    assert await (await connect("--games", "1")).status() == 0
    assert saved_moves(tmp_path) == [("0-1", "f3 e5 g4 Qh4#")]


async def test_a_game_that_ended_while_it_was_away_counts_once(server, connect, tmp_path):
    bot = await connect("--games", "2")
    ann = await challenge(server, bot)
    await ann.ask("g4")
    ann = await challenge(server, bot)
    cut_off(server)
    list(server.clock.ticks(61))  # with no pause in which it could get back
    assert await bot.status() == 0
    assert "{abandoned while we were not connected} 1-0. Score: +1 =0 -1" in bot.output
    assert saved_moves(tmp_path) == [("0-1", "f3 e5 g4 Qh4#"), ("1-0", "f3 e5")]


async def test_a_game_goes_on_after_the_server_restarts(unstarted, connect, tmp_path):
    server = await unstarted.start(server={"port": free_port()})
    bot = await connect("--games", "1")
    await challenge(server, bot)
    await server.stop()
    await bot.expect("Still no server: connection refused")
    await server.restart()
    await bot.expect("Waiting for challenges")
    await (await server.login("Ann")).ask("g4")
    assert await bot.status() == 0
    assert saved_moves(tmp_path) == [("0-1", "f3 e5 g4 Qh4#")]


async def test_a_connection_that_falls_silent_is_replaced(server, tmp_path, monkeypatch):
    await server.register("Bot")
    said = asyncio.Queue()
    login = link.Credentials("127.0.0.1", server.port, "Bot", PASSWORD)
    driver = Driver(Program.parse(engines.python_file(tmp_path)))
    book = Scorebook(tmp_path / "Bot.pgn", said.put_nowait)
    client = ReconnectingClient(
        login, driver, Matchmaker(said.put_nowait), book, 1, said.put_nowait
    )
    work = asyncio.create_task(attend(client))
    while "Waiting" not in await said.get():
        pass
    with monkeypatch.context() as hasty:
        hasty.setattr(link, "QUIET_BEFORE_PING", 0.01)
        hasty.setattr(link, "SILENCE_IS_DEATH", 0.01)
        hasty.setattr(client.link, "_write", lambda line: None)  # lost on the way
        await (await server.login("Ann")).ask("tell Bot hello")
        while "Lost the server: it does not answer" not in await said.get():
            pass
    assert (await said.get()).startswith("Logged in as Bot")
    client.leave_after_the_game()
    assert await work == 0


@pytest.mark.parametrize(
    ("vice", "story"),
    [
        ("raise KeyError('oops')", r"(?s)KeyError: 'oops'.*The engine exited with status 1"),
        ("return 'e2e5'", "The engine played e2e5, which is not a legal move"),
        pytest.param("os.kill(os.getpid(), 9)", "was ended by signal 9", marks=needs_signals),
    ],
)
async def test_an_engine_that_fails_once_is_restarted_and_wins(vice, story, server, connect):
    bot = await connect("--games", "1", vice=FIRST_TIME + vice)
    (await challenge(server, bot)).send("g4")
    assert await bot.status() == 0
    assert re.search(story, bot.output)
    assert "Won against Ann" in bot.output


async def test_an_engine_that_hangs_is_restarted_in_time(server, connect):
    bot = await connect("--games", "1", vice=FIRST_TIME + "time.sleep(600)")
    ann = await challenge(server, bot, "1 0 white")
    server.hall.presence.get("Bot").game.clock.banked[chess.BLACK] = 4500
    ann.send("g4")
    assert await bot.status() == 0
    assert re.search(r"(?s)time.sleep\(600\).*gave no move in 2.\d s.*Won against Ann", bot.output)


async def test_an_engine_that_keeps_failing_resigns_and_is_checked_again(server, connect):
    bot = await connect(vice="return 'e2e5'")
    (await challenge(server, bot)).send("g4")
    await bot.expect(r"Lost against Ann: \{Bot forfeits by illegal move\}")
    await bot.expect("failed 3 times in one position")
    await bot.expect("FEN: rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2")
    await bot.expect("passed 6 test positions")


async def test_a_flag_is_explained_and_the_late_answer_is_not_played(server, connect):
    vice = "print('thinking')\n    while not os.path.exists('go'): time.sleep(0.01)"
    bot = await connect(vice=vice)
    ann = await challenge(server, bot)
    ann.send("g4")
    await bot.expect("thinking")
    await server.advance(181)
    await bot.expect("The engine had 180.0 s for move 2, and had not answered")
    await bot.expect("FEN: rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b")
    await bot.expect("Waiting for challenges")
    await ann.ask("match Bot white fen rnbqkbnr/pppp1ppp/8/4p3/8/8/PPPPPPPP/RNBQKBNR w - - 0 2")
    await bot.expect("Starting game")
    (server.folder.parent / "go").touch()
    ann.send("a3")
    assert "Qh4" not in await ann.expect(r" P/a7-a5 ")


@needs_signals
async def test_ctrl_c_finishes_the_game_first(server, connect):
    bot = await connect()
    ann = await challenge(server, bot)
    bot.process.send_signal(signal.SIGINT)
    await bot.expect("Finishing this game first")
    ann.send("g4")
    assert await bot.status() == 0
    assert "Final score: +1 =0 -0" in bot.output


@needs_signals
async def test_a_second_ctrl_c_leaves_the_game_to_be_taken_up(server, connect):
    bot = await connect()
    await challenge(server, bot)
    bot.process.send_signal(signal.SIGINT)
    await bot.expect("Finishing this game first")
    bot.process.send_signal(signal.SIGINT)
    assert await bot.status() == 130
    assert "Connect again within a minute" in bot.output
    assert len(server.hall.games.live) == 1


@needs_signals
async def test_ctrl_c_between_games_leaves_at_once(server, connect):
    bot = await connect("--pool")
    await bot.expect("211 pool")
    bot.process.send_signal(signal.SIGINT)
    assert await bot.status() == 0


async def test_it_gives_way_to_another_connect(server, connect):
    bot = await connect()
    ann = await challenge(server, bot)
    await (await connect()).expect("Taking up game 1")
    assert await bot.status() == 1
    assert "Bot has logged in elsewhere" in bot.output
    ann.send("g4")
    await ann.expect("Ann checkmated")
    assert not (await server.store.archive.game(1)).black.by_hand


async def test_its_owner_logs_in_beside_it_and_cannot_move(server, connect):
    bot = await connect()
    ann = await challenge(server, bot)
    owner = await server.login("Bot")
    assert '"takeover"' in owner.greeting and "<12> " in await owner.ask("observe Bot")
    await owner.ask("tell Ann good luck", "resign", "d5", "211", "seek")
    assert not (server.hall.pool.entries or list(server.hall.seeks))
    ann.send("g4")
    assert "good luck" in await ann.expect("Ann checkmated")
    await bot.expect("Won against Ann")


async def test_a_game_that_its_owner_takes_over_is_marked(server, connect):
    bot = await connect()
    ann = await challenge(server, bot)
    owner = await server.login("Bot")
    await owner.ask("takeover")
    assert await bot.status() == 1
    await server.play(ann, owner, "g4 Qh4#")
    await server.settle()
    assert '[BlackByHand "1"]' in await ann.ask("pgn #1")


async def test_it_prints_news_messages_and_where_to_see_its_game(server, connect):
    await server.register("Bot", computer=True)
    prof = await server.login("Prof", admin=True)
    await prof.ask("postnews Due on Friday.", "message Bot See me.")
    bot = await connect()
    await bot.expect("Message from Prof .*See me")
    assert "Due on Friday." in bot.output
    await prof.ask("announce Back at noon.", "message Bot And bring the code.")
    await bot.expect("Back at noon")
    await bot.expect("And bring the code")
    prof.send("match Bot")
    await bot.expect(rf"Starting game 1: .* http://127.0.0.1:{server.running.web_port}/games/1")


def test_a_python_engines_version_follows_its_folder_but_not_its_games(tmp_path):
    path, versions = Path(engines.python_file(tmp_path)), []
    for name, text in [("ev.py", "a"), ("Bot.pgn", "*"), ("ev.py", "b"), ("ev.py", "a")]:
        (tmp_path / name).write_text(text)
        versions.append(version_of(path, path.read_bytes()))
    assert versions[0] == versions[1] == versions[3] != versions[2]


async def test_an_engine_that_changes_the_style_does_not_blind_us(server, connect):
    bot = await connect(vice="send_command('style 1'); return 'a6'")
    ann = await challenge(server, bot, "0 0 white")
    ann.send("g4")
    await bot.expect("Style 1 set")
    ann.send("a3")
    assert "P/a6-a5" in await ann.expect(r" a5 ")


async def test_tls(unstarted, connect, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "c")
    server = await unstarted.start(tls={"port": 0, "certificate": tmp_path / "c"})
    port = ("--port", str(server.running.tls_port))
    await (await connect(*port, "--tls")).expect("its certificate is not trusted")
    bot = await connect(*port, "--tls-ca", "ca.pem", "--games", "1")
    await challenge(server, bot)
    await server.stop()
    await bot.expect("No result: Game adjourned by server shutdown")


async def test_a_wrong_password_is_tried_once(server, connect, caplog):
    bot = await connect("--pool", password="wrong")
    assert await bot.status() == 1
    assert bot.output.splitlines()[-1] == "chess-ics: wrong password for Bot"
    assert sum("wrong password" in message for message in caplog.messages) == 1


@pytest.mark.parametrize(
    ("user", "arguments", "complaint"),
    [
        ("nobody", [], "there is no account nobody"),
        ("guest", ["--pool"], "the pool is for registered players"),
        ("Bot", ["--match", "Nobody"], "Nobody"),
        ("Bot", ["--match", "Nobody", "--match", "Bot"], "Nobody"),
        ("Bot", ["--match", "bot"], "cannot play itself"),
    ],
)
async def test_what_no_retry_can_mend(user, arguments, complaint, server, connect):
    bot = await connect(*arguments, user=user)
    assert await bot.status() == 1
    assert re.fullmatch(f"chess-ics: .*{complaint}.*", bot.output.splitlines()[-1])


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--pool", "cannot log in at 127.0.0.1 port [0-9]+: connection refused"),
        ("--games 0", "1 or more"),
        ("--clock fast", "whole minutes"),
        ("--variant bughouse", "no variant 'bughouse'; there are chess, chess960"),
        ("--port 70000", "from 1 to 65535"),
        ("--tls-ca nowhere.pem", "cannot use the certificate"),
        ("--pgn nowhere/games.pgn", "cannot write"),
        ("--host localhost", "cannot log in at localhost port [0-9]+: connection refused"),
        ("--log nowhere/engine.log", "cannot write"),
        ("--dir nowhere", "no folder 'nowhere'"),
        ("--ponder", "cannot ponder: it is a Python file"),
        ("--nodes 100", "takes only times"),
        ("--nodes 0", "nodes: expected a whole number"),
        ("--book nowhere.bin", "cannot read nowhere.bin"),
        ("--book-moves 3", "go with --book"),
        ("--pool --block Ann", "--block filters challenges"),
        ("--pool --unrated", "always rated"),
        ("--rating 1800-1200", "LOW-HIGH"),
        ("--seek --minutes 5-10", "needs a --clock"),
        ("--match Ann,,Bob", "takes a player's name"),
    ],
)
def test_a_mistake_gets_one_line(words, complaint, tmp_path, capsys):
    common = f"connect --host 127.0.0.1 --port {free_port()} --user guest --python"
    assert main([*common.split(), engines.python_file(tmp_path), *words.split()]) == 1
    assert re.fullmatch(f"chess-ics: .*{complaint}.*\n", capsys.readouterr().err)


def test_it_does_without_our_engine_and_the_database():
    code = "import sys, ics.cli.connect; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ics.drivers.driver" in modules
    assert not {"engine", "numba", "numpy", "sqlalchemy"}.intersection(modules)
