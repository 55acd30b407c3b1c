"""Password rules, and argon2 hashes computed off the event loop."""

import asyncio
import secrets
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import argon2

from ics.errors import UserError

SHORTEST, LONGEST = 4, 128
K = TypeVar("K")

# OWASP's parameters: light enough for a class to log in at once on one core.
_hasher = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
# A password that is made here has 59 random bits, which no search can cover. So it can do without
# the costly hash that guards a chosen one, and a large class imports in seconds.
_light_hasher = argon2.PasswordHasher(time_cost=1, memory_cost=4096, parallelism=1)
_threads = ThreadPoolExecutor(max_workers=2, thread_name_prefix="passwords")


def check_password(password: str) -> None:
    if not SHORTEST <= len(password.strip()) <= LONGEST:
        raise UserError(f"A password has {SHORTEST} to {LONGEST} characters.")
    if not (password.isascii() and password.isprintable()):
        # Timeseal carries seven bits, so the graphical clients could never send it.
        raise UserError("A password is made of ASCII letters, digits, spaces and punctuation.")


def new_password() -> str:
    """A password to hand out, without the letters that are easily misread."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(12))


async def hash_password(password: str) -> str:
    check_password(password)
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_threads, _hasher.hash, password.strip())


async def hash_generated(passwords: Mapping[K, str]) -> dict[K, str]:
    """Of many that came from `new_password`, without holding up anyone's login."""
    return await asyncio.to_thread(lambda: {k: _light_hasher.hash(p) for k, p in passwords.items()})


async def password_matches(password: str, hashed: str | None) -> bool:
    if hashed is None:
        return False
    try:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(_threads, _hasher.verify, hashed, password.strip())
    except argon2.exceptions.VerificationError:
        return False
