"""What is written down to be read later: messages, news and the audit log."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, Table, bindparam, func, select

from ics.core.account import Account
from ics.errors import UserError
from ics.store.database import Database, insert_row
from ics.store.tables import messages, wide

AMONG = messages.c.id.in_(bindparam("ids"))


class Item(NamedTuple):
    id: int
    author: str
    when: float
    text: str


class Messages:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def send(
        self, sender: Account, recipient: Account, text: str, when: float, most: int
    ) -> int:
        """Returns its number among the recipient's messages."""
        async with self._database.write() as connection:
            if (kept := await connection.scalar(_count(_to(recipient))) or 0) >= most:
                raise UserError(f"{recipient.name}'s message box is full, with {most} messages.")
            await connection.execute(
                messages.insert().values(
                    recipient_id=recipient.id,
                    sender=sender.name,
                    sent_at=when,
                    text=text,
                    unread=True,
                )
            )
        return kept + 1

    async def of(self, account: Account) -> list[Item]:
        query = select(messages.c.id, messages.c.sender, messages.c.sent_at, messages.c.text)
        async with self._database.read() as connection:
            result = await connection.execute(query.where(_to(account)).order_by(messages.c.id))
            return [Item(*row) for row in result]

    async def unread(self, account: Account) -> set[int]:
        query = select(messages.c.id).where(_to(account), messages.c.unread)
        async with self._database.read() as connection:
            return set(await connection.scalars(query))

    async def mark_read(self, ids: Collection[int]) -> None:
        async with self._database.write() as connection:
            update = messages.update().where(AMONG).values(unread=False)
            await connection.execute(update, {"ids": list(ids)})

    async def delete(self, ids: Collection[int]) -> None:
        async with self._database.write() as connection:
            await connection.execute(messages.delete().where(AMONG), {"ids": list(ids)})


class Bulletin:
    """A table whose columns are those of an `Item`."""

    def __init__(self, database: Database, table: Table) -> None:
        self._database, self._table = database, table

    async def add(self, author: str, when: float, text: str) -> int:
        table = self._table
        values = dict(zip(table.c.keys()[1:], (author, when, text), strict=True))
        async with self._database.write() as connection:
            return await insert_row(connection, table, values)

    async def latest(self, most: int, skip: int = 0) -> list[Item]:
        """Oldest first."""
        query = select(self._table).order_by(self._table.c.id.desc()).offset(wide(skip)).limit(most)
        async with self._database.read() as connection:
            return [Item(*row) for row in await connection.execute(query)][::-1]

    async def get(self, number: int) -> Item | None:
        async with self._database.read() as connection:
            row = (await connection.execute(select(self._table).filter_by(id=number))).first()
        return Item(*row) if row else None

    async def remove(self, number: int) -> bool:
        async with self._database.write() as connection:
            return bool(
                (await connection.execute(self._table.delete().filter_by(id=number))).rowcount
            )


class News(Bulletin):
    """Also held in memory, or a crowd of guests would queue for the database ahead of players."""

    held: Sequence[Item] = ()

    async def load(self, most: int) -> None:
        self.held = await self.latest(most)

    async def add(self, author: str, when: float, text: str) -> int:
        number = await super().add(author, when, text)
        self.held = [*self.held, Item(number, author, when, text)]
        return number

    async def remove(self, number: int) -> bool:
        removed = await super().remove(number)
        self.held = [item for item in self.held if item.id != number]
        return removed


def _to(account: Account) -> ColumnElement[bool]:
    return messages.c.recipient_id == account.id


def _count(*conditions: ColumnElement[bool]) -> Select[int]:
    return select(func.count()).select_from(messages).where(*conditions)
