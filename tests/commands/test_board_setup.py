import pytest

from tests.harness import FOOLS_MATE, boards, last_board


async def test_a_game_is_uploaded_as_free_chess_club_does_it(server):
    ann = await server.login("Ann", "iset ms 1", "style 12", "examine")
    bob = await server.login("Bob", "style 12", "observe 1")
    heard = await ann.ask(
        *("bsetup fen r3k3/8/8/8/3pP3/8/8/4K2R", "bsetup tomove black", "bsetup wcastle kside"),
        *("bsetup bcastle qside", "bsetup eppos e", "wname Réti, R.", "bname <12>Black"),
        *("bsetup done", "wclock 05:00", "bclock 01:04:00"),
        *("dxe3", "wclock 05:00", "bclock 03:58", "O-O", "wclock 04:51", "commit", "done"),
    )
    for words in (
        "Entering setup mode.",
        "It is now black's turn to move.",
        "Castling rights for white set to kside.",
        "Game is validated - entering examine mode.",
        "Game 1: Ann sets white's clock to 4:51.",
        "Game 1: Ann commits the subvariation.",
        "done: Command not found.",
    ):
        assert words in heard
    assert last_board(heard)[17:19] == ["RetiR", "Black"]
    assert last_board(heard)[24:26] == ["291000", "238000"]
    assert "Game 1: Ann has validated the position." in await bob.heard()
    start = last_board(await ann.ask("back 9"))
    assert start[9:15] == ["B", "4", "1", "0", "0", "1"] and start[24:26] == ["300000", "3840000"]
    assert last_board(await ann.ask("O-O-O", "revert", "forward 9"))[29] == "O-O"


async def test_pieces_are_placed_and_an_impossible_position_stays_in_setup(house):
    ann = await house.login("Ann")
    assert last_board(await ann.ask("bsetup"))[1:9] == ["--------"] * 8
    heard = await ann.ask("K@e1", "wp@e2", "q@a1", "x@a1", "bsetup done")
    assert last_board(heard)[7:9] == ["----P---", "----K---"] and "a king is missing" in heard
    for typed in ("e4", "hint", "analyze"):
        assert "The board is being set up." in await ann.ask(typed)
    assert "do not fit the kings" in await ann.ask("bk@e8", "bsetup wcastle both", "bsetup done")
    heard = await ann.ask("bsetup wcastle none", "tomove black", "bsetup done", "Kd7")
    assert last_board(heard)[29] == "Kd7"
    heard = await ann.ask("bsetup suicide", "bsetup start", "bsetup done", "e4", "d5", "a3")
    assert "You must capture." in heard


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        ("bsetup done", "You are not setting up a board."),
        ("bsetup fen 8/8", "not the eight ranks"),
        ("bsetup eppos i", "is not a change to a board"),
        ("bsetup kingofthehill", "cannot follow kingofthehill"),
        ("wname 123", "A name needs a letter"),
        ("wclock 5", "is not a time"),
    ],
)
async def test_a_refused_change_keeps_the_moves(server, typed, refusal):
    ann = await server.login("Ann", "style 12", "set interface Scid", "examine", "e4")
    heard = await ann.ask(typed, "e5")
    assert refusal in heard and last_board(heard)[29] == "e5"


async def test_changes_to_an_examined_game_never_reach_the_game(server):
    ann, bob = await server.start_game(moves=FOOLS_MATE)
    before = await bob.ask("oldmoves", "pgn")
    heard = await ann.ask("examine -1", "forward 2", "wname Zed", "bclock 0:01", "truncate")
    assert "Game 1: Ann truncates the game at halfmove 2." in heard
    heard = await ann.ask("back 2", "forward 9")
    assert boards(heard)[-1][29] == "e5" and "checkmated" not in heard
    assert (await bob.ask("oldmoves", "pgn")).endswith(before.partition("Ann (")[2])


async def test_setting_clocks_does_not_use_up_the_allowance_of_commands(unstarted):
    server = await unstarted.start(limits={"commands_at_once": 40})
    ann = await server.login("Ann", "style 12", "examine")
    moves = [f"{file}{rank}" for file in "abcdefgh" for rank in "36"]
    heard = await ann.ask(*(line for m in moves for line in (m, "wclock 1:00", "bclock 1:00")))
    assert "too many" not in heard and last_board(heard)[29] == "h6"
