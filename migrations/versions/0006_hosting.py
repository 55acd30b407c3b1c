"""Hosted engines: their versions, their logs, and the games that they played."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _of_an_account(name: str, key: list[str], *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("account_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], op.f(f"fk_{name}_account_id")),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
    )


def upgrade() -> None:
    op.add_column("games", sa.Column("white_hosted", sa.Integer()))
    op.add_column("games", sa.Column("black_hosted", sa.Integer()))
    op.add_column("history", sa.Column("hosted", sa.Integer()))
    op.add_column("history", sa.Column("opponent_rating", sa.Double()))
    _of_an_account(
        "versions",
        ["account_id", "number"],
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("submitted_at", sa.Double(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("log", sa.Text(), nullable=False),
    )
    _of_an_account(
        "version_files",
        ["account_id", "number"],
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("source", sa.LargeBinary(), nullable=False),
        sa.Column("built", sa.LargeBinary()),
    )
    _of_an_account(
        "submissions",
        ["id"],
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("submitted_at", sa.Double(), nullable=False),
    )
    op.create_index(op.f("ix_submissions_account_id"), "submissions", ["account_id"])
    _of_an_account(
        "hosting_wishes",
        ["account_id"],
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("bot", sa.Text()),
        sa.Column("games", sa.Integer(), nullable=False),
    )
    _of_an_account(
        "engine_logs",
        ["account_id", "game_id"],
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("log", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["game_id"], ["games.id"], op.f("fk_engine_logs_game_id")),
    )
