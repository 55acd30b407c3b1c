"""A request's faults, each with its HTTP status, and the readers that find them."""

import json
from http import HTTPStatus
from typing import NamedTuple, TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from ics.errors import Forbidden, Remediable, Remedy, UserError, suggestion
from ics.text.typed import whole_number

LARGEST_BODY = 8192
PAGE_SIZE, LARGEST_PAGE = 50, 200
REMEDIES = {
    Remedy.ANALYSE: ("The analysis board lets you move both sides.", "/analysis"),
    Remedy.LEAVE_A_MESSAGE: ("Leave a message.", "/messages?to={}"),
    Remedy.READ_OF_THE_BOTS: ("Choose another variant or opponent.", None),
    Remedy.READ_OF_HOSTING: ("Its page can pause it.", "/engine"),
    Remedy.READ_OF_FORMULAS: ("Its words are listed under the box.", None),
    Remedy.REGISTER: ("Log in.", "/login?next=/play"),
    Remedy.ABORT: ("Abort ends it unscored.", None),
    Remedy.UNPAUSE: ("Unpause asks to go on.", None),
    Remedy.WITHDRAW: ("Withdraw one at the top of the page.", None),
}


def in_the_pages_words(refusal: UserError) -> dict[str, str | None]:
    """Its text, and in place of any command of the prompt, what the pages have."""
    if not isinstance(refusal, Remediable):
        return {"text": str(refusal)}
    remedy, link = REMEDIES[refusal.remedy]
    return {"text": refusal.reason, "remedy": remedy, "link": link and link.format(refusal.about)}


class Refusal(UserError):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class LogInFirst(Forbidden):
    """A page that was asked for leads to the login, and then back."""

    def __init__(self) -> None:
        super().__init__("log in first")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


B = TypeVar("B", bound=BaseModel)


def parse(kind: type[B], text: str | bytes) -> B:
    return validate(kind, read_json(text))


def read_json(text: str | bytes) -> dict[str, object]:
    try:
        fields = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        cause = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"the body is not valid JSON{cause}") from None
    if not isinstance(fields, dict):
        raise UserError("the body should be a JSON object")
    return fields


def validate(kind: type[B], fields: dict[str, object]) -> B:
    """No reason repeats a value, which might be a secret."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        # A misspelt field also leaves the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        name = str(fault["loc"][0])[:20] if fault["loc"] else "a field"
        if fault["type"] == "extra_forbidden":
            known = [field.alias or key for key, field in kind.model_fields.items()]
            raise UserError(f'unknown field "{name}".{suggestion(name, known)}') from None
        wanted = "is required" if fault["type"] == "missing" else fault["msg"].partition(" ")[2]
        raise UserError(f"{name} {wanted}") from None


class Paging(NamedTuple):
    page: int
    size: int

    @classmethod
    def of(cls, request: web.Request, size: int = PAGE_SIZE) -> "Paging":
        page = whole_number(request.query.get("page", "1"))
        limit = whole_number(request.query.get("limit", str(size)))
        if not page:
            raise UserError("page should be a whole number from 1")
        if not limit or limit > LARGEST_PAGE:
            raise UserError(f"limit should be from 1 to {LARGEST_PAGE}")
        return cls(page, limit)

    @property
    def skip(self) -> int:
        return (self.page - 1) * self.size

    @property
    def window(self) -> slice:
        """The page and one item more, which shows whether another page follows."""
        return slice(self.skip, self.skip + self.size + 1)

    def next_after(self, found: int) -> int | None:
        return self.page + 1 if found > self.size else None
