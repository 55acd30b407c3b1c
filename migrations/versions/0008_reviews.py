"""Reviews, the engines' own scores, and the explorer."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("games", sa.Column("thoughts", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "reviews",
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.Column("white_accuracy", sa.Double()),
        sa.Column("black_accuracy", sa.Double()),
        sa.Column("faults", sa.JSON(), nullable=False),
        sa.Column("evaluations", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["game_id"], ["games.id"], op.f("fk_reviews_game_id")),
        sa.PrimaryKeyConstraint("game_id", name=op.f("pk_reviews")),
    )
    counts = ("white", "draws", "black", "last_game")
    op.create_table(
        "explorer",
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("move", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in counts),
        sa.PrimaryKeyConstraint("position", "move", name=op.f("pk_explorer")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "unexplored",
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["game_id"], ["games.id"], op.f("fk_unexplored_game_id")),
        sa.PrimaryKeyConstraint("game_id", name=op.f("pk_unexplored")),
    )
    op.execute("INSERT INTO unexplored SELECT id FROM games WHERE status = 'finished'")
