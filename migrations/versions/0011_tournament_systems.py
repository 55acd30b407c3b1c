"""Tournaments with sign-up, more systems and stored pairings."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    no = sa.false()
    op.add_column(
        "accounts", sa.Column("organiser", sa.Boolean(), nullable=False, server_default=no)
    )
    op.add_column("games", sa.Column("event", sa.Text()))
    op.add_column("games", sa.Column("round", sa.Integer()))
    for name in ("stage", "organiser"):
        op.add_column("tournaments", sa.Column(name, sa.Text()))
    for name in ("regulations", "ratings", "barred", "paused", "corrections", "book"):
        op.add_column("tournaments", sa.Column(name, sa.JSON()))
    key = op.f("fk_pairings_tournament_id")
    op.create_table(
        "pairings",
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("seats", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournaments.id"], key),
        sa.PrimaryKeyConstraint("tournament_id", "round", name=op.f("pk_pairings")),
    )
