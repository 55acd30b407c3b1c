import pytest

from ics.hosting.queue import LEAD, Contender, in_order, next_game, partner


def names(contenders):
    return [each.name for each in contenders]


def test_a_new_version_goes_first_unless_its_owner_is_well_ahead():
    everyone = [Contender("Ann", 10), Contender("Bob", 9), Contender("Cyd", 10 + LEAD, new=True)]
    assert names(in_order(everyone, everyone)) == ["Cyd", "Bob", "Ann"]
    everyone[2].had += 1
    assert names(in_order(everyone, everyone)) == ["Bob", "Ann", "Cyd"]


def test_an_opponent_is_close_in_rating_and_near_their_turn():
    me = Contender("Me", 5, rating=1500, recent=["Last"])
    others = [
        Contender("Far", 5, rating=2000),
        Contender("Last", 5, rating=1500),
        Contender("Graded", 5, rating=1500, owed={"BachChoy": 1}),
        Contender("Near", 5 + LEAD, rating=1600),
        Contender("Ahead", 6 + LEAD, rating=1500),
    ]
    assert partner(me, others, rematch=False).name == "Near"


@pytest.mark.parametrize(
    ("free", "slots", "alone", "chosen"),
    [
        (2, 4, 0, ["Ann", "Bob"]),
        (1, 4, 1, []),
        (1, 3, 0, ["Ann"]),
        (1, 1, 0, ["Ann"]),
        (0, 2, 0, []),
    ],
)
def test_an_odd_slot_waits_only_if_another_will_come_free_alone(free, slots, alone, chosen):
    queue = [Contender("Ann"), Contender("Bob")]
    assert names(next_game(queue, free, slots=slots, alone=alone, rematch=True)) == chosen
