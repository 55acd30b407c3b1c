"""Time odds, and the times of an account's latest logins."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("games", sa.Column("black_minutes", sa.Integer()))
    op.add_column("games", sa.Column("black_increment", sa.Integer()))
    op.add_column("accounts", sa.Column("logons", sa.JSON()))
