"""Seeded reprints of a page, and notices that share a template but not their facts."""

import re
from dataclasses import replace
from functools import cache

from opencc import OpenCC

from jujiao.core.pages import Page
from jujiao.text.folding import HAN

_UNIT = re.compile(rf"([{HAN}]|[^\W{HAN}]+)")
_SENTENCE = re.compile(r"(?<=[。！？])|(?<=[.!?] )")

# Some of the heads and tails have no word that marks them as a credit.
_WORDING = {
    "en": {
        "title": ["{title}", "{title} - {site}", "{title} | {site}", "{site}: {title}"],
        "head": ["", "By {name}, {date}\n", "Source: {site}. ", "{site} staff report, {date}\n"],
        "tail": [
            "",
            "\nThis article was originally published by {site} and is used with permission.",
            "\nFollow {site} for more stories like this one.",
            " (Editor: {name})",
        ],
        "filler": "in fact ",
        "site": ["Daily Courier", "Tech Digest", "The Reading Room", "Northern Post"],
        "given": "Alice Brian Carla Deepak Elena Farid Grace Hiro Ingrid Jamal Kate Luis".split(),
        "family": "Adams Baker Chen Diaz Evans Fischer Gupta Hughes Ito Jones Khan Lopez".split(),
        "place": "Ashford Bradley Camden Dover Elmhurst Fairview Granton Hillside Irvine".split(),
        "month": "January February March April May June July August September October".split(),
        "person": "{given} {family}",
        "date": "{month} {day}, {year}",
        "notice": [
            "The council has awarded the contract for road maintenance in {place} to the firm of "
            "{name}, at a price of ${amount}. Work begins on {date}.",
            "Applicant: {name}\nDistrict: {place}\nFee paid: {amount} dollars\nHearing: {date}",
            "Notice is given that {name} of {place} has been granted a licence to trade, which is "
            "valid from {date}, against a deposit of {amount} pounds.",
        ],
        "terms": "Anyone who objects to this decision may write to the office within the period "
        "that the regulations allow. Objections must state their grounds and be signed, and those "
        "that arrive late will not be considered. The full file can be read at the town hall "
        "during opening hours, and copies are supplied on request.",
        "heading": ["Public notice", "Public notice - {place} Council", "Notice about {name}"],
    },
    "zh": {
        "title": ["{title}", "{title}_{site}", "{title} - {site}", "【转载】{title}"],
        "head": ["", "来源：{site} 作者：{name} {date}\n", "{site}讯 ", "{site} {name} {date}\n"],
        "tail": [
            "",
            "\n本文转载自{site}，版权归原作者所有，如有侵权请联系删除。",
            "\n更多精彩内容，请关注{site}。",
            "（责任编辑：{name}）",
        ],
        "filler": "据悉",
        "site": ["东方资讯网", "科技日报", "每日文摘", "北国在线"],
        "given": "伟 芳 秀英 建国 静 志强 晓东 丽娟 子涵 海燕 磊 文博".split(),
        "family": list("王李张刘陈杨赵黄周吴徐孙"),
        "place": "朝阳区 海淀区 临安市 长丰县 江宁区 宝山区 南山区 武侯区 安吉县".split(),
        "month": range(1, 13),
        "person": "{family}{given}",
        "date": "{year}年{month}月{day}日",
        "notice": [
            "经评审，{place}道路养护项目已确定成交供应商，项目负责人为{name}，成交金额为{amount}元，"
            "定于{date}开工。",
            "申请人：{name}\n所在地区：{place}\n补助金额：{amount}元\n审批日期：{date}",
            "经研究，同意{name}在{place}从事个体经营，许可自{date}起生效，保证金{amount}元。",
        ],
        "terms": "现将有关情况予以公示，接受社会各界监督。公示期间，如有异议，均可以书面"
        "形式向本单位提出，并写明事实和理由。以单位名义提出的，应当加盖公章；以个人名义提出的，应当"
        "署真实姓名并留下联系方式。逾期或者匿名提出的，不予受理。本单位将对反映的问题认真调查核实，"
        "并为反映人严格保密。有关材料存放于政务服务大厅，可在工作时间前往查阅，也可以申请复印。对处理"
        "结果仍有异议的，可以依法申请行政复议，或者向有管辖权的人民法院提起诉讼。请各有关单位认真做好"
        "宣传解释工作，确保有关单位和群众及时了解相关政策，切实维护自身的合法权益。",
        "heading": ["公示", "公示_{place}人民政府", "关于{name}的公示"],
    },
}


@cache
def _traditional():
    return OpenCC("s2t")


def _facts(wording, rng):
    pick = {key: rng.choice(wording[key]) for key in ("site", "given", "family", "place", "month")}
    return {
        "site": pick["site"],
        "place": pick["place"],
        "name": wording["person"].format(**pick),
        "date": wording["date"].format(
            day=rng.randint(1, 28), year=rng.randint(2015, 2025), **pick
        ),
        "amount": f"{rng.randint(1000, 900_000):,}",
    }


def reprint(page, rng):
    """The page on another site with other credits, perhaps a sentence less or in traditional
    characters, and up to 3% of its words or characters replaced, dropped or added."""
    chinese = _is_chinese(page)
    wording = _WORDING["zh" if chinese else "en"]
    facts = _facts(wording, rng)

    sentences = _SENTENCE.split(page.text)
    short = [at for at, line in enumerate(sentences) if len(line) <= len(page.text) / 8]
    if short and rng.random() < 0.5:
        del sentences[rng.choice(short)]
    pieces = _UNIT.split("".join(sentences))
    units = pieces[1::2]
    for at in rng.sample(range(len(units)), round(len(units) * rng.uniform(0, 0.03))):
        other = rng.choice(units)
        pieces[2 * at + 1] = rng.choice([other, "", units[at] + " " * (not chinese) + other])

    head, tail = (rng.choice(wording[key]).format(**facts) for key in ("head", "tail"))
    title = rng.choice(wording["title"]).format(title=page.title, **facts)
    text = head + "".join(pieces) + tail
    if chinese and rng.random() < 0.3:
        title, text = _traditional().convert(title), _traditional().convert(text)
    return replace(page, url=f"http://mirror.test/{rng.getrandbits(32)}", title=title, text=text)


def trimmed(page, rng):
    """The page on another site with a byline, six words or characters cut and two added."""
    chinese = _is_chinese(page)
    wording = _WORDING["zh" if chinese else "en"]
    pieces = _UNIT.split(page.text)
    units = pieces[1::2]
    first, added = rng.randrange(len(units) - 6), rng.randrange(len(units))
    together = range(first, first + 6)
    for at in rng.choice([together, rng.sample(range(len(units)), 6)]):
        pieces[2 * at + 1] = ""
    pieces[2 * added] += wording["filler"]
    text = rng.choice(wording["head"][1:]).format(**_facts(wording, rng)) + "".join(pieces)
    return replace(page, url=f"http://mirror.test/{rng.getrandbits(32)}", text=text)


def _is_chinese(page):
    return len(re.findall(f"[{HAN}]", page.text)) > len(page.text) / 20


def notices(language, count, rng):
    """Distinct notices. Half differ from another in a single fact, and many share a title."""
    wording, pages = _WORDING[language], {}
    while len(pages) < count:
        body, heading = rng.choice(wording["notice"]), rng.choice(wording["heading"])
        first, changed = _facts(wording, rng), rng.choice(["name", "place", "date", "amount"])
        for facts in first, first | {changed: _facts(wording, rng)[changed]}:
            text = f"{body.format(**facts)}\n{wording['terms']}"
            url = f"http://town{rng.randrange(3)}.test/{len(pages)}"
            pages.setdefault(text, Page(url, heading.format(**facts), text))
    return list(pages.values())[:count]
