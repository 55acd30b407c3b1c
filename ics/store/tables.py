"""The schema as the latest migration leaves it. Times are seconds since 1970."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    bindparam,
    case,
    false,
    func,
    literal,
)

from ics.rules.eco import LONGEST_LINE

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# Sorted byte by byte as in SQLite, whatever language the database was made for.
BYTEWISE = Text().with_variant(Text(collation="C"), "postgresql")

accounts = Table(
    "accounts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("handle", Text, nullable=False),
    Column("handle_key", BYTEWISE, nullable=False, unique=True),  # in lower case
    Column("login_key", Text, unique=True),  # a second name to log in under, in lower case
    Column("password_hash", Text),  # none for a house bot
    Column("admin", Boolean, nullable=False, default=False),
    Column("computer", Boolean, nullable=False, default=False),
    Column("house", Boolean, nullable=False, default=False, index=True),
    Column("banned", Boolean, nullable=False, default=False),
    Column("muted", Boolean, nullable=False, default=False),
    Column("created_at", Double, nullable=False),
    Column("last_seen", Double),
    Column("preferences", JSON, nullable=False, default=dict),
    Column("lists", JSON, nullable=False, default=dict),
    Column("notes", JSON, nullable=False, default=list),
    Column("aliases", JSON, nullable=False, default=dict),
    Column("assistant", Boolean, nullable=False, server_default=false()),
    Column("organiser", Boolean, nullable=False, server_default=false()),
    Column("logons", JSON),
)

ratings = Table(
    "ratings",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("category", Text, primary_key=True),
    Column("value", Double, nullable=False),
    Column("rd", Double, nullable=False),
    Column("volatility", Double, nullable=False),
    Column("wins", Integer, nullable=False),
    Column("losses", Integer, nullable=False),
    Column("draws", Integer, nullable=False),
    Column("played_at", Double),
    Column("best", Integer),
    Column("best_at", Double),
    Column("qualifying", Integer, nullable=False),  # the games, up to those needed to be ranked
    Column("engine", Text),
    Column("voided", Integer, nullable=False, server_default="0"),
    Index("ix_ratings_list", "category", "qualifying", "value", "account_id"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("account_id", ForeignKey("accounts.id"), nullable=False, index=True),
    # None once it is revoked. The row stays, so that its number is never another token's.
    Column("digest", Text, unique=True),
    Column("label", Text, nullable=False),
    Column("pool", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
)

# See ics.store.browser_logins.
browser_logins = Table(
    "browser_logins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("account_id", ForeignKey("accounts.id"), nullable=False),
    Column("password_digest", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

games = Table(
    "games",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("status", Text, nullable=False),
    Column("variant", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("rated", Boolean, nullable=False),
    Column("minutes", Integer, nullable=False),
    Column("increment", Integer, nullable=False),
    Column("fen", Text),  # none for the variant's usual start
    Column("level", Integer),
    Column("colors_picked", Boolean, nullable=False),
    Column("tournament_id", Integer, index=True),
    Column("event", Text),
    Column("round", Integer),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("result", Text, nullable=False),
    Column("ending", Text),
    Column("ending_side", Text),
    # One word a ply in each: the move in UCI, the milliseconds it took, the mover's clock after.
    Column("moves", Text, nullable=False),
    Column("spent", Text, nullable=False),
    Column("clocks", Text, nullable=False),
    *(
        column
        for color in ("white", "black")
        for column in (
            Column(f"{color}_id", ForeignKey("accounts.id")),  # none for a guest
            Column(f"{color}_name", Text, nullable=False),
            Column(f"{color}_ms", BigInteger, nullable=False),
            Column(f"{color}_rating", Double),
            Column(f"{color}_rating_after", Double),
            Column(f"{color}_engine", Text),
            Column(f"{color}_hosted", Integer),  # the number of the version
            Column(f"{color}_by_hand", Boolean, nullable=False, server_default=false()),
        )
    ),
    Column("void", Boolean, nullable=False, server_default=false()),
    # A word for each ply that has one: its index, score, depth and nodes, with colons between.
    Column("thoughts", Text, nullable=False, server_default=""),
    Column("black_minutes", Integer),  # none without time odds
    Column("black_increment", Integer),
    Index("ix_games_status", "status", "id"),
    Index("ix_games_ended", "status", "ended_at", "id"),
)

# What a list of games reads. One game's moves can be 150 KB, so most are only counted.
_spaces = func.length(games.c.moves) - func.length(func.replace(games.c.moves, " ", ""))
listed_games = (
    *(column for column in games.c if column.name not in ("moves", "spent", "clocks", "thoughts")),
    func.substr(games.c.moves, 1, 6 * LONGEST_LINE).label("first_moves"),
    case((games.c.moves == "", 0), else_=_spaces + 1).label("plies"),
)

# See ics.store.reviews.
reviews = Table(
    "reviews",
    metadata,
    Column("game_id", ForeignKey("games.id"), primary_key=True),
    Column("white_accuracy", Double),
    Column("black_accuracy", Double),
    Column("faults", JSON, nullable=False),
    Column("evaluations", Text, nullable=False),
)

# See ics.store.explorer.
explorer = Table(
    "explorer",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("move", Text, primary_key=True),
    *(Column(name, Integer, nullable=False) for name in ("white", "draws", "black", "last_game")),
    sqlite_with_rowid=False,
)
unexplored = Table(
    "unexplored", metadata, Column("game_id", ForeignKey("games.id"), primary_key=True)
)

# See ics.store.movelog.
move_log = Table(
    "move_log",
    metadata,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("lines", Text, nullable=False),
)

# One row for each registered player of each finished game.
history = Table(
    "history",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("game_id", ForeignKey("games.id"), nullable=False),
    Column("opponent_id", ForeignKey("accounts.id")),
    Column("white", Boolean, nullable=False),
    Column("score", Double, nullable=False),
    Column("ended_at", Double, nullable=False),
    Column("series", Text),  # see ics.store.rows.series
    Column("engine", Text),  # as in the game's row, which is too long to read for a class's grades
    # For a rated game: the player's standing after it, so that past rankings can be told exactly.
    Column("category", Text),
    Column("played", Integer),  # the games in that category, with this one
    Column("rating", Double),
    Column("rd", Double),
    Column("volatility", Double),
    Column("hosted", Integer),
    Column("opponent_rating", Double),  # before the game
    Column("opponent_rd", Double),
    Column("by_hand", Boolean, nullable=False, server_default=false()),
    Column("early", Boolean, nullable=False, server_default=false()),  # see rows.ended_early
    Column("void", Boolean),  # none if it never has been
    # These have all that grades ask of most games, since a player's rows lie far apart.
    Index(
        "ix_history_curve",
        *("account_id", "category", "played", "ended_at", "hosted", "void"),
        *("opponent_id", "opponent_rating", "score", "early", "engine"),
    ),
    Index(
        "ix_history_opponent",
        *("account_id", "opponent_id", "number", "white", "score", "series", "category"),
        *("ended_at", "hosted", "void"),
    ),
)

roster = Table(
    "roster",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("course_id", Text, nullable=False, unique=True),  # as the class list spells it
    Column("name", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("team", Text, nullable=False),
    Column("manual", Double),
    Column("enrolled", Boolean, nullable=False),
    Column("deadline", Double),
    Column("deduction", Double),
    *(
        Column(name, Text, nullable=False, server_default="")
        for name in ("section", "login", "student_number", "canvas_id", "github")
    ),
)

# The first term has no row until the second begins.
course_terms = Table(
    "course_terms",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("first_game", Integer, nullable=False),
    Column("ended_at", Double),
    Column("students", JSON),  # as they were at its end, like the rubric
    Column("rubric", JSON),
)

# One row for each time that a game was voided, or restored.
rulings = Table(
    "rulings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("game_id", ForeignKey("games.id"), nullable=False, index=True),
    Column("void", Boolean, nullable=False),
    Column("staff", Text, nullable=False),
    Column("done_at", Double, nullable=False),
    Column("reason", Text, nullable=False),
)

# One row for each different engine that a player has handed in.
versions = Table(
    "versions",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("digest", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("submitted_at", Double, nullable=False),
    Column("size", Integer, nullable=False),  # of its files, in bytes
    Column("log", Text, nullable=False),
)

version_files = Table(
    "version_files",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("source", LargeBinary, nullable=False),  # a zip
    Column("built", LargeBinary),  # a tar that the build made, and that only a sandbox may open
)

# One row for each time that a version was handed in, or gone back to.
submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("account_id", ForeignKey("accounts.id"), nullable=False, index=True),
    Column("number", Integer, nullable=False),
    Column("submitted_at", Double, nullable=False),
)

hosting_wishes = Table(
    "hosting_wishes",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("paused", Boolean, nullable=False, default=False),
    Column("bot", Text),
    Column("games", Integer, nullable=False, default=0),  # still to play against it
)

engine_logs = Table(
    "engine_logs",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("game_id", ForeignKey("games.id"), primary_key=True),
    Column("failures", Integer, nullable=False),
    Column("log", Text, nullable=False),
)

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("system", Text, nullable=False),
    Column("minutes", Integer, nullable=False),
    Column("increment", Integer, nullable=False),
    Column("rated", Boolean, nullable=False),
    Column("match_games", Integer, nullable=False),
    Column("entrants", JSON, nullable=False),  # handles, the top seed first
    Column("withdrawn", JSON, nullable=False),
    Column("forfeits", JSON, nullable=False),  # for each: the match's players, and the absent
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    # The rest are null for a tournament from before migration 0011.
    Column("regulations", JSON),  # those that have no column above
    Column("stage", Text),
    Column("organiser", Text),
    *(Column(name, JSON) for name in ("ratings", "barred", "paused", "corrections", "book")),
)

pairings = Table(
    "pairings",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("seats", JSON, nullable=False),  # for each board two handles, or one and a null
)

# One row for each game made through the JSON API. It comes before the game, which may never begin.
bookings = Table(
    "bookings",
    metadata,
    Column("game_id", Integer, primary_key=True, autoincrement=False),
    Column("variant", Text, nullable=False),
    Column("minutes", Integer, nullable=False),
    Column("increment", Integer, nullable=False),
    Column("fen", Text),
    Column("level", Integer),
    Column("opponent", Text),
    Column("white_key", Text),  # the hash of the playerID, while the seat is held
    Column("black_key", Text),
    Column("closed", Boolean, nullable=False, default=False, index=True),
)

journal = Table(
    "journal",
    metadata,
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("slot", Integer, primary_key=True, autoincrement=False),
    Column("game_id", ForeignKey("games.id"), nullable=False),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("recipient_id", ForeignKey("accounts.id"), nullable=False, index=True),
    Column("sender", Text, nullable=False),
    Column("sent_at", Double, nullable=False),
    Column("text", Text, nullable=False),
    Column("unread", Boolean, nullable=False),
)

news = Table(
    "news",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("author", Text, nullable=False),
    Column("posted_at", Double, nullable=False),
    Column("text", Text, nullable=False),
)

# See ics.store.server_lock.
claim = Table("claim", metadata, Column("token", Text, primary_key=True))

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("admin", Text, nullable=False),
    Column("done_at", Double, nullable=False),
    Column("action", Text, nullable=False),
)

# For queries that are built once. These may not fit in PostgreSQL's plain integer of 32 bits.
SKIP, MOST = bindparam("skip", type_=BigInteger), bindparam("most", type_=BigInteger)


def wide(number: int) -> ColumnElement[int]:
    """A parameter that may not fit in PostgreSQL's plain integer of 32 bits."""
    return literal(number, BigInteger)
