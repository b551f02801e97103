"""Dates as pages write them, in Chinese and English."""

import re
from datetime import date, datetime, timedelta, timezone
from urllib.parse import urlsplit

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
# 01/02/2024 is left alone: nothing says which number is the month, as 25 in 25/02/2024 does.
_LATE_DAY = r"(?P<day>1[3-9]|2\d|3[01])"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR} ?[-/.年－／] ?(?P<month>\d\d?) ?[-/.月－／] ?(?P<day>\d\d?)(?!\d(?!\d:))",
        rf"\b{_MONTH} {_DAY},? {_YEAR}\b",
        rf"\b{_DAY} {_MONTH},? {_YEAR}\b",
        rf"(?<![\d./-]){_LATE_DAY}[-/.](?P<month>\d\d?)[-/.]{_YEAR}\b",
        rf"(?<![\d./-])(?P<month>\d\d?)[-/]{_LATE_DAY}[-/]{_YEAR}\b",
        rf"^(?:D:)?{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
]
# /2024/03/05/, /2024-03/05/, /2024/0305/, /202403/t20240305_1.html and /art/2024/3/5/.
_IN_URL = re.compile(
    r"(?<![\dA-Za-z])[a-z]?(?P<year>(?:19|20)\d\d)"
    r"(?:[-/_](?P<month>\d\d?)[-/_](?P<day>\d\d?)|(?:/(?=\d{4}/))?(?P<mm>\d\d)/?(?P<dd>\d\d))"
    r"(?![\dA-Za-z])"
)
_CHINA = timezone(timedelta(hours=8))
_FOUR_DIGITS = re.compile(r"\d\d\d\d")
_EARLIEST_YEAR = 1800


def has_year(text: str) -> bool:
    """Tells whether the text has four digits in a row: a quick way to rule out a date."""
    return _FOUR_DIGITS.search(text) is not None


def date_in(text: str, latest: date = date.max) -> date | None:
    """Returns the first date in a short text, or None if it has none up to `latest`."""
    if not has_year(text):
        return None
    for form in _FORMS:
        if match := form.search(text):
            name = match["month"].lower()
            try:
                month = int(name) if name.isdecimal() else _MONTHS.index(name[:3]) + 1
                found = date(int(match["year"]), month, int(match["day"]))
            except ValueError:
                continue
            if found.year >= _EARLIEST_YEAR and found <= latest:
                return found
    return None


def without_date(text: str) -> list[str]:
    """Returns what stands before and after the text's date, or the text alone if it has none."""
    for form in _FORMS if has_year(text) else ():
        if match := form.search(text):
            return [text[: match.start()], text[match.end() :]]
    return [text]


def date_in_url(url: str) -> date | None:
    """Returns the day that a URL's path names, as those of news sites and portals often do."""
    for match in _IN_URL.finditer(urlsplit(url).path):
        month, day = match["month"] or match["mm"], match["day"] or match["dd"]
        if found := date_in(f"{match['year']}-{month}-{day}"):
            return found
    return None


def date_of_timestamp(seconds: int) -> date:
    """Returns the day in China at a Unix time, as Chinese sites' scripts would show it."""
    return datetime.fromtimestamp(seconds, _CHINA).date()
