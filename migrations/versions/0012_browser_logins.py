"""Browsers' logins, and finished games in the order of their ends."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    key = op.f("fk_browser_logins_account_id")
    op.create_table(
        "browser_logins",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("password_digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], key),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_browser_logins")),
    )
    op.create_index("ix_games_ended", "games", ["status", "ended_at", "id"])
