"""Pages that answer with status 200 and are not the page that was asked for.

They are short and say what they are at the top. A page about them is longer, or has more to
its title.
"""

import re
from itertools import filterfalse

from jujiao.core.causes import Cause
from jujiao.core.pages import Page
from jujiao.extract.cleaning import width_of
from jujiao.text.folding import fold

_NOTICE_WIDTH = 600
_BARE_NOTICE_WIDTH = 200
_OPENING_LINES = 3
_OPENING_CLAUSES = 4
_CLAUSE_END = re.compile(r"\.(?![a-z]{2,4}\b)|[,!:;|()\[\]。、…·—–_]|(?<![a-z])-|-(?![a-z])")
_APOLOGY = r"(?:(?:oops|whoops|sorry|we're sorry|(?:很|非常)?抱歉|对不起|哎呀|糟糕) ?)?"
_CODE = r"(?:(?:http )?(?:error )?404 ?(?:error|错误)? ?)"
_NOT_FOUND = re.compile(
    rf"{_APOLOGY}{_CODE}?(?:"
    r"(?:(?:the|this|that) )?(?:requested )?(?:page|file|url|article|content|document|resource)"
    r"(?: (?:that )?you(?: are| were|'re| have)? (?:looking for|requested)| \S+(?= was))?"
    r" (?:(?:was |is )?not found|(?:could|can)(?: ?not|n?'t) be found|does(?: not|n't) exist"
    r"|no longer exists|is no longer available)(?: on this server| or has been \w+)?"
    r"|we (?:could|can)(?: ?not|n?'t) find (?:the|that|this) page(?: you.{0,20})?"
    r"|(?:[您你]所?要?(?:访问|查找|请求|浏览|找|查看)的|该|此|当前)?(?:页面|网页|文章|内容|文件)"
    r"(?:可能)?(?:不存在|未找到|没有?找到|找不到|已?经?被?删除|不见|[丢走]失)了?(?:或.{2,8})?"
    r"|(?:找不到|未找到|无法找到|没有找到)(?:该|此|[您你].{1,4}的)?(?:页面|网页)"
    r")"
)
_STATUS = r"(?:(?:http )?(?:error )?50[0234] ?(?:error|错误)? ?)"
_SITE = r"(?:(?:the|this|our) )?(?:web ?site|site|server|service|system|forum|board|page|database)"
_FOR_NOW = r"(?:(?:currently|temporarily|briefly|now) )?"
_MAINTENANCE = r"(?:(?:some|scheduled|routine|planned|essential) )?maintenance"
_IN_REPAIR = (
    # A shop may be "closed for maintenance" as well, so that alone is not enough.
    rf"(?:(?:{_SITE}(?: is)?|(?:.{{0,30}} )?we(?: are|'re)) |(?!closed)){_FOR_NOW}"
    r"(?:under(?:going)?|performing|doing|in|(?:down|offline|closed|unavailable) (?:for|due to))"
    rf" {_MAINTENANCE}(?: (?:mode|right now|at the moment|and will be back.{{0,20}}))?"
    rf"|.{{1,30}} is {_FOR_NOW}(?:down|offline) for {_MAINTENANCE}"
    rf"|{_MAINTENANCE} (?:in progress|mode)"
    r"|本?(?:网站|站点?|系统|服务器?|论坛|平台|页面)(?:目前|当前)?"
    r"(?:正在(?:进行)?(?:系统|例行|停机)?(?:维护|升级){1,2}中?|(?:停机)?(?:维护|升级){1,2}中"
    r"|暂时?(?:关闭|不可用|无法访问)|繁忙)"
)
_BROKEN = (
    rf"{_SITE}(?: is)? {_FOR_NOW}(?:unavailable|not available|offline|down|too busy)"
    r"(?: right now| at the moment)?|temporarily unavailable|too many connections"
    r"|bad gateway|gateway time-?out|something went wrong|an (?:\w+ )?error (?:has )?occurred"
    r"|(?:internal server|database) error|database connection (?:error|failed)"
    r"|server error in .{1,40} application|the server encountered an internal error.{0,80}"
    r"|(?:error establishing a|(?:could ?not|can ?not|unable to) connect to(?: the)?) database"
    r"(?: connection| server)?|there has been a critical error on (?:this|your) website"
    r"|服务器(?:(?:内部)?错误|出错了?|开小差了)|内部服务器错误"
    r"|数据库(?:[连链]接(?:失败|错误|出错)|错误|出错)|无法连接到?数据库|建立数据库连接时出错"
)
_OUT_OF_ORDER = re.compile(rf"{_APOLOGY}{_STATUS}?(?:{_IN_REPAIR}|{_BROKEN})")
_COME_BACK = re.compile(
    r".{0,30}(?:(?:try again|check back|come back) (?:later|soon|in )|be back|upgrading"
    r"|稍[后候]再?(?:试|重试|访问|来)|敬请谅解|后恢复).{0,30}"
)
_QUESTION = re.compile(r"\?|怎么|如何|请问|\b(?:how|why|means)\b")
_PLEASANTRY = re.compile(
    rf"{_APOLOGY}{_STATUS}?|(?:{_SITE} )?{_MAINTENANCE}|(?:server )?error|(?:系统|网站)维护"
    r"|nginx.*|apache.*|.{0,4}(?:提示|信息|公告|通知)"
    r"|(?:we(?:'ll| will) be (?:right )?back|be right back|dear|thank"
    r"|尊敬的|亲爱的|[您你]好).{0,30}"
)
_CODE_ALONE = re.compile(rf"{_CODE}(?:not found|页面)?|not found")
_CHALLENGE = re.compile(
    r"checking (?:your browser|if the site connection is secure)(?: before .{0,60})?"
    r"|(?:please )?(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re) (?:a )?"
    r"(?:human|not a (?:ro)?bot)(?: (?:by|to) .{0,60})?"
    r"|making sure you're not a bot|(?:please )?enable javascript and cookies to continue"
    r"|(?:please )?complete the security check(?: to .{0,60})?|pardon our interruption"
    r"|正在(?:检查|检测|验证)[您你]的浏览器.{0,10}|正在(?:进行安全(?:检查|检测|验证)|验证[您你]是否是真人)"
    r"|请(?:先)?完成(?:下方|以下)?(?:安全|人机)?验证.{0,8}|请输入验证码[以后]?继续.{0,4}"
)
_CHALLENGE_TITLE = re.compile(
    r"just a moment|attention required|one more step|are you (?:a )?(?:robot|human)\??"
    r"|(?:human|bot) verification|security check|请稍[候后等]|.{0,4}(?:安全|人机|访问)验证"
)


def error_cause(page: Page) -> Cause | None:
    """Returns `SOFT_404` for an error page, `CHALLENGE` for a bot check, and else None."""
    width = width_of(page.text)
    if width > _NOTICE_WIDTH:
        return None
    title = _clauses(page.title)
    opening = _clauses("。".join(page.text.split("\n")[:_OPENING_LINES]))
    is_bare = width <= _BARE_NOTICE_WIDTH
    # A title such as "Page not found: how to fix it" has a clause too many to count.
    is_error_title = bool(title) and all(
        _NOT_FOUND.fullmatch(c) or _CODE_ALONE.fullmatch(c) for c in title
    )
    if is_error_title and (is_bare or _says(_NOT_FOUND, title + opening)):
        return Cause.SOFT_404
    # The more text there is, the nearer to its start the page must say so.
    statements = title + opening[:_OPENING_CLAUSES] if is_bare else opening[:1]
    if _says(_NOT_FOUND, statements):
        return Cause.SOFT_404
    if _is_out_of_order(title, opening, is_bare):
        return Cause.SOFT_404
    if _says(_CHALLENGE, statements):
        return Cause.CHALLENGE
    if _says(_CHALLENGE_TITLE, title[:1]) and (not page.text or _says(_CHALLENGE, opening)):
        return Cause.CHALLENGE
    return None


def _is_out_of_order(title: list[str], opening: list[str], is_bare: bool) -> bool:
    """A page about an error may have it for a title, so the text must bear that out."""
    first = list(filterfalse(_PLEASANTRY.fullmatch, opening))[:1]
    asks_to_wait = _says(_COME_BACK, opening)
    is_in_title = _says(_OUT_OF_ORDER, title)
    if _says(_OUT_OF_ORDER, first):
        return asks_to_wait or is_in_title or (is_bare and not any(map(_QUESTION.search, opening)))
    is_in_text = _says(_OUT_OF_ORDER, opening)
    if is_in_title:
        return not first or asks_to_wait or is_in_text
    return is_bare and asks_to_wait and is_in_text


def _says(pattern: re.Pattern[str], clauses: list[str]) -> bool:
    return any(map(pattern.fullmatch, clauses))


def _clauses(text: str) -> list[str]:
    clauses = _CLAUSE_END.split(fold(text).replace("’", "'"))
    return [clause.strip() for clause in clauses if clause.strip()]
