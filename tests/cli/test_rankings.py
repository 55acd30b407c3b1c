import json
import re

from tests.cli.shell import shell
from tests.store.postgres import on_both


@on_both
async def test_the_shell_prints_the_lists_that_best_shows_now_and_as_they_stood(server, capsys):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    for game in range(21):
        await server.advance(60)
        await server.start_game(ann, bob)
        await (ann if game < 3 else bob).ask("resign")

    _, printed, _ = await shell(server, capsys, "rankings", "blitz", "--format", "json")
    rows = json.loads(printed)
    assert [(r["handle"], r["wins"], r["losses"]) for r in rows] == [("Ann", 18, 3), ("Bob", 3, 18)]
    assert re.findall(r"(\d)\. (\w+) +(\d+)", await ann.ask("best")) == [
        (str(row["rank"]), row["handle"], str(row["rating"])) for row in rows
    ]

    # The second game ended at exactly this time.
    status, printed, _ = await shell(server, capsys, "rankings", "--at", "2026-12-25T00:12-05:00")
    assert status == 0 and "Closest: Bob (2), Ann (2)." in printed and "handle" not in printed

    _, printed, notes = await shell(server, capsys, "rankings", "211", "--format", "json")
    assert json.loads(printed) == [] and "nobody has the 20 rated games" in notes
