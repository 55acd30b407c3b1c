import asyncio
import re
import subprocess
import sys
import time
from dataclasses import replace

import aiohttp
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ics.commands.registry import COMMANDS
from ics.runtime.stalls import STALL_MS, TICK_MS, LoopTime
from tests.harness import PASSWORD, Client, TestServer, last_board

HOUR_MS = 3_600_000


class Machine:
    """Real time, moved by hand."""

    def __init__(self):
        self.ms = 0
        self.time = LoopTime(lambda: self.ms * 1_000_000)

    def run(self, ms):
        """Returns the stalls that ended meanwhile."""
        stalls = []
        for _ in range(ms // TICK_MS):
            self.ms += TICK_MS
            stalls.append(self.time.tick())
        return [stall for stall in stalls if stall]


@pytest.mark.parametrize("stall", [1000, HOUR_MS])
async def test_time_stands_still_until_the_loop_has_caught_up(stall):
    machine = Machine()
    assert machine.run(500) == []
    machine.ms += stall
    assert machine.time.now() == 500
    for _ in range(3):  # the turns that read all that arrived are long too
        assert (machine.time.tick(), machine.time.now()) == (0, 500)
        machine.ms += 2 * STALL_MS
    machine.time.tick()
    assert machine.run(200) == [stall + 6 * STALL_MS + TICK_MS]
    assert machine.time.now() == 700 - TICK_MS


@given(st.lists(st.tuples(st.sampled_from([0, 1, 20, 99, 100, 5000]), st.booleans()), max_size=60))
def test_time_never_goes_back_and_no_stall_moves_it_far(steps):
    async def check():
        machine, before = Machine(), 0
        for ms, ticks in steps:
            machine.ms += ms
            if ticks:
                machine.time.tick()
            assert 0 <= machine.time.now() - before < STALL_MS
            before = machine.time.now()

    asyncio.run(check())


async def test_a_timer_waits_for_the_time_that_a_stall_took():
    machine, rung = Machine(), asyncio.Event()
    machine.time.call_later(2, rung.set)
    machine.ms += HOUR_MS
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(rung.wait(), 0.02)
    machine.run(3 * TICK_MS)
    await rung.wait()


def spin(_caller):
    began = time.thread_time()
    while time.thread_time() - began < 0.3:
        pass


@pytest.mark.parametrize(("culprit", "charged"), [(0, True), (1, False)])
async def test_a_stall_is_charged_only_to_a_player_who_causes_it_on_their_own_move(
    server, monkeypatch, culprit, charged
):
    players = await server.start_game(moves="e4 e5")
    monkeypatch.setitem(COMMANDS, "date", replace(COMMANDS["date"], handler=spin))
    await players[culprit].ask("date")
    white_ms = int(last_board(await players[0].ask("refresh"))[24])
    assert white_ms <= 179_700 if charged else white_ms == 180_000


SHORT_LIMITS = """
[play]
first_move_seconds = 2
reconnect_seconds = 2
[pool]
house_games = 0
"""


async def test_a_stopped_process_loses_nobody_a_game(tmp_path):
    setup = await TestServer(tmp_path).start()
    for name in ("Ann", "Bob", "Cyd", "Dee"):
        await setup.register(name)
    await setup.close()
    (config := tmp_path / "config.toml").write_text(SHORT_LIMITS)
    command = ["-m", "ics", "serve", "--port", "0", "--config", config, "--data", tmp_path]
    process = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=subprocess.PIPE)
    try:
        web_port, port = re.findall(rb"localhost.(\d+)", await process.stdout.readline())
        setup.port = int(port)

        async def login(name):
            return await setup._enter(await setup.connect(Client), [name, PASSWORD], ())

        ann, bob, cyd, dee = [await login(name) for name in ("Ann", "Bob", "Cyd", "Dee")]
        await setup.start_game(cyd, dee, moves="d4 d5")
        await setup.start_game(ann, bob)
        dee.writer.close()
        await cyd.expect("has disconnected")
        psutil.Process(process.pid).suspend()
        ann.send("e4")
        cyd.send("c4")
        await asyncio.sleep(3)  # real time is what is being tested
        psutil.Process(process.pid).resume()
        assert "e2-e4" in await bob.expect("stood still for 3 s")
        await bob.ask("e5")
        back = last_board((await login("Dee")).greeting)
        assert back[29] == "c4" and int(back[24]) > 180_000  # with the increment
        async with aiohttp.request("GET", f"http://127.0.0.1:{int(web_port)}/metrics") as response:
            assert (
                float(re.findall(r"\nchess_ics_stall_seconds_total (.*)", await response.text())[0])
                > 2.9
            )
        assert re.search(r"stalled for 3\.\d s", (tmp_path / "server.log").read_text())
    finally:
        process.kill()
        await process.wait()
        await setup.close()
