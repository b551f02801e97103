"""Dates as pages write them, in Chinese and English."""

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
# 01/02/2024 is left alone: nothing says which number is the month.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR} ?[-/.年－／] ?(?P<month>\d\d?) ?[-/.月－／] ?(?P<day>\d\d?)(?!\d(?!\d:))",
        rf"\b{_MONTH} {_DAY},? {_YEAR}\b",
        rf"\b{_DAY} {_MONTH},? {_YEAR}\b",
        rf"^(?:D:)?{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
]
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
