"""Reads config.toml, and finds the files that ship with the server."""

import tomllib
import typing
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ics.errors import UserError, suggestion
from ics.settings import Settings
from ics.text.files import read_text

LARGEST_FILE_MB = 1


def shipped(name: str) -> Path:
    """A file or folder that lies inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def data_folder(settings: Settings) -> Path:
    return settings.server.data or platformdirs.user_data_path("chess-ics", appauthor=False)


def load_settings(path: Path | None) -> Settings:
    """The settings in `path`, or else in ./config.toml, or else the defaults."""
    if path is None:
        path = Path("config.toml")
        if not path.is_file():
            return Settings()
    try:
        table = tomllib.loads(read_text(path, LARGEST_FILE_MB))
        return Settings.model_validate(table, context=path.absolute().parent)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}{_hint(error)}") from None
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise UserError(f"{path}: {_explain(first)}") from None


def _hint(error: Exception) -> str:
    if "Unescaped '\\'" in str(error) or "Invalid hex" in str(error):
        return "; write a Windows path in single quotes, or with forward slashes"
    return ""


def _explain(fault: ErrorDetails) -> str:
    place = [str(part) for part in fault["loc"] if part != "[key]"]
    name = ".".join(place)
    if fault["type"] == "extra_forbidden":
        if homes := [section for section in _keys_under([]) if place[-1] in _keys_under([section])]:
            return f"there is no setting {name}; {place[-1]} belongs under [{homes[0]}]"
        return f"there is no setting {name}.{suggestion(place[-1], _keys_under(place[:-1]))}"
    if fault["type"] == "missing":
        return f"{name} must be given"
    if fault["type"] == "value_error":
        return f"{name}: {fault['ctx']['error']}"
    if fault["type"] in ("model_type", "dict_type"):
        return f"{name} should be a section, written [{name}]"
    if fault["type"] == "string_pattern_mismatch" and name == "server.name":
        return f"{name} is 1 to 60 letters, digits, spaces and . , ' & ( ) -"
    wanted = fault["msg"].partition(" ")[2]
    return f"{name} {wanted}, not {fault['input']!r:.60}"


def _keys_under(place: Sequence[str]) -> list[str]:
    kind: typing.Any = Settings
    for key in place:
        is_section = isinstance(kind, type) and issubclass(kind, BaseModel)
        kind = kind.model_fields[key].annotation if is_section else typing.get_args(kind)[-1]
    return list(getattr(kind, "model_fields", ()))
