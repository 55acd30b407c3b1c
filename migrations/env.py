"""Alembic's entry point. ics.store.schema hands over a connection that is in a transaction."""

from alembic import context

from ics.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
