"""Fuzzing targets for users' files of games and positions."""

import bz2
import contextlib
import gzip
import io
import lzma
import sys
import zipfile
from unittest import mock

import chess

from ics.arena import past_games
from ics.arena.openings import read_opening
from ics.errors import UserError
from ics.rules.pgn_files import TOKEN, WORD, find_games
from ics.rules.scoresheet import read_start
from ics.rules.variants import CHESS
from ics.text.files import read_unpacked

PIECES = ["1.", "2.", "1...", "e4", "e5", "Nf3", "Sf3", "O-O", "--", "$1", "+-", "e.p.", "!", "…"]
PIECES += [*'(){};%#*"\\[],', "1-0", "½-½", "\n", "\n\n", "hmvc", "fmvn", "9" * 4400, "²", "0"]
PIECES += ['[White "a"]', '[Black "b"]', '[Result "', '[Date "', '[Variant "', '[FEN "', '"]']
PIECES += ["2026.02.30", "0001", "wild/fr", chess.STARTING_FEN, "4k3/8/8/8/8/8/8/R3K3 w KQkq -"]


def text_from(data):
    return "".join(f"{PIECES[b % len(PIECES)]} " if b > 127 else chr(b) for b in data)


def pgn_files(data):
    """Every character is in a token, and each game is read or refused with a cause."""
    text, games = text_from(data), []
    assert "".join(token[0] for token in TOKEN.finditer(text)) == text
    assert not WORD.sub("", text).replace(",", "").strip()
    for line, game in find_games(text):
        assert game.split("\n")[0] in text.split("\n")[line - 1]
        with contextlib.suppress(ValueError):
            assert read_opening(game, CHESS).is_valid()
        with contextlib.suppress(ValueError, past_games.NotCounted):
            games.append(past_games.read_past_game(game))
    assert len(list(past_games.history(past_games.in_order_of_play(games)))) == 2 * len(games)
    with contextlib.suppress(ValueError):
        assert read_start(f"{PIECES[-1]} {text}").is_valid()


def _zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("book.pgn"), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def packed_files(data):
    """A sound archive with some of its bytes changed is read, or refused with a cause."""
    for pack in _zipped, gzip.compress, bz2.compress, lambda raw: lzma.compress(raw, preset=0):
        packed = bytearray(pack(b"1. e4 e5 *\n" * 9))
        for place, byte in zip(data[:6:2], data[1:6:2], strict=False):
            packed[place % len(packed)] = byte
        stdin = io.TextIOWrapper(io.BytesIO(packed))
        with mock.patch.object(sys, "stdin", stdin), contextlib.suppress(UserError):
            assert "\0" not in read_unpacked("-", 1)


TARGETS = (pgn_files, packed_files)
