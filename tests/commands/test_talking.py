import pytest

from tests.telnet.sealed import Version2


@pytest.fixture
async def three(server):
    return [await server.login(name) for name in ("Ann", "Bob", "Cyd")]


async def test_a_dot_tells_the_same_player_again_and_xtell_leaves_it_be(server, three):
    ann, bob, cyd = three
    assert "You have not told anyone" in await ann.ask(". hi")
    assert "(told Bob)" in await ann.ask("t bo hi  there", "xtell cyd psst", ". again", ".more")
    assert await bob.heard() == "".join(
        f"\nAnn tells you: {text}\nfics% " for text in ("hi  there", "again", "more")
    )
    assert await cyd.heard() == "\nAnn tells you: psst\nfics% "
    await server.drop(bob)
    await server.login("Bobby")
    assert "Bob is no longer logged in." in await ann.ask(". secret")


async def test_text_past_the_limit_is_refused_whole(three):
    ann, bob, _ = three
    assert "That is 401 characters, and the limit is 400." in await ann.ask("tell bob " + "x" * 401)
    assert await bob.heard() == ""


@pytest.mark.parametrize(
    ("typed", "heard", "variable"),
    [
        ("shout hi", "Ann shouts: hi", "shout"),
        ("cshout hi", "Ann c-shouts: hi", "cshout"),
        ("it waves", "--> Ann waves", "shout"),
    ],
)
async def test_shouts_reach_those_who_listen(three, typed, heard, variable):
    ann, bob, cyd = three
    await cyd.ask(f"set {variable} 0")
    assert "to 1 player)" in await ann.ask(typed)
    assert (await bob.heard(), await cyd.heard()) == (f"\n{heard}\nfics% ", "")


async def test_channels(three):
    ann, bob, cyd = three
    assert "[50] added to your channel list." in await bob.ask("+channel 50")
    await cyd.ask("+ch 050", "set chanoff 1")
    assert "(told 1 player in channel 50)" in await ann.ask("tell 50 hi", ", again")
    assert "Ann(50): hi\nfics% \nAnn(50): again" in await bob.heard()
    assert await cyd.heard() == ""
    assert "Channel 50: Bob Cyd\n2 players are in channel 50." in await ann.ask("inchannel 50")
    assert "Bob is in the following channels:\n50" in await ann.ask("in bob")
    await bob.ask("-channel 50"), await cyd.ask("-channel 50")
    assert "Channel 50 is empty." in await ann.ask("inchannel 50")
    assert "The channels are 0 to 255." in await ann.ask("+channel 256")


async def test_say_kibitz_and_whisper_have_their_own_audiences(server, three):
    ann, bob, cyd = three
    await server.start_game(ann, bob)
    await cyd.ask("observe 1", "whisper he is lost", "kibitz nice game")
    assert await ann.heard() == "\nCyd(----)[1] kibitzes: nice game\nfics% "
    await ann.ask("say good luck", "whisper I know")
    assert await cyd.heard() == "\nAnn(----)[1] whispers: I know\nfics% "
    assert (await bob.heard()).endswith("nice game\nfics% \nAnn[1] says: good luck\nfics% ")
    assert "not playing or observing game 1" in await (await server.guest()).ask("xkibitz 1 hi")
    await ann.ask("resign", "say thanks")
    assert "\nAnn says: thanks" in await bob.heard()


async def test_a_censored_player_reaches_one_by_no_road(three):
    ann, bob, _ = three
    await bob.ask("+censor an", "+channel 1")
    heard = await ann.ask("tell bob a", "message bob b", "match bob", "shout c", "tell 1 d", "seek")
    assert heard.count("Bob is censoring you.") == 3
    assert await bob.heard() == ""
    assert "-- censor list: 1 names --\nAnn" in await bob.ask("=censor")
    await bob.ask("-censor ann"), await ann.ask("tell bob e")
    assert "Ann tells you: e" in await bob.heard()


async def test_tells_from_guests_can_be_turned_off(server, three):
    await three[0].ask("set tell 0")
    assert "Ann is not listening to guests." in await (await server.guest()).ask("tell ann hi")


async def test_notify(server, three):
    ann, bob, _ = three
    await ann.ask("+notify bob")
    await server.drop(bob)
    await server.login("Bob")
    assert await ann.heard() == (
        "\nNotification: Bob has departed.\nfics% \nNotification: Bob has arrived.\nfics% "
    )
    assert "Present company includes: Bob." in (await server.login("Ann")).greeting


async def test_messages_wait_for_their_reader(server, three):
    ann, bob, cyd = three
    await server.drop(bob)
    await ann.ask("message bob one"), await cyd.ask("message bob two"), await ann.ask("mess bob 3")
    await server.restart()
    bob = await server.login("Bob")
    assert "You have 3 unread messages." in bob.greeting
    assert "\n2. Cyd at Fri Dec 25, 05:10 UTC 2026: two\n3. Ann" in await bob.ask("messages 2-3")
    bob = await server.login("Bob")
    assert "You have 1 unread message." in bob.greeting
    assert "2 messages cleared." in await bob.ask("clearmessages ann")
    assert (await bob.ask("messages")).count(" at ") == 1
    assert "You have no messages." in await bob.ask("clearmessages *", "messages")


async def test_a_full_box_refuses_and_loses_nothing(unstarted):
    server = await unstarted.start(limits={"messages": 1})
    ann, bob = await server.login("Ann"), await server.login("Bob")
    assert "Bob's message box is full" in await ann.ask("message bob one", "message bob two")
    assert ": one\n" in await bob.ask("messages")
    assert "Only a registered player" in await (await server.guest()).ask("message bob hi")


async def test_a_tell_for_someone_who_is_away_does_not_go_to_a_longer_name(server):
    await server.register("Ann")
    await server.restart()
    annabel, bob = await server.login("Annabel"), await server.login("Bob")
    assert (await bob.ask("tell ann secret", "match ANN")).count("Ann is not logged in.") == 2
    assert await annabel.heard() == ""
    assert "(told Annabel)" in await bob.ask("tell anna hi")


async def test_silence_holds_during_a_game_and_echo_repeats_ones_own_words(server):
    ann, cyd = await server.login("Ann", "set silence 1", "+ch 50"), await server.login("Cyd")
    assert "Cyd shouts: one" in await cyd.ask("shout one") and "one" in await ann.heard()
    await server.start_game(ann, "Bob")
    assert "shouts" not in await cyd.ask("set echo 0", "shout two", "tell 50 two", "tell Ann three")
    assert await ann.heard() == "\nCyd tells you: three\nfics% "


async def test_messages_come_in_the_words_that_free_chess_club_knows(server):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await ann.ask("message Bob one"), await bob.ask("messages"), await ann.ask("message Bob two")
    row = "2. Ann at Fri Dec 25, 05:10 UTC 2026: two\nfics% "
    assert (await bob.heard()).endswith(f"\nThe following message was received:\n{row}")
    await server.drop(bob)
    bob = await server.login("Bob", kind=Version2)
    assert "\nYou have 2 messages (1 unread)." in bob.greeting
    assert await bob.ask("messages u") == f"Unread messages:\n{row}"
