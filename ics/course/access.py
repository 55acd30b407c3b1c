"""Who is on the staff, and who is in whose team."""

import unicodedata

from ics.core.account import Account
from ics.settings import CourseSettings
from ics.store.store import Store


async def is_staff(store: Store, rubric: CourseSettings, account: Account) -> bool:
    if account.admin or account.guest:
        return account.admin
    logins = [await store.accounts.login(name) for name in rubric.staff]
    return any(login and login.id == account.id for login in logins)


def team_key(team: str) -> str:
    """The same for two spellings of one name."""
    return unicodedata.normalize("NFKC", team).casefold().rstrip(".")


async def teammates(store: Store, account: Account) -> set[int | None]:
    """The ids of the accounts in its team, if it has one."""
    students = (await store.roster.register()).students
    teams = {s.account_id: key for s in students if s.enrolled and (key := team_key(s.team))}
    return {other for other, team in teams.items() if team == teams.get(account.id)}
