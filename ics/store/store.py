"""All the queries on one database, gathered for those who need several."""

import contextlib
from collections.abc import AsyncIterator

from ics.config import data_folder
from ics.settings import Settings
from ics.store import tables
from ics.store.accounts import Accounts
from ics.store.address import check_driver
from ics.store.archive import Archive
from ics.store.bookings import Bookings
from ics.store.browser_logins import BrowserLogins
from ics.store.careers import Careers
from ics.store.coursework import Coursework
from ics.store.database import Database, open_database
from ics.store.explorer import Explorer
from ics.store.messages import Bulletin, Messages, News
from ics.store.rankings import Rankings
from ics.store.reviews import Reviews
from ics.store.roster import Roster
from ics.store.rulings import Rulings
from ics.store.tokens import Tokens
from ics.store.versions import Versions


class Store:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.accounts = Accounts(database, settings.house_bots, settings.course.staff)
        self.archive = Archive(database)
        self.bookings = Bookings(database)
        self.browser_logins = BrowserLogins(database)
        self.careers = Careers(database)
        self.rankings = Rankings(database)
        self.roster = Roster(database)
        self.coursework = Coursework(database)
        self.explorer = Explorer(database)
        self.reviews = Reviews(database)
        self.rulings = Rulings(database)
        self.tokens = Tokens(database)
        self.versions = Versions(database)
        self.messages = Messages(database)
        self.news = News(database, tables.news)
        self.audit = Bulletin(database, tables.audit)


@contextlib.asynccontextmanager
async def open_store(
    settings: Settings, *, serving: bool = False, create: bool = True
) -> AsyncIterator[Store]:
    folder = data_folder(settings)
    opening: contextlib.AbstractAsyncContextManager[Database]
    if url := settings.database.url:
        check_driver()
        from ics.store.postgres import open_postgres

        opening = open_postgres(url, folder, serving=serving, create=create)
    else:
        opening = open_database(folder, serving=serving, create=create)
    async with opening as database:
        yield Store(database, settings)
