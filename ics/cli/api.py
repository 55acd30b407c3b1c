"""Play through a server's JSON API from the shell. Each action prints the JSON that it gets."""

import argparse
import json
from urllib.parse import quote

from ics.client.http import DEFAULT_URL, call_api
from ics.errors import UserError

# For each action: what it does, its path after /api/games, and the fields of the body, if it posts.
ACTIONS = {
    "creategame": ("make a game", "", ("variant", "minutes", "increment", "opponent", "level")),
    "joingame": ("take a seat, and get its playerID", "/{}/join", ("color",)),
    "gamestate": ("show a game", "/{}", None),
    "domove": ("make a move", "/{}/moves", ("playerID", "move")),
    "resign": ("give a game up", "/{}/resign", ("playerID",)),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about_url = f"the server's web address (default: {DEFAULT_URL})"
    parser.add_argument("--url", default=DEFAULT_URL, help=about_url)
    subparsers = parser.add_subparsers(
        title="actions", dest="action", metavar="ACTION", required=True
    )
    actions = {}
    for name, (summary, path, fields) in ACTIONS.items():
        action = actions[name] = subparsers.add_parser(name, help=summary, description=summary)
        action.add_argument("--url", default=argparse.SUPPRESS, help=about_url)
        if path:
            action.add_argument("game", metavar="ID", help="the gameID")
        if "playerID" in (fields or ()):
            action.add_argument("playerID", metavar="PLAYER", help="the playerID from joingame")
    create = actions["creategame"]
    create.add_argument("--variant", help="such as chess960 or suicide (default: chess)")
    create.add_argument("--minutes", type=int, help="each side's time (default: untimed)")
    create.add_argument("--increment", type=int, help="the seconds added each move")
    create.add_argument("--opponent", metavar="BOT", help="a house bot to take the other seat")
    create.add_argument("--level", type=int, help="the bot's level, from 1 to 20")
    actions["joingame"].add_argument("--color", choices=("white", "black"))
    actions["domove"].add_argument("move", metavar="MOVE", help="in UCI, such as e2e4 or e7e8q")


def run(args: argparse.Namespace) -> int:
    _, path, fields = ACTIONS[args.action]
    path = "/api/games" + path.format(quote(getattr(args, "game", ""), safe="", errors="replace"))
    given = fields and {key: value for key in fields if (value := getattr(args, key)) is not None}
    answer = call_api(args.url, path, None if fields is None else json.dumps(given).encode())
    print(json.dumps(answer, indent=2))
    if not answer["success"]:
        raise UserError(answer.get("error"))
    return 0
