"""The pages of a mock government portal: lists of headlines, notices and their files."""

import random

from tests.support.documents import make_docx, make_pdf
from tests.support.sites import Response

SITE = "江北市能源局"
_MENU = '<div class="nav"><a href="/">首页</a> <a href="/list/">通知公告</a></div>'
_FOOTER = f'<div class="footer">主办单位：{SITE} 版权所有</div>'
_WORDS = "企业 项目 单位 材料 标准 资金 管理 审核 建设 服务 安全 质量 区域 计划 责任 期限".split()


def paragraphs(seed, subject="", count=3):
    """Chinese prose of its own for each seed, about the subject."""
    chance = random.Random(str(seed))
    clauses = (subject + "".join(chance.choices(_WORDS, k=7)) for _ in range(4 * count))
    return ["，".join(next(clauses) for _ in range(4)) + "。" for _ in range(count)]


def framed(title, body):
    return (
        f"<html><head><title>{title}</title></head>"
        f'<body>{_MENU}<div class="main">{body}</div>{_FOOTER}</body></html>'
    )


def list_page(items, pager=""):
    """Each item is an href, a headline and a date."""
    rows = "".join(f'<li><a href="{h}">{text}</a><span>{day}</span></li>' for h, text, day in items)
    return framed(f"通知公告_{SITE}", f"<h2>通知公告</h2><ul>{rows}</ul>{pager}")


def notice_page(headline, title=None, day="", files=(), subject="", shown=True):
    """`files` holds pairs of an href and its anchor. Unless `shown`, the headline is a picture."""
    top = f"<h1>{headline}</h1>" if shown else '<img src="/headline.png">'
    byline = f"<p>发布时间：{day}</p>" if day else ""
    text = "".join(f"<p>{line}</p>" for line in paragraphs(headline, subject))
    links = "".join(f'<p><a href="{href}">{anchor}</a></p>' for href, anchor in files)
    return framed(title or headline, f"{top}{byline}<div>{text}{links}</div>")


def word_file(first_line, seed=""):
    body = make_docx(first_line, *paragraphs(seed or first_line))
    return Response(body, headers={"Content-Type": "application/octet-stream"})


def pdf_file(*lines):
    return Response(make_pdf(list(lines)), headers={"Content-Type": "application/pdf"})
