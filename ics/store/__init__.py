"""What the server keeps: SQLAlchemy tables, the queries on them, and the one writer."""
