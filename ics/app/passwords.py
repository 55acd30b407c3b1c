"""Password rules, and argon2 hashes computed off the event loop."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor

import argon2

from ics.errors import UserError

SHORTEST, LONGEST = 4, 128

# OWASP's parameters: light enough for a class to log in at once on one core.
_hasher = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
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


async def password_matches(password: str, hashed: str | None) -> bool:
    if hashed is None:
        return False
    try:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(_threads, _hasher.verify, hashed, password.strip())
    except argon2.exceptions.VerificationError:
        return False
