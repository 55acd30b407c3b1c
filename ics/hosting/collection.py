"""Every engine's code as it stood at one time, in one zip, for the staff."""

import asyncio
import io
import math
import zipfile
from datetime import UTC, datetime
from typing import IO

from ics.course.grades import Gradebook, Scope
from ics.hosting.archive import unzip
from ics.settings import CourseSettings
from ics.store.store import Store
from ics.text.reports import write_rows

COLUMNS = ("handle", "id", "name", "team", "version", "status", "submitted", "hash")


async def write_collection(
    store: Store, rubric: CourseSettings, at: float | None, file: IO[bytes]
) -> int:
    """A folder for each account, and index.csv. Returns the number of folders.

    It has the version that stood `at` that time, by default at its owner's deadline or now; or, for
    one who had none, the last that they handed in.
    """
    term, students, rubric = await Gradebook(store, rubric).term(Scope(at=at))
    roster, rows = {each.account_id: each for each in students}, []
    choices = await store.versions.choices(term.started_at)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(folder: str, source: bytes) -> None:
            for name, content in unzip(source).items():
                archive.writestr(f"{folder}/{name}", content)

        for key, last in (await store.versions.latest(term.started_at, at or math.inf)).items():
            student = roster.get(key)
            when = at or (student and student.deadline) or rubric.deadline or math.inf
            version = choices[key].standing(when) or last
            handle = (await store.accounts.find(key)).name
            await asyncio.to_thread(add, handle, await store.versions.source(version))
            who = (student.course_id, student.name, student.team) if student else ("", "", "")
            submitted = datetime.fromtimestamp(int(version.submitted_at), UTC)
            cells = (handle, *who, version.number, version.status, submitted, version.digest)
            rows.append(dict(zip(COLUMNS, cells, strict=True)))
        write_rows(rows, COLUMNS, "csv", index := io.StringIO())
        archive.writestr("index.csv", index.getvalue())
    return len(rows)
