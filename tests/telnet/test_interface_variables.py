import re

import pytest

from ics.commands.variables import INTERFACE_VARIABLES
from tests.harness import last_board


async def in_block_mode(server, name):
    client = await server.login(name)
    client.block = True
    assert await client.ask("iset block 1") == "block set.\nfics% "
    return client


async def test_each_can_be_set_and_unset_and_lasts_for_one_connection(server):
    ann = await server.login("Ann")
    for name in sorted({*INTERFACE_VARIABLES, "unheardof"} - {"block", "lock"}):
        assert (await ann.ask(f"iset {name} 0")).startswith(f"{name} unset.\n")
        assert (await ann.ask(f"iset {name} 1")).startswith(f"{name} set.\n")
    ann = await server.login("Ann", "iset ms 1")
    assert "Interface variables that are on: ms\n" in await ann.ask("variables")


async def test_lock_refuses_changes_but_lets_eboard_refresh_its_seeks(server):
    ann = await server.login("Ann", "iset seekinfo 1", "iset lock 1")
    for change in "iset ms 1", "iset seekinfo 0", "iset lock 0":
        assert "locked" in await ann.ask(change)
    assert await ann.ask("iset seekinfo 1") == "seekinfo set.\n<sc>\nfics% "


@pytest.mark.parametrize(
    ("line", "block"),
    [
        ("7 style 12", b"\x157\x16128\x16Style 12 set.\n\r\x17"),
        ("8", b"\x158\x160\x16\x17"),
        ("9 e4", b"\x159\x16518\x16You are not playing or examining a game.\n\r\x17"),
        ("10 211 leave", b"\x1510\x162\x16You are not in the 211 pool.\n\r\x17"),
        ("11 =censor", b"\x1511\x16111\x16-- censor list: 0 names --\n\rfics% \x17"),
        ("date", b"\x150\x16519\x16In block mode, a line starts with a number.\n\r\x17"),
    ],
)
async def test_blocks(server, line, block):
    ann = await in_block_mode(server, "Ann")
    assert await ann.ask_bytes(line) == block + b"\n\rfics% "


@pytest.mark.parametrize(
    ("line", "code"),
    [("xyzzy", 512), ("tell", 513), ("un", 514), ("resign", 518), ("finger", 37), ("who", 146)],
)
async def test_block_codes(server, line, code):
    ann = await in_block_mode(server, "Ann")
    assert (await ann.ask(f"2 {line}")).startswith(f"\x152\x16{code}\x16")


async def test_what_a_command_causes_comes_after_its_block(server):
    ann, bob = await in_block_mode(server, "Ann"), await server.login("Bob")
    await bob.ask("match Ann black"), await ann.heard()
    for line, caused in ("accept", "Creating:"), ("e4", "<12>"), ("resign", "Ann resigns"):
        _, block, after = re.split("[\x15\x17]", await ann.ask(f"2 {line}"))
        assert caused in after
        assert caused not in block


async def test_an_indented_row_does_not_share_the_first_line_of_a_block(server):
    await server.start_game("Bob", "Cyd")
    ann = await in_block_mode(server, "Ann")
    assert (await ann.ask("2 games")).startswith("\x152\x1643\x16\n  1 ---- Bob ")


async def test_pendinfo(server):
    ann, bob = [await server.login(name, "iset pendinfo 1") for name in ("Ann", "Bob")]
    terms = "Ann (----) [white] Bob (----) rated blitz 2 12"
    assert f"\n<pt> 1 w=Bob t=match p={terms}\n" in await ann.ask("match Bob 2 12 white")
    assert await bob.heard() == (
        f"\nChallenge: {terms}.\n"
        'You can "accept" or "decline", or propose different parameters.\n'
        f"<pf> 1 w=Ann t=match p={terms}\nfics% "
    )
    assert "\n<pr> 1\n" in await bob.ask("accept 1")
    assert "\n<pr> 1\n" in await ann.heard()

    await server.play(ann, bob, "e4 e5")
    await ann.ask("takeback 2", "draw")
    heard = await bob.heard()
    assert "Ann would like to take back 2 half move(s).\n<pf> 2 w=Ann t=takeback p=2\n" in heard
    assert "Ann offers you a draw.\n<pf> 3 w=Ann t=draw p=#\n" in heard
    assert re.findall(r"<pr> (\d)", await bob.ask("decline t draw", "resign")) == ["3", "2"]


async def test_seekinfo(server):
    ann = await server.login("Ann", "iset seekinfo 1", computer=True)
    bob = await server.login("Bob", "iset seekinfo 1")
    seek = "1 w=Ann ti=02 rt=0P t=2 i=12 r=r tp=blitz c=W rr=1200-1800 a=f f=f"
    assert await ann.ask("seek 2 12 w m 1200-1800") == (
        f"\n<sn> {seek}\nYour seek has been posted with index 1.\nfics% "
    )
    assert await bob.heard() == f"\n<s> {seek}\nfics% "
    assert await bob.ask("iset seekinfo 1") == f"seekinfo set.\n<sc>\n<s> {seek}\nfics% "
    assert seek not in await ann.ask("iset seekinfo 1")
    assert seek in await ann.ask("iset showownseek 1", "iset seekinfo 1")
    assert await ann.ask("unseek") == "\n<sr> 1\nYour seeks have been removed.\nfics% "
    assert await bob.heard() == "\n<sr> 1\nfics% "


async def test_seekremove_without_seekinfo(server):
    ann, plain = await server.login("Ann"), await server.login("Cyd", "set seek 1")
    bob = await server.login("Bob", "set seek 1", "iset seekremove 1")
    await ann.ask("seek 2 12", "unseek")
    advertisement = '\nAnn (----) seeking 2 12 rated blitz ("play 1" to respond)\nfics% '
    assert await plain.heard() == advertisement
    assert await bob.heard() == advertisement + "\nAds removed: 1\nfics% "


async def test_gameinfo_comes_before_the_first_board_and_only_if_asked_for(server):
    ann, bob = await server.login("Ann", "style 12", "iset gameinfo 1"), await server.guest("Bob")
    await ann.ask("match Bob 2 12 white")
    assert "<g1>" not in await bob.ask("accept")
    assert (
        "\n<g1> 1 p=0 t=blitz r=0 u=0,1 it=120,12 i=120,12 pt=0 rt=0,0 ts=0,0 m=2 n=0\n\n<12> "
    ) in await ann.heard()


@pytest.mark.parametrize(("movecase", "played"), [(0, "Bc4"), (1, None)])
async def test_movecase(server, movecase, played):
    ann, _ = await server.start_game(moves="e4 e5")
    heard = await ann.ask(f"iset movecase {movecase}", "bc4")
    if played:
        assert last_board(heard)[29] == played
    else:
        assert "Illegal move (bc4)." in heard


async def test_pin_and_allresults(server):
    cyd = await server.login("Cyd", "iset pin 1", "iset allresults 1")
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("resign")
    await server.drop(bob)
    assert (await cyd.heard()).replace("fics% ", "").split("\n\n") == [
        "\n<wa> Ann 00" + "0P" * 9,
        "<wa> Bob 00" + "0P" * 9,
        "{Game 1 (Ann vs. Bob) Ann resigns} 0-1",
        "<wd> Bob\n",
    ]


async def test_availinfo_begins_with_those_who_are_available_now(server):
    await server.start_game()
    await server.login("Cyd", computer=True), await server.login("Dee", "set open 0")
    eve = await server.login("Eve")
    assert await eve.ask("set availinfo 1") == (
        "availinfo set to 1.\n"
        "Cyd(C) Blitz (----), Std (----), Wild (----), Light(----), Bug(----)\n"
        "    is now available for matches.\nfics% "
    )
