"""All that `jujiao` exports. The package loads it on first use."""

from jujiao.collection.collection import Collection
from jujiao.collection.export import Export
from jujiao.collection.setting_values import SettingValues
from jujiao.core.errors import InputError, JujiaoError
from jujiao.core.exports import Chunk, Exported, SectionText
from jujiao.core.news import News, NewsItem, PageHistory, PageVersion, SavedCopy, WatchReport
from jujiao.core.pages import Capture, Reference
from jujiao.core.reports import Ending, ImportReport, Problem, Progress, Status, Why
from jujiao.core.results import Cluster, FacetValue, Hit, Results, SectionLink, Trend
from jujiao.core.settings import Category, Form, Login, Pin, Seed, Settings, Source, Watch, Wrapper

__all__ = [
    "Capture",
    "Category",
    "Chunk",
    "Cluster",
    "Collection",
    "Ending",
    "Export",
    "Exported",
    "FacetValue",
    "Form",
    "Hit",
    "ImportReport",
    "InputError",
    "JujiaoError",
    "Login",
    "News",
    "NewsItem",
    "PageHistory",
    "PageVersion",
    "Pin",
    "Problem",
    "Progress",
    "Reference",
    "Results",
    "SavedCopy",
    "SectionLink",
    "SectionText",
    "Seed",
    "SettingValues",
    "Settings",
    "Source",
    "Status",
    "Trend",
    "Watch",
    "WatchReport",
    "Why",
    "Wrapper",
]
