"""Every variant at the prompt, from the challenge to the exported game."""

import random
import re

import chess
import chess.variant
import pytest

from ics.rules.pgn_files import read_game, start_of
from ics.rules.variants import SPELLINGS, VARIANTS, find_variant
from tests.harness import FOOLS_MATE, last_board
from tests.tournaments.playing import PAUSE, start, wait
from tests.variants import lively_move

RULED = ["suicide superqueen noenpassant queenonly", "antichess superqueen scrambled 4"]
# For these python-chess has no referee, and tests/rules/test_variants.py checks ours.
OUR_OWN = ["losers", "wild/0", "wild/1", *RULED]


def referee(name, fen):
    if name in OUR_OWN:
        return find_variant(name).board(fen)
    if name == "chess960" or name.startswith("wild/"):
        return chess.Board(fen, chess960=name == "chess960")
    kind = chess.variant.find_variant(name.removesuffix("960").replace("racingkings", "racing"))
    board = kind(fen or kind.starting_fen)
    if name == "suicide":
        board.castling_rights = 0
    return board


def assert_shows(heard, board):
    assert last_board(heard)[1:9] == str(board).replace(" ", "").replace(".", "-").split()
    if isinstance(board, chess.variant.CrazyhouseBoard):
        held = re.findall(r"\n<b1> game 1 white \[(\w*)\] black \[(\w*)\]\n", heard)[-1]
        pockets = (str(board.pockets[color]).upper() for color in chess.COLORS)
        assert list(map(sorted, held)) == list(map(sorted, pockets))


@pytest.mark.parametrize("name", [*VARIANTS, *RULED])
async def test_a_random_game_ends_as_python_chess_says_through_a_restart(server, name):
    rng, typed = random.Random(name), name.replace("/", " ")
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await bob.ask(f"seek 5 0 black {typed}"), await ann.ask("play Bob")
    board, heard = referee(name, server.hall.games.live[1].terms.fen), ""

    async def move(**choice):
        chosen = lively_move(board, rng, **choice)
        mover, text = ann if board.turn else bob, rng.choice([board.uci, board.san])(chosen)
        board.push(chosen)
        return await mover.ask(text)

    for _ in range(10):
        await move(goes_on=True)
    await ann.ask("takeback 2"), board.pop(), board.pop()
    assert_shows(await bob.ask("accept"), board)
    await ann.ask("adjourn"), await bob.ask("accept")
    cyd = await server.login("Cyd")
    await ann.ask("resume"), await bob.ask("accept")
    assert_shows(await cyd.ask("observe 1"), board)
    await move(goes_on=True)
    await server.restart()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    while not (board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()):
        assert "{Game 1 (Ann vs. Bob) " not in heard.replace("Bob) Continuing", ""), board.fen()
        heard = await move()
        assert_shows(heard, board)
    result = board.result() if board.is_game_over() else "1/2-1/2"
    assert re.search(rf"\{{Game 1 .*\}} {result}\n", heard), heard
    assert ("rating adjustment: " in heard) == (name in VARIANTS)

    text = await ann.ask("pgn")
    game = read_game(text[text.index("[Event") : text.rindex("fics%")])
    assert (game.headers["Result"], game.end().board().fen()) == (result, board.fen())
    assert start_of(game)[0].name == name.replace("antichess960", "antichess")
    assert_shows(await ann.ask("examine -1", "forward 999"), board)


async def test_the_long_form_of_a_drop_and_of_an_explosion(server):
    ann, bob = await server.start_game(terms="crazyhouse", moves="e4 d5 exd5 Qxd5")
    assert last_board(await ann.ask("@e4"))[27:30:2] == ["P/@@-e4", "P@e4"]
    assert "P@e4" in await bob.ask("moves l")
    assert "White holding: []\n       Black holding: [P]" in await bob.ask("style 1", "refresh")
    await bob.ask("style 12", "resign")
    await server.start_game(ann, bob, "atomic", "Nf3 a6 Ne5 a5")
    heard = await ann.ask("Nxf7")
    assert last_board(await ann.ask() + heard)[27] == "N/e5-f7"
    assert "Ann wins by exploding the king} 1-0" in heard


async def test_checks_are_counted_beside_the_board(server):
    ann, _ = await server.start_game(terms="3check", moves="e4 e5 Bc4 a6 Bxf7+ Kxf7")
    assert "Checks given: White 1, Black 0" in await ann.ask("style 1", "refresh")


@pytest.mark.parametrize(
    "terms",
    [
        "horde",
        "suicide queenonly",
        "crazyhouse fen 4k3/8/8/8/8/8/8/4K3[Q] w - - 0 1",
        "threecheck fen 4k3/8/8/8/8/8/8/R3K3 w - - 1+3 0 1",
    ],
)
async def test_a_client_made_for_fics_is_not_sent_what_it_would_get_wrong(server, terms):
    old, ann = (
        await server.login("Old", "set interface xboard", "style 12"),
        await server.login("Ann"),
    )
    assert "cannot follow" in await ann.ask(f"match Old {terms}")
    await old.ask("follow Ann")
    await server.start_game(ann, "Bob", terms)
    heard = await old.ask("observe 1", "refresh 1", "moves 1")
    assert heard.count("cannot follow") == 3 and "<12>" not in heard


async def test_a_rematch_deals_afresh_and_ratings_show_what_was_played(house, web):
    ann, bob = await house.start_game(terms="wild 4")
    first = house.hall.games.live[1].terms.fen
    await ann.ask("resign", "rematch"), await bob.ask("accept")
    again = house.hall.games.live[2].terms
    assert again.rated and again.fen not in (None, first)
    for text in (await ann.ask("finger", "best", "rank"), (await web.get("/rankings")).page):
        assert "wild" in text.lower() and not re.search("(?i)blitz|atomic|211|suicide", text)
    assert re.findall(r"(?m)^(\w+) +1000 ", await ann.ask("finger BachChoy")) == [
        *("211", "Lightning", "Blitz", "Standard")
    ]


async def test_each_variant_has_its_help(server):
    guest = await server.guest()
    for word, told in ("atomic", "explodes"), ("wild", "wild 8a"), ("scrambled", "as a queen"):
        assert told in await guest.ask(f"help {word}")
    for typed, variant in (*SPELLINGS.items(), *((v.title, v) for v in VARIANTS.values())):
        assert variant.description in " ".join((await guest.ask(f"help {typed}")).split()), typed
    assert "followed by 0, 1" in await guest.ask("help wild 7")
    listed = await guest.ask("help variants")
    assert all(f"    {name.replace('/', ' ')} " in listed for name in list(VARIANTS)[1:])


@pytest.mark.parametrize(
    ("typed", "name"),
    [("wild 5", "wild/5"), ("book zh", "crazyhouse"), ("book " + RULED[1], RULED[1])],
)
async def test_a_tournament_is_played_in_it(server, typed, name):
    await server.login("Ann"), await server.login("Bob")
    await start(server, f"roundrobin {typed} Ann Bob")
    await wait(server, PAUSE)
    terms = server.hall.games.live[1].terms
    assert (terms.variant.name, terms.rated) == (name, name in VARIANTS) and terms.fen
    assert terms.known_to_fics_clients == (name in VARIANTS)


async def test_a_variant_can_be_named_by_its_title(server):
    ann, _ = await server.login("Ann"), await server.login("Bob")
    for variant in VARIANTS.values():
        await ann.ask("unseek", f"seek {variant.title} 5 0")
        assert [seek.terms.variant for seek in server.hall.seeks] == [variant]
    assert "type is now racingkings" in await ann.ask(
        "examine king of the hill", "bsetup racing kings"
    )
    assert "not played here" in await ann.ask("unexamine", "match Bob bughouse")


async def test_a_handle_goes_before_a_variant_of_that_name(server):
    horde, _ = await server.start_game("Horde", "Bob", moves=FOOLS_MATE)
    await server.register("Atomic"), await server.register("Suicide")
    await server.drop(horde)
    ann = await server.login("Ann")
    for line in ("examine Horde", "examine horde -1", "examine Horde 1"):
        assert last_board(await ann.ask(line))[17:19] == ["Horde", "Bob"], line
    for line in ("/horde", "losers", "suicide", "atomic fen 4k3/8/8/8/8/8/8/Q3K3 w - -"):
        assert "(scratch)" in await ann.ask(f"examine {line}"), line
    assert "Blitz: Horde has played 1" in await ann.ask("rank Horde")
    for line in ("/horde", "Ann horde", "losers", "suicide"):
        assert ": Ann has played 0" in await ann.ask(f"rank {line}"), line


async def test_a_handle_goes_before_a_tournaments_option_of_that_name(server):
    boss = await server.login("Boss", admin=True)
    for name in ("Ann", "Bob", "Atomic", "Wild", "Open", "Chess"):
        await server.register(name)
    for typed, told in {
        "5 0 Atomic Ann Bob": "of 3, rated blitz",
        "Wild, open, Chess, Ann": "of 4, rated blitz",
        "atomic 5 0 Atomic Ann": "of 2, rated atomic",
        "atomic unrated Ann Bob": "of 2, unrated atomic",
        "5 0 horde Atomic Ann": "of 2, rated horde",
        "5 0 wild 5 Wild Ann": "of 2, rated wild/5",
        "in 5 atomic": "rated atomic",
    }.items():
        assert told in await boss.ask(f"starttournament roundrobin {typed}"), typed


async def test_a_past_game_names_the_house_rules_that_change_its_moves(server):
    ann, _ = await server.start_game(terms="suicide superqueen", moves="Qe3 Qe6")
    ann.send("resign")
    await ann.expect("Ann resigns")
    for line in ("smoves Ann -1", "examine -1"):
        assert "a queen also moves as a knight" in await ann.ask(line)
