"""The library's promises."""

import doctest
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Clock, Engine, Request, is_compiled, warm_up
from engine.timing import allot

ROOT = Path(__file__).resolve().parents[2]
FIRST_MOVES = {move.uci() for move in chess.Board().legal_moves}


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True)


def test_the_manuals_examples_hold():
    results = doctest.testfile(
        str(ROOT / "docs" / "authors" / "engine-library.md"), module_relative=False
    )
    assert results.attempted and not results.failed


def test_importing_is_light_and_a_cold_cache_says_so(tmp_path):
    code = "import engine, sys; print(engine.is_compiled(), {'numba', 'ics'} & set(sys.modules))"
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path)) == "False set()\n"


def test_a_cache_that_cannot_be_written_is_replaced_by_a_temporary_one(tmp_path):
    (tmp_path / "file").touch()
    code = "from engine import cache; (cache.folder() / 'x').touch(); print(cache.folder())"
    folder = Path(python(code, NUMBA_CACHE_DIR=str(tmp_path / "file")).strip())
    assert folder.name.startswith("chess-ics-engine-") and not folder.exists()


def test_a_second_process_searches_alike_without_compiling():
    warm_up()
    assert is_compiled()
    code = """
import engine
print(engine.Engine().think(engine.Request(depth=12)).nodes)
from engine.core.root import deepen
print(len(deepen.stats.cache_misses))
"""
    assert python(code).split() == [str(Engine().think(Request(depth=12)).nodes), "0"]


def test_requests_and_answers_pickle(bach):
    request = Request(moves=("e2e4",), clock=Clock(60, 1), depth=3, lines=2)
    for value in request, bach.think(request):
        assert pickle.loads(pickle.dumps(value)) == value


def test_a_search_that_is_stopped_beforehand_still_moves(bach):
    stop = threading.Event()
    stop.set()
    answer = bach.think(Request(), stop)
    assert answer.move in FIRST_MOVES
    assert answer.depth == 1
    assert bach.think(Request(depth=9)).depth == 9


def test_endless_searches_run_at_once_and_stop_when_told():
    stop, all_deep = threading.Event(), threading.Barrier(3, timeout=120)

    def search(threads):
        def progress(answer):
            if answer.depth == 8:
                all_deep.wait()

        return Engine(threads=threads).think(Request(), stop, on_progress=progress)

    with ThreadPoolExecutor() as pool:
        answers = pool.map(search, [1, 2])
        all_deep.wait()
        stop.set()
        assert all(answer.move in FIRST_MOVES and answer.depth >= 8 for answer in answers)


@pytest.mark.parametrize(
    "limit",
    [{"seconds": 0.02}, {"seconds": 0}, {"clock": Clock(0.5)}, {"clock": Clock(-1)}, {"nodes": 0}],
)
def test_every_limit_ends_the_search(bach, limit):
    assert bach.think(Request(**limit)).move in FIRST_MOVES


def test_limits_wait_for_a_ponder_hit(bach):
    hit = threading.Event()

    def progress(answer):
        if answer.depth == 11:
            hit.set()

    answer = bach.think(Request(clock=Clock(0)), on_progress=progress, ponder_hit=hit)
    assert answer.depth == 11


@settings(derandomize=True, database=None)
@given(st.floats(0.5, 7200), st.floats(0, 60), st.none() | st.integers(1, 100))
def test_no_move_is_allowed_the_whole_clock(remaining, increment, moves_to_go):
    usual, most = allot(Clock(remaining, increment, moves_to_go), overhead=0.03)
    assert 0 < usual <= most < remaining - 0.03


def test_forty_moves_in_a_second_survive_slow_delivery():
    remaining = 1.0
    for moves_to_go in range(40, 0, -1):
        _, most = allot(Clock(remaining, 0, moves_to_go), overhead=0.03)
        remaining -= most + 0.01
    assert remaining > 0


def test_the_choice_can_be_narrowed(bach):
    request = Request(depth=5, only_moves=("a2a3", "h2h4"))
    assert bach.think(request).move in request.only_moves
    with pytest.raises(ValueError, match="a2a5"):
        bach.think(replace(request, only_moves=("a2a5",)))


@pytest.mark.parametrize("wrong", [{"level": 0}, {"level": 21}, {"lines": 0}])
def test_a_bad_request_is_refused(bach, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        bach.think(Request(depth=1, **wrong))


@pytest.mark.parametrize("wrong", [{"hash_mb": 0}, {"threads": 0}, {"threads": 1000}])
def test_a_bad_setting_is_refused(wrong):
    with pytest.raises(ValueError, match="from 1 to"):
        Engine(**wrong)
