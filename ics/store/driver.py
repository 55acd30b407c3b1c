"""asyncpg's connection, mended where the store cannot use it as it is."""

import asyncio
from typing import Any

import asyncpg


class PostgresConnection(asyncpg.Connection):  # type: ignore[misc]
    async def allow_any_text(self) -> None:
        """PostgreSQL's text cannot hold NUL, not even in a name that is only looked for."""

        def encode(text: str) -> bytes:
            return text.replace("\0", "\N{REPLACEMENT CHARACTER}").encode()

        for kind in ("text", "varchar"):
            await self.set_type_codec(
                kind, schema="pg_catalog", encoder=encode, decoder=bytes.decode, format="binary"
            )

    async def executemany(self, *arguments: Any, **options: Any) -> None:
        """asyncpg's own waits for ever if a half-sent batch is cancelled, or loses the database."""
        batch = asyncio.create_task(super().executemany(*arguments, **options))
        over = asyncio.Event()

        def note_the_end(_: object) -> None:
            over.set()

        batch.add_done_callback(note_the_end)
        self.add_termination_listener(note_the_end)
        try:
            await over.wait()
            if not batch.done():
                raise asyncpg.ConnectionDoesNotExistError("the connection was lost")
            batch.result()
        finally:
            self.remove_termination_listener(note_the_end)
            if not batch.done():
                self.terminate()
            batch.cancel()
            await asyncio.gather(batch, return_exceptions=True)
