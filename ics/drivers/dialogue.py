"""A log of every line that passes between this process and its engines, kept on request."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ics.errors import UserError

log = logging.getLogger(__name__)
log.propagate = False
log.setLevel(logging.INFO)


@contextmanager
def logging_dialogue(path: Path | None) -> Iterator[None]:
    """Adds to the file, if one is given."""
    if path is None:
        yield
        return
    try:
        handler = logging.FileHandler(path, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.setLevel(logging.INFO)
        log.removeHandler(handler)
        handler.close()
