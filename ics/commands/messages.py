"""What waits to be read: messages between players, and the news."""

import re
from datetime import UTC, datetime

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import Rank, Text, command, number_from
from ics.commands.replies import Quote, Reply
from ics.errors import UserError
from ics.store.messages import Item
from ics.text.typed import counted

# With six to nine items in the list, PyChess asks for them again and again without end.
LATEST_NEWS, ALL_NEWS = 5, 200


@command(code=74, aliases=["mess"], rank=Rank.REGISTERED)
async def message(caller: Caller, name: str | None = None, text: Text | None = None) -> Reply:
    """Leave a message for a registered player, who need not be logged in."""
    if name is None or text is None:
        return await messages(caller, name)
    recipient = await caller.known(name)
    await caller.own.leave_message(recipient, text)
    return f"(left a message for {recipient.name})"


@command(code=74, rank=Rank.REGISTERED, usage="[u | NUMBER | FIRST-LAST | NAME]")
async def messages(caller: Caller, which: str | None = None) -> Reply:
    """Read your messages: all, the unread (u), some by number, or those from one player."""
    picked = await _pick(caller, which or "*")
    await caller.store.messages.mark_read([item.id for item in picked.values()])
    return ["Unread messages:" if which in ("u", "U") else "Messages:"] + [
        Quote(wording.message_prefix(number, item.author, item.when), item.text)
        for number, item in picked.items()
    ]


@command(code=24, rank=Rank.REGISTERED, usage="* | NUMBER | FIRST-LAST | NAME")
async def clearmessages(caller: Caller, which: str) -> Reply:
    """Delete your messages: all, some by number, or those from one player."""
    picked = await _pick(caller, which)
    await caller.store.messages.delete([item.id for item in picked.values()])
    return f"{counted(len(picked), 'message')} cleared."


async def _pick(caller: Caller, which: str) -> dict[int, Item]:
    box = dict(enumerate(await caller.store.messages.of(caller.account), 1))
    if not box:
        raise UserError("You have no messages.")
    if which.lower() in ("*", "all"):
        return box
    if span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", which):
        first, last = int(span[1]), int(span[2] or span[1])
        picked = {number: item for number, item in box.items() if first <= number <= last}
    elif which.lower() == "u":
        unread = await caller.store.messages.unread(caller.account)
        picked = {number: item for number, item in box.items() if item.id in unread}
    else:
        author = (await caller.known(which)).name
        picked = {number: item for number, item in box.items() if item.author == author}
    if not picked:
        raise UserError(f'None of your {counted(len(box), "message")} matches "{which}".')
    return picked


@command(code=78, aliases=["n", "ne"], usage="[NUMBER | all]")
async def news(caller: Caller, which: str = "") -> Reply:
    """Read the latest news from the administrators, one item, or all."""
    if which.lower() in ("", "all"):
        items = await caller.store.news.latest(ALL_NEWS if which else LATEST_NEWS)
        return ["News:", *map(headline, items)] if items else "There is no news."
    item = await caller.store.news.get(number_from(which, "NUMBER"))
    if item is None:
        raise UserError(f"There is no news item {which}.")
    return [f"Posted by {item.author} on {wording.date(item.when)}:", Quote(" 1: ", item.text)]


def headline(item: Item) -> Quote:
    day = datetime.fromtimestamp(item.when, UTC)
    return Quote(f"{item.id} ({day:%a, %b} {day.day:2}) ", item.text)
