import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ics.telnet.decoder import Acknowledgement, Decoder, InputLine
from ics.text.typed import LONGEST_LINE
from tests.telnet.sealed import seal

repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=200)
printable = st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=60)
fragments = st.one_of(
    st.sampled_from([b"\r", b"\n", b"\0", b"\xff", b"\xfa", b"\xf0", b"\xfd", b"\x01", b"\b"]),
    st.sampled_from([b"\xff\xfd\x01", b"\xff\xfa", b"\xff\xf0", b"e4", b"x" * 2047, "♞".encode()]),
    st.sampled_from([b"\xf7", b"\xf8"]),
    st.builds(seal, st.sampled_from([b"e2e4", b"\x029"]), st.integers(0, 10**7)),
    st.binary(max_size=8),
)
openings = st.sampled_from([b"", seal(b"TIMESTAMP|a|b|", 1), seal(b"TIMESEAL2|a|b|", 1)])


@repeatable
@given(openings, st.lists(fragments, max_size=25), st.data())
def test_the_lines_are_the_same_however_the_bytes_are_split(opening, pieces, data):
    stream = opening + b"".join(pieces) + b"\n"
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=10)))
    for ends in [0, *cuts, len(stream)], range(len(stream) + 1):
        decoder = Decoder()
        split = [item for a, b in itertools.pairwise(ends) for item in decoder.feed(stream[a:b])]
        assert split == Decoder().feed(stream)


@repeatable
@given(printable, st.integers(0, 9_999_999), st.integers(0, 49))
def test_a_sealed_line_comes_back_with_its_stamp(text, stamp, offset):
    stream = seal(b"TIMESEAL2|a|b|", 1) + seal(text.encode(), stamp, offset)
    assert Decoder().feed(stream) == [InputLine(text, stamp)]


@pytest.mark.parametrize(
    ("stream", "lines"),
    [
        (b"a\nb\r\nc\r\0d\n\re\r", list("abcde")),
        (b"\n\n\r\n", ["", "", ""]),
        (b"\xff\xfd\x01\xff\xfe\x01who\r\n", ["who"]),
        (b"w\xff\xfa\x1f\x00\x50\xff\xff\x0a\xff\xf0ho\n", ["who"]),
        ("schön ♞\n".encode(), ["schön ♞"]),
        (b"caf\xe9\n", ["café"]),
        (b"L'Ha\xff\xff\n", ["L'Haÿ"]),
        (b"ends in\xff\nnext\n", ["ends in", "next"]),
        (b"\bwhi\bo\x7fo\n", ["who"]),
        ("wh♞".encode() + b"\xff\xf7o\n", ["who"]),
        (b"resign\xff\xf8" + "schön\n".encode() + b"a\xff\xf8\n", ["schön", ""]),
        (b"thirteen long\n", ["thirteen long"]),
        (b"unfinished", []),
    ],
)
def test_plain_bytes(stream, lines):
    assert Decoder().feed(stream) == [InputLine(text) for text in lines]


@pytest.mark.parametrize(
    ("stream", "answers"),
    [
        ("fffd03 fffb18 fffd01 fffb01", "fffc03 fffe18 fffc01 fffe01"),
        ("fffe03 fffc18", ""),  # to answer a refusal could go on for ever
    ],
)
def test_an_option_that_is_asked_for_or_offered_is_refused(stream, answers):
    decoder = Decoder()
    assert decoder.feed(bytes.fromhex(stream) + b"\n") == [InputLine("")]
    assert decoder.telnet.answers == bytes.fromhex(answers)


def test_agreement_to_our_own_offer_is_not_refused():
    decoder = Decoder()
    decoder.telnet.hide_typing()
    decoder.feed(bytes.fromhex("fffd01 fffe01"))
    assert not decoder.telnet.answers


def test_an_overlong_line_is_reported_once_and_at_once():
    decoder = Decoder()
    assert decoder.feed(b"x" * LONGEST_LINE + b"\n") == [InputLine("x" * LONGEST_LINE)]
    assert decoder.feed(b"x" * (LONGEST_LINE + 1)) == [InputLine("", too_long=True)]
    assert decoder.feed(b"x" * 100_000 + b"\nwho\n") == [InputLine("who")]


@pytest.mark.parametrize(("hello", "version"), [(b"TIMESTAMP|a|b|", 1), (b"TIMESEAL2|a|b|", 2)])
@pytest.mark.parametrize(
    ("frame", "item"),
    [
        ("c3bbb8b1a0a5b3d5a4a57e83d8d2c27871a7607f61717c99800a", InputLine("e2e4", 1234567)),
        ("baa2757cd5d8d1ab7da5a0b47f61717c71a1a3beb6a3b0d4870a", InputLine("e2e4", 1234567)),
        ("c5b0bab4a6a7b5bfa69891a4800a", Acknowledgement(1234567)),
    ],
)
def test_known_timeseal_frames(hello, version, frame, item):
    decoder = Decoder()
    assert decoder.feed(seal(hello, 1) + bytes.fromhex(frame)) == [item]
    assert decoder.timeseal == version


def test_only_a_first_line_can_turn_timeseal_on():
    decoder = Decoder()
    decoder.feed(b"guest\n" + seal(b"TIMESTAMP|a|b|", 1))
    assert decoder.timeseal == 0
