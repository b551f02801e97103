"""What of a query is sought by meaning."""

import re

from jujiao.index.clauses import IndexField, Term, all_of, any_of
from jujiao.index.entries import tag
from jujiao.search.expansion import match_phrase
from jujiao.search.meaning.mixing import Question
from jujiao.search.planner import QueryPlan
from jujiao.text.folding import fold
from jujiao.text.quantities import quantities
from jujiao.text.tokens import has_han, runs

_WORD = re.compile(r"[a-z0-9]+(?:[._][a-z0-9]+)*\*?")
_NAME = re.compile(r"(?=.{3}).*(?:\d|_|\w\w\.|\.\w\w)|.*\*")
"""A word such as E1234, max_size, os.path or firew*, but not 2 or e.g."""
_STRAY_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")
_LONGEST_EXACT = 40
_CHINESE = Term(IndexField.TAGS, tag("lang", "zh"))


def question_of(plan: QueryPlan) -> Question | None:
    """Return the query's plain words as a question, or None if they are only names and numbers.

    Nothing is like a name: a page has it or has not.
    """
    # Adding a filter may put a stray operator in small letters, and must not change the vector.
    text = " ".join(_STRAY_OPERATOR.sub(lambda word: word[0].lower(), plan.plain_text).split())
    rest = folded = fold(text)
    names = [*quantities(folded), *filter(_NAME.match, _WORD.findall(folded))]
    for name in names:
        rest = rest.replace(name, " ")
    if not any(map(str.isalpha, runs(rest))):
        return None
    exact = [*names, folded] if len(folded) <= _LONGEST_EXACT else names
    foreign = all_of([], without=[_CHINESE]) if has_han(folded) else _CHINESE
    foreign = all_of([foreign, *map(match_phrase, names)])  # Names are the same in any language.
    return Question(text, plan.required, any_of(map(match_phrase, exact)), foreign)
