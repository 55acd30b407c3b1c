"""List the students' games that deserve a look. Each row is evidence, and none is a verdict."""

import argparse
import asyncio

from ics.cli.options import add_database_arguments, settings_from
from ics.cli.scope import add_scope_arguments, scope_from
from ics.course.fairplay import KINDS, Finding, findings
from ics.store.store import open_store
from ics.text.reports import add_format_argument, write_rows

COLUMNS = ("id", "handle", "kind", "detail", "games")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scope_arguments(parser)
    add_format_argument(parser)
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    async def look() -> list[Finding]:
        async with open_store(settings, create=False) as store:
            return await findings(store, settings.course, scope_from(args))

    settings = settings_from(args)
    found = asyncio.run(look())
    cells = [(who.course_id, who.handle, *rest) for who, *rest in found]
    if found or args.format != "table":
        write_rows([dict(zip(COLUMNS, row, strict=True)) for row in cells], COLUMNS, args.format)
    if args.format == "table":
        kinds = {finding.kind for finding in found}
        notes = [f"\n{kind}: {caveat}" for kind, caveat in KINDS.items() if kind in kinds]
        print("".join(notes) or "Nothing stands out.")
    return 0
