"""Terms, extensions, voided games, assistants, and what fair places need to know of each game."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

FLAGS = {
    "accounts": ["assistant"],
    "games": ["white_by_hand", "black_by_hand", "void"],
    "history": ["by_hand", "early"],
}
INDEXES = {
    "ix_history_curve": "category played ended_at hosted void opponent_id opponent_rating score "
    "early engine",
    "ix_history_opponent": "opponent_id number white score series category ended_at hosted void",
}
FILL_IN = (
    """UPDATE history SET opponent_rating = (
        SELECT CASE WHEN history.white THEN black_rating ELSE white_rating END
        FROM games WHERE games.id = history.game_id
    ) WHERE opponent_rating IS NULL""",
    """UPDATE history SET early = true WHERE game_id IN (
        SELECT id FROM games WHERE ending != 'checkmate'
        AND length(moves) - length(replace(moves, ' ', '')) < 19
    )""",
    """UPDATE ratings SET engine = (
        SELECT engine FROM history
        WHERE history.account_id = ratings.account_id AND history.category = ratings.category
        AND played = wins + losses + draws
    ) WHERE account_id IN (SELECT id FROM accounts WHERE NOT house)""",
)


def upgrade() -> None:
    for table, names in FLAGS.items():
        for name in names:
            op.add_column(
                table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
            )
    op.add_column("history", sa.Column("opponent_rd", sa.Double()))
    op.add_column("history", sa.Column("void", sa.Boolean()))
    op.add_column("ratings", sa.Column("engine", sa.Text()))
    op.add_column("ratings", sa.Column("voided", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("roster", sa.Column("deadline", sa.Double()))
    op.add_column("roster", sa.Column("deduction", sa.Double()))
    for name in ("section", "login", "student_number", "canvas_id", "github"):
        op.add_column("roster", sa.Column(name, sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "course_terms",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("first_game", sa.Integer(), nullable=False),
        sa.Column("ended_at", sa.Double()),
        sa.Column("students", sa.JSON()),
        sa.Column("rubric", sa.JSON()),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_course_terms")),
    )
    op.create_table(
        "rulings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.Column("void", sa.Boolean(), nullable=False),
        sa.Column("staff", sa.Text(), nullable=False),
        sa.Column("done_at", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["game_id"], ["games.id"], op.f("fk_rulings_game_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rulings")),
    )
    op.create_index(op.f("ix_rulings_game_id"), "rulings", ["game_id"])
    for statement in FILL_IN:
        op.execute(statement)
    for name, columns in INDEXES.items():
        op.drop_index(name, "history")
        op.create_index(name, "history", ["account_id", *columns.split()])
