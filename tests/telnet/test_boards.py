import pytest

from tests.harness import boards, last_board

ENDGAME = "4k3/1P6/8/8/8/8/8/R3K2R b KQ - 7 30"


async def test_the_four_lines_of_a_start_and_then_style_12(server):
    ann, bob, cy = await server.login("Ann"), await server.guest("Bob"), await server.guest()
    await ann.ask("match Bob 2 12 white"), await bob.ask("accept")
    assert (await ann.ask_bytes()).endswith(
        b"\n\rCreating: Ann (----) Bob (++++) unrated blitz 2 12"
        b"\n\r{Game 1 (Ann vs. Bob) Creating unrated blitz match.}\n\r"
        b"\n\r<12> rnbqkbnr pppppppp -------- -------- -------- -------- PPPPPPPP RNBQKBNR W -1 "
        b"1 1 1 1 0 1 Ann Bob 1 2 12 39 39 120000 120000 1 none (0:00.000) none 0 0 0\n\rfics% "
    )
    await cy.ask("observe 1")
    line = (
        "\n<12> rnbqkbnr pppppppp -------- -------- ----P--- -------- PPPP-PPP RNBQKBNR B 4 "
        "1 1 1 1 0 1 Ann Bob {} 2 12 39 39 120000 120000 1 P/e2-e4 (0:00.000) e4 {} 0 0\nfics% "
    )
    assert await ann.ask("e4") == line.format(-1, 0)
    assert await bob.heard() == line.format(1, 1)
    assert await cy.heard() == line.format(0, 0)


async def test_clocks_are_in_seconds_without_ms(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await bob.ask("iset ms 0")
    await server.advance(6.25)
    exact, rough = last_board(await ann.ask("Nf3")), last_board(await bob.heard())
    assert " ".join(exact[24:]) == "175750 180000 2 N/g1-f3 (0:06.250) Nf3 0 1 0"
    assert " ".join(rough[24:]) == "175 180 2 N/g1-f3 (0:06) Nf3 1 1 0"


@pytest.mark.parametrize(
    ("move", "rights", "quiet", "long_form"),
    [
        ("O-O", "0000", "0", "o-o"),
        ("O-O-O", "0000", "0", "o-o-o"),
        ("b8=N", "1100", "0", "P/b7-b8=N"),
        ("Rh7+", "0100", "9", "R/h1-h7"),
    ],
)
async def test_special_moves_in_style_12(server, move, rights, quiet, long_form):
    ann, bob = await server.start_game(terms=f"fen {ENDGAME}")
    board = last_board(await server.play(bob, ann, f"Ke7 {move}"))
    assert ("".join(board[11:15]), board[15], board[27], board[29]) == (
        (rights, quiet, long_form, move)
    )


async def test_style_1(server):
    ann, bob = await server.start_game(moves="e4")
    await ann.ask("style 1"), await bob.ask("style 1")
    lines = (await ann.ask("refresh")).splitlines()
    assert lines[:6] == [
        "Game 1 (Ann vs. Bob)",
        "",
        "       ---------------------------------",
        "    8  | *R| *N| *B| *Q| *K| *B| *N| *R|     Move # : 1 (Black)",
        "       |---+---+---+---+---+---+---+---|",
        "    7  | *P| *P| *P| *P| *P| *P| *P| *P|     White Moves : 'e4      (0:00)'",
    ]
    assert lines[7:20:2] == [
        "    6  |   |   |   |   |   |   |   |   |",
        "    5  |   |   |   |   |   |   |   |   |     Black Clock : 3:00",
        "    4  |   |   |   |   | P |   |   |   |     White Clock : 3:00",
        "    3  |   |   |   |   |   |   |   |   |     Black Strength : 39",
        "    2  | P | P | P | P |   | P | P | P |     White Strength : 39",
        "    1  | R | N | B | Q | K | B | N | R |",
        "         a   b   c   d   e   f   g   h",
    ]
    turned = (await bob.ask("refresh")).splitlines()
    assert turned[3].startswith("    1  | R | N | B | K | Q | B | N | R |")
    assert turned[19] == "         h   g   f   e   d   c   b   a"


async def test_the_bell_rings_for_the_player_to_move(server):
    ann, bob = await server.start_game()
    await ann.ask("set bell 1"), await bob.ask("set bell 1")
    assert "\a" not in await ann.ask("e4")
    assert (await bob.heard()).endswith("\n\afics% ")


async def test_a_move_list(server):
    ann, bob = await server.start_game(moves="e4 c5")
    await server.advance(1.25)
    await ann.ask("Nf3")
    table = (
        "Ann (UNR) vs. Bob (UNR) --- Fri Dec 25, 05:10 UTC 2026\n"
        "Rated blitz match, initial time: 3 minutes, increment: 2 seconds.\n"
        "\n"
        "Move  Ann                     Bob\n"
        "----  ---------------------   ---------------------\n"
        "  1.  e4      (0:00.000)      c5      (0:00.000)\n"
        "  2.  Nf3     (0:01.250)\n"
    )
    assert await ann.ask("moves") == (
        f"Movelist for game 1:\n\n{table}      {{Still in progress}} *\nfics% "
    )
    await bob.ask("resign")
    rated = table.replace("UNR", "1500")
    assert await bob.ask("smoves") == f"{rated}      {{Black resigns}} 1-0\nfics% "


async def test_an_aborted_game_ends_in_words_that_pychess_knows(server):
    ann, _ = await server.start_game()
    assert "{Game aborted on move 1; neither side wins} *" in await ann.ask("abort", "oldmoves")


async def test_with_startpos_a_list_has_its_start_board_and_counts_from_1(server):
    ann, bob = await server.start_game(terms=f"fen {ENDGAME}")
    await bob.ask("iset startpos 1")
    assert last_board(await bob.ask("Ke7"))[26] == "2"
    assert last_board(await ann.heard())[26] == "31"

    listing = await bob.ask("moves")
    (start,) = boards(listing)
    assert (start[9], start[19], start[26], start[29]) == ("B", "-4", "1", "none")
    assert "0 0 0\n\nMove  Ann" in listing
    assert "\n  1.  ...     (0:00.000)      Ke7     (0:00.000)\n" in listing
    listing = await ann.ask("moves")
    assert not boards(listing)
    assert "\n 30.  ...  " in listing
