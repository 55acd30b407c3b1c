"""The tokens with which programs play for an account. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from weakref import WeakValueDictionary

from sqlalchemy import bindparam, func, select

from ics.errors import UserError
from ics.store.audit import AuditEntry, add_to_audit
from ics.store.database import Database
from ics.store.tables import accounts, tokens
from ics.text.typed import clean

MOST_TOKENS, LONGEST_LABEL = 20, 40
PREFIX = "ics_"  # so that a search for leaked secrets has something to look for
CHECKED_AT_ONCE = 500

IN_FORCE = tokens.c.digest.is_not(None)
LISTING = select(*tokens.c["id", "account_id", "label", "pool", "created_at"], accounts.c.handle)
LISTING = LISTING.join(accounts).where(IN_FORCE).order_by(tokens.c.id)
BY_DIGEST = LISTING.where(tokens.c.digest == bindparam("digest"))
OWNERS = select(tokens.c.digest, accounts.c.handle).join(accounts).where(IN_FORCE)
AMONG = select(tokens.c.digest).where(tokens.c.digest.in_(bindparam("digests")))


@dataclass(slots=True, eq=False, weakref_slot=True)
class Token:
    id: int
    account_id: int
    label: str
    pool: bool
    """Whether the account is in the 211 pool while this token's event stream is open."""
    created_at: float
    handle: str
    revoked: bool = False


class Tokens:
    """There is one `Token` for a secret while anything holds it, so all see its revocation."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: WeakValueDictionary[str, Token] = WeakValueDictionary()
        self._owners: dict[str, str] = {}

    async def note_owners(self) -> None:
        async with self._database.read() as connection:
            self._owners = dict((await connection.execute(OWNERS)).all())

    def owner_of(self, secret: str) -> str | None:
        """Without a query, and so not a proof: only whom to charge for the look at it."""
        return self._owners.get(digest_of(secret))

    async def add(
        self, account_id: int, label: str, pool: bool, when: float, entry: AuditEntry | None = None
    ) -> str:
        """The secret, which cannot be had again."""
        label, secret = clean(label), PREFIX + secrets.token_hex(20)
        if len(label) > LONGEST_LABEL:
            raise UserError(f"a token's label has at most {LONGEST_LABEL} characters")
        row = {"account_id": account_id, "label": label, "pool": pool, "created_at": when}
        own = select(func.count()).where(tokens.c.account_id == account_id, IN_FORCE)
        async with self._database.write() as connection:
            if (await connection.scalar(own) or 0) >= MOST_TOKENS:
                raise UserError(f"an account has at most {MOST_TOKENS} tokens; revoke one first")
            await connection.execute(tokens.insert(), row | {"digest": digest_of(secret)})
            await add_to_audit(connection, entry)
        return secret

    async def listing(self, account_id: int | None = None) -> list[Token]:
        query = LISTING if account_id is None else LISTING.where(accounts.c.id == account_id)
        async with self._database.read() as connection:
            return [Token(**row) for row in (await connection.execute(query)).mappings()]

    async def revoke(self, account_id: int, number: int, entry: AuditEntry | None = None) -> bool:
        """False if the account has no such token."""
        own = tokens.update().filter_by(id=number, account_id=account_id).where(IN_FORCE)
        async with self._database.write() as connection:
            if not (await connection.execute(own, {"digest": None})).rowcount:
                return False
            await add_to_audit(connection, entry)
        self._forget([key for key, token in self._held.items() if token.id == number])
        return True

    def remembered(self, secret: str) -> Token | None:
        """Without a query, and so only one that is in use."""
        return self._held.get(digest_of(secret))

    async def find(self, secret: str) -> Token | None:
        digest = digest_of(secret)
        async with self._database.read() as connection:
            result = await connection.execute(BY_DIGEST, {"digest": digest})
        if (row := result.mappings().first()) is None:
            self._forget([digest])
            return None
        self._owners[digest] = row["handle"]
        return self._held.setdefault(digest, Token(**row))

    async def refresh(self) -> None:
        """Notes those in use that a subcommand has revoked."""
        held = list(self._held)
        for first in range(0, len(held), CHECKED_AT_ONCE):
            some = held[first : first + CHECKED_AT_ONCE]
            async with self._database.read() as connection:
                in_force = set(await connection.scalars(AMONG, {"digests": some}))
            self._forget([digest for digest in some if digest not in in_force])

    def _forget(self, digests: list[str]) -> None:
        for digest in digests:
            self._owners.pop(digest, None)
            if token := self._held.pop(digest, None):
                token.revoked = True


def digest_of(secret: str) -> str:
    """A slow hash, as for passwords, would add nothing to so many random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
