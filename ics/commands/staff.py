"""Running the course from the prompt. Each change goes into the audit log."""

from ics.app.staff import EDITABLE, said_of
from ics.commands.caller import Caller
from ics.commands.registry import Rank, Text, command, number_from
from ics.commands.replies import Label, Reply
from ics.course import fairplay as evidence
from ics.course.grades import Scope
from ics.course.reports import describe
from ics.errors import UserError
from ics.text.typed import counted

MOST_FINDINGS, MOST_GAMES = 200, 8


@command(rank=Rank.STAFF, aliases=["asetpasswd"])
async def resetpassword(caller: Caller, name: str) -> Reply:
    """Give a player a new password, and show it.

    An assistant can do so only for a student. An administrator's is reset from
    the shell, with "chess-ics user password".
    """
    if (player := caller.hall.presence.get(name)) and player.account.guest:
        raise UserError(f"{player.name} is a guest, and has no password.")
    staff = caller.services.staff(caller.account)
    login = await staff.account_named(name)
    return f"{login.handle} now has the password {await staff.reset_password(login)}"


@command(rank=Rank.STAFF, usage=f"ID ({' | '.join(EDITABLE)}) [VALUE]")
async def setstudent(caller: Caller, student: str, column: str, value: Text = Text("")) -> Reply:
    """Change one of a student's details in the roster, or without a value clear it.

    setstudent jdoe2 manual 7.5
    setstudent jdoe2 deadline 2027-05-03T23:59
    """
    staff = caller.services.staff(caller.account)
    plan = await staff.plan_update(student, {column.lower(): value})
    await staff.carry_out(plan, {})
    said = [Label(f"{c.after.handle} is ", describe(c, with_new_values=True)) for c in plan.changes]
    return [*said, *(c.note for c in plan.changes if c.note)] or "That is no change."


@command(rank=Rank.STAFF, usage="#ID REASON")
async def void(caller: Caller, game: str, reason: Text) -> Reply:
    """Take a finished game out of grades and ratings. "link" shows a game's id."""
    staff = caller.services.staff(caller.account)
    return said_of(await staff.rule(number_from(game.lstrip("#"), "ID"), reason, void=True))


@command(rank=Rank.STAFF, usage="#ID [REASON]")
async def unvoid(caller: Caller, game: str, reason: Text = Text("")) -> Reply:
    """Let a void game count again."""
    staff = caller.services.staff(caller.account)
    return said_of(await staff.rule(number_from(game.lstrip("#"), "ID"), reason, void=False))


@command(rank=Rank.STAFF)
async def fairplay(caller: Caller) -> Reply:
    """List the games of this term that deserve a look. It is evidence, not a verdict."""
    found = await evidence.findings(caller.store, caller.hall.settings.course, Scope())
    lines = [
        Label(f"{who.handle}, {kind}, {' '.join(f'#{n}' for n in games[-MOST_GAMES:])}: ", detail)
        for who, kind, detail, games in found[:MOST_FINDINGS]
    ]
    more = " The website has them all." * (len(found) > MOST_FINDINGS)
    return [*lines, f"{counted(len(found), 'finding')}.{more}"]
