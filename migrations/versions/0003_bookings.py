"""Games made through the JSON API, and their seats."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "bookings",
        sa.Column("game_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("variant", sa.Text(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=False),
        sa.Column("increment", sa.Integer(), nullable=False),
        sa.Column("fen", sa.Text(), nullable=True),
        sa.Column("level", sa.Integer(), nullable=True),
        sa.Column("opponent", sa.Text(), nullable=True),
        sa.Column("white_key", sa.Text(), nullable=True),
        sa.Column("black_key", sa.Text(), nullable=True),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("game_id", name=op.f("pk_bookings")),
    )
    op.create_index(op.f("ix_bookings_closed"), "bookings", ["closed"])
