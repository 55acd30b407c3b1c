import re

from ics.core.ratings import Rating
from ics.rules.variants import Category


async def rated(server, name, value, *setup):
    client = await server.login(name, "style 12", *setup)
    server.hall.presence.get(name).account.ratings[Category.BLITZ] = Rating(value, rd=60)
    return client


async def test_a_formula_declines_challenges_and_outlasts_a_restart(server):
    bob = await server.login("Bob")
    assert 'Formula set to "f1 && rated".' in await bob.ask(
        "set f1 time>=5 # no <12> bullet", "set formula f1&&RATED"
    )
    await server.restart()
    ann, bob = await server.login("Ann", "style 1"), await server.login("Bob")
    assert await ann.ask("match Bob 3 0") == (
        "Match request does not fit formula for Bob:\nBob's formula: f1 && rated\nfics% "
    )
    assert await bob.heard() == "\nYour formula has declined a challenge from Ann.\nfics% "
    assert "does not fit" in await ann.ask("match Bob 5 0 unrated")
    assert "Issuing" in await ann.ask("match Bob 5 0")
    shown = await ann.ask("variables Bob")
    assert "\nf1: time >= 5 # no < 12> bullet\nFormula: f1 && rated\n" in shown
    assert "Formula unset." in await bob.ask("set formula")
    assert "Issuing" in await ann.ask("match Bob 1 0")


async def test_a_formula_that_cannot_be_read_leaves_the_old_one(server):
    bob = await server.guest("Bob", "set f1 blitz", "formula " + "|".join(["f1"] * 50))
    assert 'In formula, "ratng" is not a variable. Did you mean' in await bob.ask("formula ratng")
    assert "In formula, there are over 120 terms" in await bob.ask("set f1 blitz | standard")
    assert (await bob.ask("formula")).startswith("f1: blitz\nFormula: f1 | f1")
    await bob.ask("register Bob secret")
    assert "does not fit" in await (await server.login("Ann")).ask("match Bob 20 0")


async def test_the_variables_describe_the_game_from_the_owners_side(server):
    ann, bob = await rated(server, "Ann", 1700), await rated(server, "Bob", 1500)
    for terms, truths in {
        "5 3": "blitz & chess & rated & registered & nocolor & rating=1700 & myrating=1500",
        "4 3": "ratingdiff=200 & assesswin=16 & assessdraw=5 & assessloss=-5 & time=4 & inc=3",
        "1 0 10 2 w": "nonstandard & white & time=10 & mymaxtime(30)=11 minutes & maxtime(0)=660",
        "0 0 b": "untimed & black & unrated & !(standard|computer|timeseal|abuser|assesswin)",
        "5 0 fr": "wild & chess960 & !blitz & !crazyhouse",
        "5 0 antichess": "suicide & antichess & !wild",
    }.items():
        await bob.ask(f"set formula !({truths})")
        assert "does not fit" in await ann.ask(f"match Bob {terms}"), truths
    await bob.ask("set formula rating > 0")
    assert "does not fit" in await (await server.guest()).ask("match Bob")


async def test_a_seek_with_f_screens_those_who_take_it_or_seek_the_same(server):
    bob = await rated(server, "Bob", 1500, "set formula rating > 1600")
    weak = await rated(server, "Ann", 1400, "iset seekinfo 1")
    strong = await rated(server, "Cyd", 1700)
    await bob.ask("seek 5 0 f")
    assert "a=t f=t" in await weak.heard()
    assert 'blitz f ("play 1" to respond)' in await strong.heard()
    assert "Bob's formula: rating > 1600" in await weak.ask("play 1")
    assert "0 ads" in await weak.ask("sought") and "9999 f\n" in await weak.ask("sought all")
    assert "has been posted" in await weak.ask("seek 5 0")
    assert "Creating: " in (heard := await strong.ask("seek 5 0")) and "Bob (1500)" in heard
    assert "has been posted" in await bob.ask("abort", "seek 5 0 f")
    assert "Creating: " in await bob.ask("seek 5 0")


async def test_a_formula_hides_seeks_but_its_owner_may_still_take_one(server):
    bob, ann = await server.login("Bob", "set formula inc > 0"), await server.login("Ann")
    await ann.ask("seek 3 0", "seek 10 5")
    assert re.findall(r"play (\d)", await bob.heard()) == ["2"]
    assert "1 ads" in await bob.ask("sought")
    await ann.ask("unseek 2")
    assert "Nobody is seeking" in await bob.ask("getgame")
    assert "Creating" in await bob.ask("play 1")


async def test_a_stored_game_and_an_answer_to_a_manual_seek_pass_any_formula(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("adjourn"), await bob.ask("adjourn", "set formula 0", "seek 1 0 m")
    assert "Issuing" in await ann.ask("play 1")
    assert "(adjourned)" in await ann.ask("resume")


async def test_a_formula_holds_against_a_browser(server, web):
    bob = await server.login("Bob", "set formula registered", "seek 5 0 unrated f")
    tab = await web.arrive()
    assert "not fit Bob's formula: registered" in await tab.refused("challenge", "Bob")
    assert "not fit Bob's formula: registered" in await tab.refused("take seek", number=1)
    assert "Challenge" not in await bob.heard()
