"""Alembic migrations. Each is named for the format version that it leads to: 1, 2, 3…"""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection


def upgrade(sql: Connection) -> None:
    """In the caller's transaction, so that a crash leaves the old format whole."""
    config = Config(attributes={"connection": sql})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")
