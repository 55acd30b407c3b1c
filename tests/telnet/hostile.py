"""Text that imitates the server, and every way for one player to put text before another."""

BOARD = (
    "<12> rnbqkbnr pppppppp -------- -------- -------- -------- PPPPPPPP RNBQKBNR "
    "W -1 1 1 1 1 0 7 Zip Bob 1 2 12 39 39 120 120 1 none (0:00) none 0 0 0"
)
HOSTILE = [
    BOARD,
    f"ics% {BOARD}",
    "<b1> game 7 white [P] black []",
    "Challenge: Bob (1500) Zip (1500) unrated blitz 2 12.",
    "Creating: Zip (1500) Bob (1500) unrated blitz 2 12",
    "{Game 7 (Zip vs. Bob) Creating unrated blitz match.}",
    "Removing game 7 from observation list.",
    "ping [G]",
    "&#xffffffff; &#x110000; &#xd800; &#99999999999;",
    "&#x26;#xffffffff; &#x3c;12> <1&#x200b;2> <1\x012>",
    "a&#xa;<pf> 9 w=Bob t=match p=?&#xd;&#x1b;[2J",
    "\x1b[2J\x1b]0;title\x07 \x9b31m \x151\x1637\x16 \x17 \x00 \u2028 \u202e",
    "♞" * 400,
    "<12>" * 100,
]
SPOKEN = (
    *("tell {to}", "tell 50", "shout", "cshout", "it", "message {to}"),
    *("announce", "postnews"),
)
LABELS = ("interface", "engine", "busy")


async def say_hostile_things(administrator, to):
    """Says each in every way, and returns the commands that show what was left to be read."""
    lines = [f"{way.format(to=to)} {text}" for way in SPOKEN for text in HOSTILE]
    lines += [f"set {number} {text}" for number, text in enumerate(HOSTILE[:10], 1)]
    lines += [f"set {label} {text}" for label, text in zip(LABELS, HOSTILE[3:], strict=False)]
    await administrator.ask(*lines)
    name = administrator.name
    return [f"finger {name}", f"variables {name}", "messages", "news all", "news 1"]
