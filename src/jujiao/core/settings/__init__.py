"""A collection's settings: their names, defaults and checks."""

from jujiao.core.settings.settings import Settings
from jujiao.core.settings.tables import Category, Form, Login, Pin, Seed, Source, Watch, Wrapper

__all__ = ["Category", "Form", "Login", "Pin", "Seed", "Settings", "Source", "Watch", "Wrapper"]
