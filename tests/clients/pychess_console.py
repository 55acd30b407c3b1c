"""Drives PyChess's connection classes without its windows. Debian's own Python runs this.

    pychess_console.py PORT NAME PASSWORD [plain] [helper]

Each line of input is sent as a command. Each signal is printed as its name and what it carried,
and each move that reaches a game as "move SAN". A line that is fatal to PyChess ends the program.
"""

import asyncio
import gettext
import os
import sys
import warnings

import gi

gettext.install("pychess")
gi.require_version("Gtk", "3.0")
warnings.simplefilter("ignore")

from gi.repository import GLib  # noqa: E402
from pychess.ic import FICSObjects  # noqa: E402
from pychess.ic.FICSConnection import FICSHelperConnection, FICSMainConnection  # noqa: E402
from pychess.ic.managers.FingerManager import FingerObject  # noqa: E402
from pychess.Utils.const import reprResult  # noqa: E402

SIGNALS = {
    "bm": "playGameCreated curGameEnded obsGameCreated obsGameEnded exGameCreated "
    "archiveGamePreview madeUnExamined matchDeclined tooManySeeks req_not_fit_formula gamePaused",
    "om": "onChallengeAdd onChallengeRemove onOfferAdd",
    "glm": "addSeek removeSeek our_seeks_removed assessReceived",
    "adm": "onHistoryList onAdjournmentsList onJournalList",
    "cm": "privateMessage channelMessage kibitzMessage announcement channelsListed",
    "fm": "fingeringFinished",
    "em": "onIllegalMove onCommandNotFound",
    "nm": "readingNews",
    "games": "FICSGameCreated",
    "players": "FICSPlayerEntered",
}
WITH_MOVES = ("playGameCreated", "obsGameCreated", "exGameCreated")
tasks = []


def describe(thing):
    if isinstance(thing, list | tuple):
        return f"[{', '.join(map(describe, thing))}]"
    if isinstance(thing, FICSObjects.FICSGame):
        result = "*" if thing.result is None else reprResult[thing.result]
        kind = thing.game_type.fics_name if thing.game_type else "?"
        pgn = " ".join((thing.board.pgn or "").split()) if thing.board else ""
        return f"{thing.wplayer.name}-{thing.bplayer.name} {kind} {result} {pgn}".strip()
    if isinstance(thing, FICSObjects.FICSSoughtMatch):
        return f"{thing.player.name} {thing.game_type.fics_name} {thing.minutes} {thing.inc}"
    if isinstance(thing, FICSObjects.FICSPlayer):
        return thing.name + thing.display_titles()
    if isinstance(thing, FingerObject):
        ratings = [row[0] for row in thing.getRatings().values()]
        return f"{thing.getName()} {describe(ratings)} {describe(thing.getNotes())}"
    return str(thing)


def report(_manager, *arguments):
    *carried, signal = arguments
    print(signal, *map(describe, carried), flush=True)
    if signal in WITH_MOVES:
        tasks.append(asyncio.create_task(report_moves(carried[0])))


async def report_moves(game):
    while True:
        print("move", (await game.move_queue.get())[3], flush=True)


async def run_glib():
    """PyChess emits some of its signals from GLib's loop."""
    while True:
        while GLib.MainContext.default().iteration(False):
            pass
        await asyncio.sleep(0.01)


async def log_in(connection, on_connected):
    connected = asyncio.Event()
    connection.connect("connected", lambda _: (on_connected(), connected.set()))
    tasks.append(asyncio.create_task(connection.start()))
    tasks[-1].add_done_callback(lambda _: (print("disconnected", flush=True), os._exit(1)))
    await connected.wait()


async def main(port, name, password, *options):
    def listen():
        for manager, signals in SIGNALS.items():
            for signal in signals.split():
                getattr(connection, manager).connect(signal, report, signal)

    address = "127.0.0.1", [int(port)], "plain" not in options
    connection = FICSMainConnection(*address, name, password)
    tasks.append(asyncio.create_task(run_glib()))
    await log_in(connection, listen)
    if "helper" in options:
        await log_in(FICSHelperConnection(connection, *address), lambda: None)

    # The answer to this comes after those to all of PyChess's own opening commands.
    ready = asyncio.Event()
    connection.em.connect("onCommandNotFound", lambda *_: ready.set())
    connection.client.run_command("zzready")
    await ready.wait()
    print("ready", connection.username, flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        connection.client.run_command(line.rstrip("\n"))
    os._exit(0)  # without waiting for PyChess's tasks to end


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
