"""An entry of the audit log, which is committed with the change that it records."""

from typing import NamedTuple

from sqlalchemy.ext.asyncio import AsyncConnection

from ics.store.tables import audit


class AuditEntry(NamedTuple):
    admin: str
    done_at: float
    action: str


async def add_to_audit(connection: AsyncConnection, *entries: AuditEntry | None) -> None:
    if rows := [entry._asdict() for entry in entries if entry]:
        await connection.execute(audit.insert(), rows)
