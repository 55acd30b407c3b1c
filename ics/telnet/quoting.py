"""Writes a user's text so that no client can take it for the server's."""

import re

from ics.telnet.dialect import Dialect

# Clients act on these wherever they stand in a line. Each gets a space after its first character.
# Both halves of eboard's "Removing game 7 from observation list" do, since a handle can begin it.
MARKERS = re.compile(
    r"(?=<12>|<b1>|\{Game|Challenge:|Creating:|\[G\]|&#|Removing game|from observation list)(.)"
    r"|(ics)(?=%)",
    re.IGNORECASE,
)
LONGEST_OUTPUT_LINE = 480  # XBoard's buffers hold 512 bytes


def defang(text: str) -> str:
    return MARKERS.sub(lambda found: f"{found[1] or found[2]} ", text)


def quote(prefix: str, text: str, dialect: Dialect) -> str:
    """The text behind its prefix. What will not fit one line goes on behind the same prefix."""
    lines, room = [""], LONGEST_OUTPUT_LINE - len(prefix)
    text = defang(text)
    if text.isascii() and len(text) <= room:
        return prefix + text
    used = 0
    for character in text:
        spelt = f"&#x{ord(character):x};" if dialect.seven_bit and character > "~" else character
        size = len(spelt.encode())
        if used + size > room:
            lines.append("")
            used = 0
        lines[-1] += spelt
        used += size
    return "\n".join(prefix + line for line in lines)


def label(prefix: str, text: str, dialect: Dialect) -> str:
    """For text behind a prefix that XBoard does not know, where it would obey any of its markers.

    Every one of those has a space or a sign in it, so a program gets neither.
    """
    if dialect.seven_bit or dialect.style == 12:
        text = re.sub(r"[^A-Za-z0-9./+-]", "_", text)
    return quote(prefix, text, dialect)
