"""Every setting, with its default and its range. config.toml shows the same, with comments."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ics.errors import UserError, suggestion
from ics.text.handles import check_handle
from ics.text.moments import read_moment


def _beside_the_file(value: object, info: ValidationInfo) -> object:
    """A path in a settings file is relative to that file. An empty one is not set."""
    if isinstance(value, str):
        return (info.context or Path()) / Path(value).expanduser() if value else None
    if value is not None and not isinstance(value, Path):
        raise ValueError("should be a path in quotes")
    return value


def _handle(name: str) -> str:
    try:
        check_handle(name)
    except UserError as error:
        raise ValueError(str(error)) from None
    return name


def _moment(value: object) -> float | None:
    """TOML's own dates and times will do, and so will the same in quotes."""
    try:
        return read_moment(str(value)) if value else None
    except UserError as error:
        raise ValueError(str(error)) from None


def _origin(url: str) -> str:
    """A site's address, spelt as a browser spells it in the Origin header."""
    found = re.fullmatch(r"(https?)(://[a-z0-9.:\[\]-]+)/?", url.lower())
    if not found:
        raise ValueError("should be an address with no path, such as https://chess.example.edu")
    return found[1] + found[2].removesuffix(":443" if found[1] == "https" else ":80")


def _network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        raise ValueError("should be an IP address or network, such as 127.0.0.1") from None


OptionalPath = Annotated[Path | None, BeforeValidator(_beside_the_file)]
Port = Annotated[int, Field(ge=0, le=65535)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Count = Annotated[int, Field(ge=1)]
ClockPart = Annotated[int, Field(ge=0, le=300)]
WildName = Literal["wild/0", "wild/1", "wild/2", "wild/3", "wild/4", "wild/5", "wild/8", "wild/8a"]
# A test holds these to ics.rules.variants, which lies above the settings.
VariantName = Annotated[
    Literal[
        "chess",
        "chess960",
        "suicide",
        "antichess",
        "antichess960",
        "crazyhouse",
        "atomic",
        "losers",
        "threecheck",
        "kingofthehill",
        "horde",
        "racingkings",
        WildName,
    ],
    BeforeValidator(lambda name: name.replace("wild ", "wild/") if isinstance(name, str) else name),
]
WILD: list[VariantName] = list(get_args(WildName))


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class ServerSettings(Section):
    name: Annotated[str, Field(pattern=r"^[\w .,'&()-]{1,60}$")] = "chess-ics"
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Port = 5000
    data: OptionalPath = None
    guests: bool = True
    registration: bool = True
    contact: Annotated[str, Field(max_length=200)] = ""


class TlsSettings(Section):
    port: Port = 5001
    certificate: OptionalPath = None
    key: OptionalPath = None

    @model_validator(mode="after")
    def _key_needs_certificate(self) -> Self:
        if self.key and not self.certificate:
            raise ValueError("has a key but no certificate")
        return self


class WebSettings(Section):
    enabled: bool = True
    port: Port = 8000
    url: Annotated[str, AfterValidator(lambda url: url and _origin(url))] = ""
    connections: Count = 2000
    api_games: Count = 500
    api_join_minutes: Count = 60
    api_idle_minutes: Count = 1440
    trusted_proxies: list[Annotated[str, AfterValidator(_network)]] = []
    api_origins: list[Annotated[str, AfterValidator(_origin)]] = []


class PlaySettings(Section):
    first_move_seconds: Seconds = 30
    reconnect_seconds: Seconds = 60
    lag_credit_ms: Annotated[int, Field(ge=0, le=5000)] = 150
    lag_reserve_ms: Annotated[int, Field(ge=0, le=60_000)] = 1500


class PoolSettings(Section):
    variant: VariantName = "chess"
    minutes: ClockPart = 3
    increment: ClockPart = 2
    wave_seconds: Seconds = 3
    house_opponent_seconds: Seconds = 15
    fresh_opponent_seconds: Seconds = 180
    house_games: Annotated[int, Field(ge=0, le=50)] = 1
    book: bool = False
    book_file: OptionalPath = None

    @model_validator(mode="after")
    def _has_a_clock(self) -> Self:
        if not (self.minutes or self.increment):
            raise ValueError("minutes and increment cannot both be 0")
        return self


class EngineSettings(Section):
    threads: Annotated[int, Field(ge=0, le=256)] = 0
    hash_mb: Annotated[int, Field(ge=1, le=65_536)] = 32
    review_games: bool = True
    book: OptionalPath = None
    tablebases: list[Annotated[Path, BeforeValidator(_beside_the_file)]] = []


class ClusterSettings(Section):
    scheduler: str = ""
    authority: OptionalPath = None
    certificate: OptionalPath = None
    key: OptionalPath = None


class HostingSettings(Section):
    enabled: bool = False
    slots: Annotated[int, Field(ge=0, le=1024)] = 0
    memory_mb: Annotated[int, Field(ge=64, le=65_536)] = 512
    disk_mb: Annotated[int, Field(ge=1, le=4096)] = 100
    build_seconds: Seconds = 120
    address: str = ""


class DatabaseSettings(Section):
    # It may hold a password, so it is in no repr, and no complaint about its type quotes it.
    url: Annotated[str, BeforeValidator(str), Field(repr=False)] = ""


class LimitSettings(Section):
    login_seconds: Seconds = 120
    login_attempts: Count = 5
    connections: Count = 15_000
    connections_per_address: Count = 500
    registrations_per_hour: Count = 300
    commands_per_second: Count = 20
    commands_at_once: Annotated[int, Field(ge=40)] = 200
    work_seconds: Seconds = 2
    analyses: Count = 20
    unread_output_kb: Annotated[int, Field(ge=64)] = 2048
    games_per_bot: Count = 100
    challenges: Count = 10
    seeks: Count = 3
    observed_games: Count = 30
    stored_games: Count = 20
    messages: Count = 100
    list_entries: Count = 200
    aliases: Count = 100


class TournamentSettings(Section):
    pause_seconds: Seconds = 5
    absent_seconds: Seconds = 300
    busy_seconds: Seconds = 1800


Points = Annotated[float, Field(ge=0, le=10_000)]


class CourseSettings(Section):
    computers: bool = True
    staff: list[str] = []
    variant: VariantName = "chess"
    minutes: Annotated[int, Field(ge=0)] = 3
    increment: Annotated[int, Field(ge=0)] = 2
    last_games: Count = 10
    bots: dict[str, Points] = {"BachChoy": 7, "JackBach": 2}
    count_pool_games: bool = True
    manual_points: Points = 10
    pool_games: Count = 20
    games_per_opponent: Count = 5
    extra_credit: list[Points] = list(range(20, 0, -1))
    hosted_only: bool = False
    deadline: Annotated[float | None, BeforeValidator(_moment)] = None


class BotSettings(Section):
    level: Annotated[int, Field(ge=0, le=20)] = 0
    command: str = ""
    rating: Annotated[int, Field(ge=100, le=4000)] = 1500
    plays: Annotated[list[VariantName], Field(min_length=1)] = [
        *("chess", "chess960", "crazyhouse", "atomic", "threecheck", "kingofthehill"),
        *WILD,
    ]
    proves: bool = False
    enabled: bool = True

    @field_validator("plays", mode="before")
    @classmethod
    def _wild_is_every_style(cls, names: Any) -> Any:
        if not isinstance(names, list):
            return names
        return [each for name in names for each in (WILD if name == "wild" else [name])]

    @field_validator("command")
    @classmethod
    def _beside_the_file(cls, command: str, info: ValidationInfo) -> str:
        path = (info.context or Path()) / command
        return str(path) if command and os.path.exists(path) else command  # noqa: PTH110

    @model_validator(mode="after")
    def _has_an_engine(self) -> Self:
        if not (self.level or self.command):
            raise ValueError("level must be given, from 1 to 20; or a command, for another engine")
        return self


BACHS = {
    "JSBach": BotSettings(level=20, rating=2810),
    "StrongBach": BotSettings(level=17, rating=2310),
    "JackBach": BotSettings(level=12, rating=1810),
    "PDQBach": BotSettings(level=9, rating=1470),
    "ReBach": BotSettings(level=7, rating=1250),
    "BachChoy": BotSettings(level=4, rating=1000),
    "BabyBach": BotSettings(level=1, rating=500),
}
LOSING_CHESS: list[VariantName] = ["suicide", "antichess", "antichess960"]
HOUSE_BOTS = BACHS | {
    "AntiBach": BotSettings(level=10, plays=LOSING_CHESS),
    "BestChess": BotSettings(
        level=20,
        rating=BACHS["JSBach"].rating,
        plays=["chess", "chess960", *LOSING_CHESS],
        proves=True,
    ),
}

# Two more steps below JSBach, for an operator to turn on. Lists of the bots keep this order.
USUAL_BOTS = {
    "JSBach": BACHS["JSBach"],
    "CPEBach": BotSettings(level=19, rating=2610, enabled=False),
    "JCBach": BotSettings(level=18, rating=2480, enabled=False),
} | HOUSE_BOTS


class Settings(Section):
    server: ServerSettings = ServerSettings()
    tls: TlsSettings = TlsSettings()
    web: WebSettings = WebSettings()
    play: PlaySettings = PlaySettings()
    pool: PoolSettings = PoolSettings()
    engine: EngineSettings = EngineSettings()
    cluster: ClusterSettings = ClusterSettings()
    hosting: HostingSettings = HostingSettings()
    database: DatabaseSettings = DatabaseSettings()
    limits: LimitSettings = LimitSettings()
    bots: dict[Annotated[str, AfterValidator(_handle)], BotSettings] = USUAL_BOTS
    tournaments: TournamentSettings = TournamentSettings()
    course: CourseSettings = CourseSettings()

    @field_validator("course")
    @classmethod
    def _graded_by_house_bots(cls, course: CourseSettings, info: ValidationInfo) -> CourseSettings:
        known = {name.lower(): name for name in info.data.get("bots", course.bots)}
        for name in course.bots:
            if name.lower() not in known:
                raise ValueError(f"there is no house bot {name}.{suggestion(name, known.values())}")
        bots = {known[name.lower()]: weight for name, weight in course.bots.items()}
        house: dict[str, BotSettings] = info.data.get("bots", {})
        able = [name for name, bot in house.items() if course.variant in bot.plays]
        for name in bots if course.variant != "chess" else ():
            if name in house and name not in able:
                others = f"those that do are {', '.join(able)}" if able else "no house bot does"
                raise ValueError(f"bots: {name} does not play {course.variant}; {others}")
        return course.model_copy(update={"bots": bots})

    @field_validator("bots", mode="before")
    @classmethod
    def _on_top_of_the_usual(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        bots: dict[str, Any] = {name: bot.model_dump() for name, bot in USUAL_BOTS.items()}
        for typed, bot in given.items():
            name = next((known for known in bots if known.lower() == typed.lower()), typed)
            if isinstance(bot, dict) and bot.get("command"):  # it takes nothing from a Bach
                bots[name] = {"plays": ["chess"]} | bot | {"level": 0}
            elif isinstance(bot, dict):
                bots[name] = bots.get(name, {}) | {"enabled": True} | bot
            else:
                bots[name] = bot
        return bots

    @property
    def house_bots(self) -> dict[str, BotSettings]:
        return {name: bot for name, bot in self.bots.items() if bot.enabled}
