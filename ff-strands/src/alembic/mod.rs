//! Writes a groom as Alembic curves.
