"""Each command, route and WebSocket message, with costly arguments, for worst_case.py."""

import itertools
import json
import re
import typing
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from urllib.parse import urlencode

from full_server import ME, RIVAL, World
from launch import PASSWORD, handle

from ics.commands.registry import COMMANDS, Text
from ics.web.messages import Message
from ics.web.staff_forms import ACTIONS

ARGUMENTS = [
    *("a" * 4000, "a " * 2000, "1 " * 2000, "knockout " + " ".join(map(handle, range(100, 460)))),
    *("", "1", "%01", "999999999", "*", "all", "who", "I", "/bS", "5 0", "1 hello", "1 draw"),
    *(RIVAL, f"{RIVAL} hello", "BachChoy", "Player", "Playerzzzz", "seekinfo 1", "availinfo 1"),
]
QUERIES = ["?limit=200&q=Player", f"?limit=200&status=finished&q={ME}+{RIVAL}"]
BODIES = [
    "",
    f"name={ME}&password={PASSWORD}",
    json.dumps({"playerID": "0" * 32, "move": "a" * 8000}),
]

Trial = tuple[str, str, Callable[[], Awaitable[object]]]
"""What is being tried, with which arguments, and how to try it."""


async def requests(world: World, longest: int) -> AsyncIterator[Trial]:
    for name, command in COMMANDS.items():
        only_text = all(parameter.kind is Text for parameter in command.parameters)
        for arguments in ("", "a " * 200) if only_text else ARGUMENTS:
            yield name, arguments, partial(world.type, f"{name} {arguments}")
    for move in ("h2h3", "Nf3", "e9"):
        yield "a move", move, partial(world.type, move)
    for word in ("xxxx", "a" * 4000):
        yield "an unknown command", word, partial(world.type, word)
    if world.playing:
        yield "a review", "", partial(world.review, longest - 1)
    cookie = await world.fetch("POST", "/login", BODIES[1])
    live = next(reversed(world.hall.games.live), longest)
    # A route with a new kind of parameter is tried with all of these.
    known: dict[str, list[object]] = {
        "id": [longest, live],
        "name": [ME, "BachChoy"],
        "category": ["211"],
        "number": [1],
        **{word: ["bot"] for word in ("api", "uci", "kind", "answer", "claim", "side")},
    }
    anything = [value for values in known.values() for value in values]
    for route in world.server.website.router.routes():
        pattern = route.resource.canonical if route.resource else ""
        values = [known.get(name, anything) for name in re.findall(r"{(\w+)}", pattern)]
        extras = {"GET": QUERIES, "POST": BODIES}.get(route.method, [""])
        for filling, extra in itertools.product(itertools.product(*values), extras):
            path = re.sub(r"{\w+}", "{}", pattern).format(*filling)
            query, body = (extra, "") if route.method == "GET" else ("", extra)
            fetch = partial(
                world.fetch,
                route.method,
                path + query,
                body,
                cookie * (not body and route.method == "GET"),
            )
            if route.method != "HEAD":
                yield f"{route.method} {pattern}", f"{path} {extra}", fetch
    fields = dict.fromkeys(("id", "student", "account", "assistant", "player"), RIVAL)
    fields |= {"game": str(longest), "item": "1", "reason": "a" * 400, "news": "a" * 400}
    # Without a name for it, no new term begins, which would empty the roster.
    for action in ACTIONS:
        body = urlencode(fields | {"do": action})
        yield f"POST /staff {action}", "", partial(world.fetch, "POST", "/staff", body, cookie)
    pages = [
        *(f"lobby={name}" for name in world.server.website.site.lobby.feeds),
        f"game={longest}",
    ]
    for query in [*pages, f"game={live}"]:
        yield "WebSocket", query, partial(world.open_a_page, query, "", {"do": "arrive"})
    for action in typing.get_args(Message.model_fields["do"].annotation):
        for text in ("a" * 400, "h2h3", RIVAL, "1 " * 2000):
            game = world.me.game.record.id if world.me.game else 1
            message = {"do": action, "text": text, "number": 2}
            yield (
                f"WebSocket {action}",
                text,
                partial(world.open_a_page, f"game={game}", cookie, message),
            )
    if world.playing:
        async for call in calls_with_a_token(world, longest):
            yield call
    world.deafen()
    yield "the pool's wave", "", world.wave


async def calls_with_a_token(world: World, longest: int) -> AsyncIterator[Trial]:
    """The routes of the lichess API again, as the player of the longest game, among bots."""
    token = await world.server.services.store.tokens.add(1, "", True, 0)
    for player in world.crowd:
        player.account.computer = True
    words = {"api": "bot", "name": RIVAL, "uci": "h2h3", "kind": "takeback", "answer": "yes"}

    async def call(method: str, pattern: str, game_id: int | None) -> None:
        game_id = game_id or (world.me.game.record.id if world.me.game else 1)
        path = pattern.format_map(defaultdict(str, words, id=str(game_id)))
        body = f"text={'a' * 4000}&time=5&variant=chess960" * (method == "POST")
        await world.fetch(method, f"{path}?ids={f'{RIVAL},' * 99}", body, token=token)

    for route in world.server.website.router.routes():
        if route.resource and route.handler.__module__.startswith("ics.lichess"):
            pattern = route.resource.canonical
            for game_id in (longest, None) * (route.method != "HEAD"):
                trial = partial(call, route.method, pattern, game_id)
                yield f"{route.method} {pattern}", "with a token", trial
