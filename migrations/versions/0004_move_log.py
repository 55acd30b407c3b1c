"""The log of live games' moves, and an index for the rankings."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "move_log",
        sa.Column("page", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("lines", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("page", name=op.f("pk_move_log")),
    )
    op.create_index("ix_ratings_list", "ratings", ["category", "qualifying", "value", "account_id"])
