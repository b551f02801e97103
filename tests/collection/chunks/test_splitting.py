import re

from hypothesis import given
from hypothesis import strategies as st

from jujiao.collection.chunks.splitting import split
from tests.support.sites import prose

CODE = "```python\n" + "\n\n".join(f"def f{n}():\n    return {n}" for n in range(12)) + "\n```"
HEAD = "| name | size |\n| --- | --- |\n"
ROWS = [f"| row {n} | {n} |" for n in range(20)]
TABLE = HEAD + "\n".join(ROWS)
PIECES = [
    "\n",
    "\n\n",
    " ",
    "# ",
    "```",
    "~~~",
    "> ",
    "- ",
    HEAD,
    "|",
    "word. ",
    "中文。",
    "x" * 70,
]


def test_code_and_tables_that_fit_stay_whole():
    pieces = split("\n\n".join(["## Use", prose(1, 30), CODE, prose(2, 30), TABLE, prose(3)]), 400)
    assert pieces[0].startswith(f"## Use\n\n{prose(1, 30)}")
    assert any(CODE in piece for piece in pieces) and any(TABLE in piece for piece in pieces)


def test_each_piece_of_long_code_is_fenced_and_of_a_long_table_has_its_head():
    code, table = split(CODE, 120), split(TABLE, 120)
    assert len(code) > 2 and all(re.fullmatch(r"```python\n[^`]+\n```", piece) for piece in code)
    assert re.findall(r"(?m)^    return (\d+)$", "\n".join(code)) == [str(n) for n in range(12)]
    assert [row for piece in table for row in piece.removeprefix(HEAD).split("\n")] == ROWS
    assert all(piece.startswith(HEAD) for piece in table)


def test_a_long_paragraph_is_cut_between_sentences():
    assert all(piece.endswith("。”") for piece in split("他说：“水开了，可以泡茶了。”" * 40, 100))


def test_an_edit_leaves_most_cuts_where_they_were():
    paragraphs = [prose(n, 10 + n * 7 % 40) for n in range(200)]
    before = set(split("\n\n".join(paragraphs), 1000))
    lost = [
        len(before - set(split("\n\n".join([*paragraphs[:n], prose(-n), *paragraphs[n:]]), 1000)))
        for n in range(0, 200, 10)
    ]
    assert len(before) > 50 and sum(lost) / len(lost) < 2


@given(st.lists(st.sampled_from(PIECES), max_size=150).map("".join), st.integers(100, 300))
def test_pieces_fit_and_lose_nothing(markdown, size):
    pieces = split(markdown, size)
    assert all(0 < len(piece) <= size for piece in pieces)
    kept = iter("".join(pieces))  # Fences and heads may be repeated in between.
    assert all(character in kept for character in "".join(markdown.split()))
