"""What earns a place, and what the staff are shown."""

import json
import random


async def places(school):
    return {key: row["place"] for key, row in (await school.rows("grades")).items()}


async def test_no_place_is_earned_from_a_friend(school):
    await school.enrol("id,team\nann,Rooks\nbob,Rooks\ncyd,\ndee,\neve,\nfay,")
    await school.games("ann", "bob", "+" * 20, pool=True)
    await school.games("cyd", "dee", "+" * 20, pool=True)
    for friend in ("Gus", "Hal", "Ida", "Jon"):
        await school.server.register(friend)
        await school.games("eve", friend, "+" * 5, pool=True, plies=2)
    await school.games("fay", "BabyBach", "+-" * 10, pool=True)
    assert await places(school) == dict.fromkeys(["ann", "bob", "cyd", "dee", "eve"]) | {"fay": 1}


async def test_teammates_alone_in_the_pool_are_given_the_house(school):
    server, rows = school.server, await school.enrol("id,team\nann,Rooks\nbob,rooks")
    for name, row in rows.items():
        await (await school.login(name, row["password"])).ask("211")
    await server.advance(20)
    pairs = [
        {side.name for side in g.record.sides.values()} for g in server.hall.games.live.values()
    ]
    assert sorted(min(pair & {"ann", "bob"}) for pair in pairs) == ["ann", "bob"]


async def test_each_kind_of_evidence_is_listed_with_its_games(school):
    await school.enrol("id,team\nann,Rooks\nbob,Rooks\ncyd,\ndee,\nhonest,")
    await school.games("honest", "BachChoy", "++-=", engine="Togashi 2")
    known = await school.games("ann", "BachChoy", "++", engine="Stockfish 17")
    bare = await school.games("ann", "JackBach", "+", engine=None)
    mates = await school.games("ann", "bob", "-", pool=True)
    early = await school.games("cyd", "dee", "+", pool=True, plies=4)
    others = await school.games("cyd", "dee", "+++", pool=True)
    first, *copies = await school.games("dee", "BachChoy", "+++", seed=7)

    async def found():
        rows = json.loads((await school.run("fairplay", "--format", "json"))[1])
        return {(row["id"], row["kind"]): row["games"] for row in rows}, rows

    games, rows = await found()
    assert games == {
        ("ann", "known engine"): known,
        ("ann", "no engine"): bare,
        ("ann", "teammates"): mates,
        ("bob", "teammates"): mates,
        ("cyd", "early ending"): early,
        ("cyd", "one-sided pair"): early + others,
        ("dee", "repeated game"): copies,
    }
    assert rows[-1]["detail"] == f"the moves of game {first}"
    await school.run("void", str(bare[0]), "--reason", "played by hand")
    assert ("ann", "no engine") not in (await found())[0]


async def test_accuracy_far_above_the_class_and_a_persons_timing_are_listed(school):
    accuracies = {"ann": 96, "bob": 71, "cyd": 74, "dee": 68, "eve": 77, "fay": 40}
    await school.enrol("\n".join(["id", *accuracies]))
    rng, games = random.Random(1), {}
    for name, accuracy in accuracies.items():
        games[name] = await school.games(name, "BachChoy", "+-+", plies=60)
        for game in games[name]:
            await school.server.store.reviews.add(game, [(0, ())], [accuracy] * 2, [])
            spread = 1.2 if name == "bob" else 0.2
            spent = " ".join(str(600 + int(rng.lognormvariate(8, spread))) for _ in range(60))
            await school.server.sql(f"UPDATE games SET spent = '{spent}' WHERE id = {game}")
    found = json.loads((await school.run("fairplay", "--format", "json"))[1])
    assert [(row["id"], row["kind"], row["games"]) for row in found] == [
        ("ann", "high accuracy", games["ann"]),
        ("bob", "human timing", games["bob"]),
    ]
