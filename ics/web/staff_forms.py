"""Carries out the staff's forms, each once however often it is sent."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from aiohttp import web

from ics.app.moderation import Moderation
from ics.app.passwords import new_password
from ics.app.staff import EDITABLE, Plan, Staff, said_of
from ics.course.classlist import read_class_list
from ics.course.reports import describe, roster_row, tally
from ics.errors import Busy, Forbidden, UserError
from ics.runtime.workload import never_refuse, paced
from ics.text.sheets import LARGEST_FILE_MB
from ics.text.typed import clean, counted, user_text, whole_number
from ics.web.form_memory import FormMemory, Receipt, Upload
from ics.web.rendering import go_to
from ics.web.site import SITE
from ics.web.staff_pages import staff_session
from ics.web.uploads import read_form, read_upload

routes = web.RouteTableDef()

STAFF_PAGE = re.compile(r"/(staff|grades)(/[A-Za-z]+)?")


@dataclass(slots=True)
class Form:
    request: web.Request
    staff: Staff
    memory: FormMemory
    fields: Mapping[str, str]

    def __getitem__(self, name: str) -> str:
        return clean(self.fields.get(name, ""))

    def number(self, name: str) -> int:
        if (number := whole_number(self[name].removeprefix("#"))) is None:
            raise UserError(f"the {name} is a whole number, not {self[name][:40]!r}")
        return number

    @property
    def moderation(self) -> Moderation:
        assert self.staff.member
        return Moderation(self.request.app[SITE].services, self.staff.member)


@routes.post("/staff/list")
async def upload(request: web.Request) -> web.Response:
    session, staff = await staff_session(request)
    memory, notes, most = session.forms, list[str](), staff.settings.course.manual_points
    never_refuse()
    async with memory.turn:
        try:
            name, raw = await read_upload(request, LARGEST_FILE_MB)
            name = clean(name)[:100]
            entries = await asyncio.to_thread(read_class_list, name, raw, most, notes.append)
        except UserError as refusal:
            memory.receipt, memory.last = Receipt(str(refusal), refused={}), None
            return go_to("/staff?done")
        memory.upload, memory.preview = Upload(name, entries, notes), None
    return go_to("/staff/list")


@routes.post("/staff")
async def submit(request: web.Request) -> web.Response:
    (session, staff), fields = await staff_session(request), await read_form(request)
    if (action := ACTIONS.get(fields.get("do", ""))) is None:
        raise UserError(f"do should be one of: {', '.join(ACTIONS)}")
    never_refuse()  # or it might be turned away between a change and its receipt
    async with (memory := session.forms).turn:
        if fields != memory.last:
            try:
                done = await action(Form(request, staff, memory, fields))
                memory.receipt = done if isinstance(done, Receipt) else Receipt(done)
                memory.last = fields
            except (Busy, Forbidden):
                raise
            except UserError as refusal:
                memory.receipt, memory.last = Receipt(str(refusal), refused=fields), None
    back = fields.get("back", "")
    return go_to(f"{back if STAFF_PAGE.fullmatch(back) else '/staff'}?done")


async def _carry_out(form: Form, plan: Plan, text: str) -> Receipt:
    passwords = {handle: new_password() async for handle in paced(plan.new_handles)}
    rows = [
        roster_row(change.after) | {"password": passwords[change.after.handle]}
        async for change in paced(plan.changes)
        if change.after.account_id is None
    ]
    marked = await form.staff.carry_out(plan, passwords)
    notes = [change.note for change in plan.changes if change.note]
    notes += [f"{handle} is now a computer account, and cannot play here." for handle in marked]
    return Receipt(text, notes, rows)


async def _import(form: Form) -> Receipt:
    upload, (token, plan) = form.memory.upload, form.memory.preview or (None, None)
    if not (upload and plan and token == form["once"]):
        raise UserError("that preview is out of date, so upload the list again")
    counts = tally(plan.changes, len(upload.entries))
    receipt = await _carry_out(form, plan, f"{upload.name} is imported: {counts}.")
    form.memory.upload = form.memory.preview = None
    return receipt


async def _add(form: Form) -> Receipt:
    cells = {name: form[name] for name in ("id", "handle", *EDITABLE) if form[name]}
    plan = await form.staff.plan_addition(cells)
    who = plan.changes[0].after if plan.changes else None
    if who is None:
        raise UserError("that student is already enrolled, under another id")
    return await _carry_out(form, plan, f"{who.course_id} is enrolled, as {who.handle}.")


async def _change(form: Form) -> Receipt:
    """Only what was edited, so that a colleague's change to something else is kept."""
    cells = {name: form[name] for name in EDITABLE if form[name] != form[f"old_{name}"]}
    plan = await form.staff.plan_update(form["student"], cells, form["reason"])
    said = (f"{c.after.handle} is {describe(c, with_new_values=True)}." for c in plan.changes)
    return await _carry_out(form, plan, next(said, "Nothing was changed."))


async def _drop(form: Form) -> str:
    plan = await form.staff.plan_drops([form["student"]])
    await form.staff.carry_out(plan, {})
    return f"{plan.changes[0].after.course_id} is dropped. Adding them again restores their grade."


async def _link(form: Form) -> Receipt:
    plan = await form.staff.plan_link(form["student"], form["account"])
    who = plan.changes[0].after
    return await _carry_out(form, plan, f"{who.handle} is graded as {who.course_id}.")


async def _reset(form: Form) -> Receipt:
    login = await form.staff.account_named(form["account"])
    password = await form.staff.reset_password(login)
    return Receipt(f"{login.handle} now has the password {password}")


async def _reset_unused(form: Form) -> Receipt:
    students = await form.staff.needing_passwords(None)
    passwords = {student: new_password() async for student in paced(students)}
    rows = [roster_row(who) | {"password": new} async for who, new in paced(passwords.items())]
    await form.staff.set_passwords(passwords)
    return Receipt(f"{counted(len(rows), 'unused account')} got a new password.", passwords=rows)


async def _rule(form: Form) -> str:
    void = form["do"] == "void"
    return said_of(await form.staff.rule(form.number("game"), form["reason"], void=void))


async def _begin_term(form: Form) -> str:
    ended = await form.staff.begin_term(form["term"])
    return f"A new term has begun, with nobody enrolled. Grades still has those of {ended.name}."


async def _appoint(form: Form) -> str:
    login, on = await form.staff.account_named(form["assistant"]), form["do"] == "appoint"
    await form.staff.set_flags(login, assistant=on)
    if (await form.staff.store.accounts.find(login.id)).assistant != on:
        raise UserError(f"{login.handle} stays an assistant, by course.staff in config.toml")
    return f"{login.handle} is {'now' if on else 'no longer'} an assistant."


async def _mark_organiser(form: Form) -> str:
    login, on = await form.staff.account_named(form["organiser"]), form["do"] == "organiser"
    await form.staff.set_flags(login, organiser=on)
    return f"{login.handle} is {'now' if on else 'no longer'} an organiser."


async def _add_assistant(form: Form) -> str:
    handle, password = form["assistant"], new_password()
    await form.staff.add_account(handle, password, assistant=True)
    return f"The assistant {handle} has a new account, with the password {password}"


async def _sanction(form: Form) -> str:
    lift, reason = form["do"].startswith("un"), user_text(form["reason"])
    banning = form["do"].endswith("ban")
    return await form.moderation.sanction(
        "ban" if banning else "mute", form["player"], reason, lift=lift
    )


async def _pause_pool(form: Form) -> str:
    return form.moderation.pause_pool(paused=form["do"] == "pausepool")


ACTIONS: dict[str, Callable[[Form], Awaitable[Receipt | str]]] = {
    "import": _import,
    "add": _add,
    "change": _change,
    "drop": _drop,
    "link": _link,
    "reset": _reset,
    "resetunused": _reset_unused,
    "addassistant": _add_assistant,
    "organiser": _mark_organiser,
    "noorganiser": _mark_organiser,
    "term": _begin_term,
    "postnews": lambda form: form.moderation.post_news(user_text(form["news"])),
    "removenews": lambda form: form.moderation.remove_news(form.number("item")),
    **dict.fromkeys(("void", "unvoid"), _rule),
    **dict.fromkeys(("appoint", "dismiss"), _appoint),
    **dict.fromkeys(("ban", "unban", "mute", "unmute"), _sanction),
    **dict.fromkeys(("pausepool", "resumepool"), _pause_pool),
}
