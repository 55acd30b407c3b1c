"""Finished and stored games."""

import asyncio
import contextlib
import re

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rank, Rest, command, number_from, split_word
from ics.commands.replies import Label, MoveListing, Reply
from ics.core.account import Account
from ics.core.record import GameRecord
from ics.errors import UserError
from ics.rules.outcome import Status
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.store.export import to_pgn

GAME = "[NAME] [NUMBER | %SLOT | OPPONENT] | #ID"
REFERENCE = re.compile(r"[-%]?[0-9]{1,9}")
ENGINE_TAG = re.compile(r'(\[\w+Engine ")(.*)("\])')  # the one that holds users' text
SLOTS = range(1, 100)
COMMIT_SECONDS = 10
SIGNS = {1.0: "+", 0.5: "=", 0.0: "-"}


@command(code=51, aliases=["hi"])
async def history(caller: Caller, name: str | None = None) -> Reply:
    """List a player's last 20 games, by default your own.

    A row shows the game's number, the result (+, = or -), the player's rating
    before it and colour, the opponent, and how it ended. The numbers never
    shift, and "examine NAME NUMBER" opens older games too. A guest's history
    lasts until they log out.
    """
    account = await caller.known(name)
    entries = await caller.store.archive.history(account)
    if not entries:
        return f"{account.name} has no history games."
    lines = [f"History for {account.name}:", f"{'':18}Opponent      Type         ECO End Date"]
    async for number, record in paced(entries):
        color = record.color_of(account.name)
        own, other = record.sides[color], record.sides[not color]
        sign = SIGNS[record.outcome.score(color)] if record.outcome else "="
        lines.append(
            f"{number:2}: {sign} {own.points or 0:4} {'W' if color else 'B'} {other.points or 0:4} "
            f"{other.name:<13} {wording.type_box(record.terms)} {_eco(record)} "
            f"{wording.end_code(record):<3} {wording.date(record.ended_at or record.started_at)}"
        )
        if record.terms.category is Category.POOL and caller.variables.style == 1:
            lines[-1] += " 211"  # which explains the rating; programs expect nothing here
        if record.void and caller.variables.style == 1:
            lines[-1] += " void"
    return lines


@command(code=127)
async def stored(caller: Caller, name: str | None = None) -> Reply:
    """List a player's unfinished games, by default your own.

    An adjourned game waits for "resume". One that a server stop interrupted goes
    on by itself when both players are back.
    """
    owner = (await caller.known(name)).name
    records = caller.hall.adjournments.of(owner)
    if not records:
        return f"{owner} has no adjourned games."
    lines = [
        f"Stored games for {owner}:",
        "    C Opponent       On Type          Str  M    ECO Date",
    ]
    async for number, record in paced(enumerate(records, 1)):
        if record not in caller.hall.adjournments:  # it has been resumed meanwhile
            continue
        opponent = record.opponent_of(owner).name
        diagram = caller.hall.adjournments.position_of(record).diagram
        lines.append(
            f"{number:2}: {'W' if record.color_of(owner) else 'B'} {opponent:<14} "
            f"{'Y' if caller.hall.presence.get(opponent) else 'N'} "
            f"{wording.type_box(record.terms)} {diagram.material[0]:2}-{diagram.material[1]:<2} "
            f"{'W' if diagram.turn else 'B'}{diagram.move_number:<3} {_eco(record)} "
            f"{wording.date(record.ended_at or record.started_at)}"
        )
    return lines


@command(code=123, usage=GAME)
async def smoves(caller: Caller, game: Rest = Rest("")) -> Reply:
    """List the moves of a past game.

    NUMBER is the game's in the player's "history"; -1 is the latest, -2 the one
    before. %SLOT is an entry in their "journal", and OPPONENT picks a "stored"
    game. Without a name it is your own, and without a game the latest.
    #ID is a game's id, which the website, PGN and reports use.

        smoves Ann 12
        smoves Ann %01
        smoves -1
    """
    return MoveListing(await find_game(caller, game))


@command(code=81)
async def oldmoves(caller: Caller, name: str | None = None) -> Reply:
    """List the moves of a player's last game, by default your own."""
    account = await caller.known(name)
    player = caller.hall.presence.get(account.name)
    last = player.last_game if player else None
    if last is None or last.status is Status.LIVE:
        last = await _from_history(caller, account, -1)
    return MoveListing(last)


@command(usage=GAME)
async def pgn(caller: Caller, game: Rest = Rest("")) -> Reply:
    """Print a past game as PGN, with its clock times. Name it as for "smoves"."""
    record = await find_game(caller, game)
    lines = (await to_pgn(record, caller.hall.settings.server.name)).split("\n")
    return ["", *(Label(*m.groups()) if (m := ENGINE_TAG.match(line)) else line for line in lines)]


@command(usage=GAME)
async def link(caller: Caller, game: Rest = Rest("")) -> Reply:
    """Show a game's id, and its address on the website.

    By default it is the game that you are playing. Name another as for "smoves".
    """
    record = caller.player.game.record if caller.player.game and not game else None
    number, site = (record or await find_game(caller, game)).id, caller.site_address
    return f"The game's id is {number}." + (f" See {site}/games/{number}" if site else "")


@command(code=60, aliases=["jo"])
async def journal(caller: Caller, name: str | None = None) -> Reply:
    """List the games that a player has picked out with "jsave"."""
    account = await caller.known(name)
    entries = await caller.store.archive.journal(account)
    if not entries:
        return f"{account.name} has no journal entries."
    lines = [
        f"Journal for {account.name}:",
        "     White         Rating  Black         Rating  Type         ECO End Result",
    ]
    async for slot, record in paced(entries):
        sides = (f"{s.name:<13} {s.points or 0:<7}" for s in (record.white, record.black))
        lines.append(
            f"%{slot:02}: {' '.join(sides)} {wording.type_box(record.terms)} {_eco(record)} "
            f"{wording.end_code(record):<3} {record.outcome.result if record.outcome else '*'}"
        )
    return lines


@command(code=61, rank=Rank.REGISTERED, usage="[%SLOT] [NAME] [NUMBER]")
async def jsave(caller: Caller, game: Rest = Rest("")) -> Reply:
    """Keep a finished game in your journal, by default your last.

    The slots are %01 to %99. Without one, it takes the first that is free.

        jsave %01 Ann 12
    """
    archive, (first, rest) = caller.store.archive, split_word(game)
    # FICS writes the slot with or without its sign, and always before a name.
    if first.startswith("%") or (first.isdigit() and rest):
        slot, game = _slot(first), Rest(rest)
    else:
        used = dict(await archive.journal(caller.account))
        slot = next((slot for slot in SLOTS if slot not in used), 0)
        if not slot:
            raise UserError('Your journal is full. Name a slot to replace, or use "jkill".')
    record = await find_game(caller, game)
    if record.status is not Status.FINISHED:
        raise UserError("Only a finished game can go in a journal.")
    await archive.set_journal(caller.account, slot, record)
    return f"{record.white.name} vs. {record.black.name} is saved in your journal as %{slot:02}."


@command(code=59, rank=Rank.REGISTERED, usage="%SLOT")
async def jkill(caller: Caller, slot: str) -> Reply:
    """Take a game out of your journal."""
    number = _slot(slot)
    await _from_journal(caller, caller.account, number)
    await caller.store.archive.set_journal(caller.account, number, None)
    return f"Journal entry %{number:02} is removed."


async def find_game(caller: Caller, line: str) -> GameRecord:
    """The game that the words name, as `smoves` explains."""
    words, stored = line.split(), caller.hall.adjournments
    if line.startswith("#"):
        record = await caller.store.archive.game(number_from(line[1:], "ID"))
        if record is None or record.status is Status.LIVE:
            raise UserError(f"No past game has the id {line[1:]}.")
        return record
    if len(words) > 2:
        raise BadArguments("A game is named by a player and one more word.")
    name = (
        words.pop(0) if len(words) == 2 or (words and not REFERENCE.fullmatch(words[0])) else None
    )
    owner = await caller.known(name)
    if not words:
        return stored.between(caller.player.name, owner.name) or await _from_history(
            caller, owner, -1
        )
    if words[0].startswith("%"):
        return await _from_journal(caller, owner, _slot(words[0]))
    if REFERENCE.fullmatch(words[0]):
        return await _from_history(caller, owner, int(words[0]))
    opponent = await caller.known(words[0])
    if record := stored.between(owner.name, opponent.name):
        return record
    raise UserError(f"There is no stored game between {owner.name} and {opponent.name}.")


async def once_stored(caller: Caller, committed: asyncio.Event, reply: str) -> str:
    """The reply that tells a result, which is not given before that is committed."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(COMMIT_SECONDS):
            await committed.wait()
    return reply if committed.is_set() else "The result waits for the database to store it."


async def _from_history(caller: Caller, owner: Account, number: int) -> GameRecord:
    if not owner.games_finished:
        raise UserError(f"{owner.name} has no history games.")
    counted = number if number >= 0 else owner.games_finished + 1 + number
    if record := await caller.store.archive.history_game(owner, counted):
        return record
    latest = owner.games_finished
    raise UserError(f"{owner.name} has no history game {number}. The latest is number {latest}.")


async def _from_journal(caller: Caller, owner: Account, slot: int) -> GameRecord:
    listed = dict(await caller.store.archive.journal(owner)).get(slot)
    if record := listed and await caller.store.archive.game(listed.id):
        return record
    raise UserError(f"{owner.name} has no journal entry %{slot:02}.")


def _slot(word: str) -> int:
    if not re.fullmatch(r"%?[0-9]{1,2}", word) or int(word.lstrip("%")) not in SLOTS:
        raise BadArguments("A journal's slots are %01 to %99.")
    return int(word.lstrip("%"))


def _eco(record: GameRecord) -> str:
    return opening.eco if (opening := record.opening()) else "---"
