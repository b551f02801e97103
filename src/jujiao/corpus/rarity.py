"""How much a word says by itself, judged without the collection: a stand-in for its IDF."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

RARE_IDF = 10.0
"""Given to every Chinese word that is not among the commonest."""
EMPTY_IDF = 4.0
"""A Chinese word with no more than this says nothing."""
EVERYDAY = 0.3
FULL_LENGTH = 8
"""Long English words are the rarer ones, up to about this length."""

_FIRST_HAN = "\u3400"
_COMMON_ENTRY = re.compile(rb"\n([^ \n]{6,}) ([0-8]\.\d)")
"""A line of jieba's idf.txt with two characters or more, and an IDF below 9."""

_EMPTY = frozenset(
    """
    about above according across after again against all almost along already also although always
    am among an and another any anything are aren around as at be because been before being below
    between both but by can cannot com could did didn do does doesn doing don down during each eg
    either else enough especially etc even ever every few for from further furthermore get gets
    getting got had has have having he hence her here him himself his how however html http https
    ie if in including indeed instead into is isn it its itself just last later least less let like
    ll made make makes making many may me meanwhile might more moreover most mr mrs ms much must my
    near nearly neither never nevertheless next no nor not nothing now of off often on once one
    only onto or org other others otherwise our out over own per perhaps please quite rather re
    really said same say says see several shall she should since so some someone something
    sometimes still such than that the their them themselves then there therefore these they this
    those though three through throughout thus to together too toward towards two under unless
    until up upon us use used uses using usually ve very via was we well were what whatever when
    where whereas whether which while who whom whose why will with within without won would www yes
    yet you your
    """.split()  # noqa: SIM905
)
_EVERYDAY = frozenset(
    """
    able added allow allowed allows appear appears applied associated available back based became
    become becomes began best better big called came case cases certain change changed changes come
    comes common compared consider considered contain containing contains created current day days
    describe described describes developed different discussed done due early end example examples
    find first five follow followed following follows form found four full gave general give given
    gives go going good great help high important include included includes information keep kind
    know known large largest left little long look low main major mean means necessary need needed
    needs new note number numbers obtained old order paper part particular parts people place point
    possible present presented presents previous problem proposed provide provided provides put
    recent related required result results return returned returns right second seen set show
    showed shown shows similar simple single small special specific specified start started take
    taken takes thing things think third time times today told took try type value values various
    want way ways week went work works world year years
    january february march april june july august september october november december
    """.split()  # noqa: SIM905
)


def rarity(word: str) -> float:
    """From 0, for a folded word that can't be a key term, to 1."""
    if len(word) < 2:
        return 0.0
    return _common_chinese().get(word, 1.0) if word >= _FIRST_HAN else _alphabetic_rarity(word)


@lru_cache(maxsize=2**14)
def _alphabetic_rarity(word: str) -> float:
    if word in _EMPTY or not any(map(str.isalpha, word)):
        return 0.0
    if word in _EVERYDAY or word[0].isdigit() or word.endswith(("ly", "ed")):
        return EVERYDAY
    return min(len(word) + FULL_LENGTH, 2 * FULL_LENGTH) / (2 * FULL_LENGTH)


def is_common(word: str) -> bool:
    return rarity(word) <= EVERYDAY


@cache
def _common_chinese() -> dict[str, float]:
    """Only 7% of jieba's table, which every worker loads. Importing jieba would take longer."""
    package = find_spec("jieba")
    assert package is not None and package.origin is not None
    table = Path(package.origin).parent / "_data" / "idf.txt"
    return {
        word.decode(): max(float(idf) - EMPTY_IDF, 0.0) / (RARE_IDF - EMPTY_IDF)
        for word, idf in _COMMON_ENTRY.findall(table.read_bytes())
    }
