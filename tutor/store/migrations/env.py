"""Run by Alembic, on the connection that `schema.migrate` hands it."""

from alembic import context

from tutor.store.tables import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
context.run_migrations()
