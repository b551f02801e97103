import pytest

from jujiao.core.causes import Cause
from tests.support.documents import make_pdf, read_page

BODY = '<p>Some text, and <a href="a">a link</a>.</p>'
ARTICLE = "<p>" + "Servers send this status when no resource matches the address. " * 12 + "</p>"


@pytest.mark.parametrize(
    ("name", "content", "withheld", "links"),
    [
        ("robots", "noindex", Cause.NOINDEX, 1),
        ("ROBOTS", "Index, NOFOLLOW", None, 0),
        ("jujiao", "none", Cause.NOINDEX, 0),
        ("robots", "noindex nofollow", Cause.NOINDEX, 0),
        ("robots", "max-image-preview:none", None, 1),
        ("otherbot", "none", None, 1),
    ],
)
def test_meta_robots(name, content, withheld, links):
    page = read_page(f'<meta name="{name}" content="{content}">{BODY}')
    assert (page.withheld, len(page.links)) == (withheld, links)


@pytest.mark.parametrize(
    ("value", "withheld", "links"),
    [
        ("noindex", Cause.NOINDEX, 1),
        ("Jujiao: nofollow", None, 0),
        ("otherbot: noindex, nofollow", None, 1),
        ("unavailable_after: 25 Jun 2099 15:00:00 GMT, nofollow", None, 0),
    ],
)
@pytest.mark.parametrize("body", [BODY, make_pdf(["Text"], link="http://a.test/")], ids=len)
def test_the_robots_header_holds_for_pages_and_documents(body, value, withheld, links):
    page = read_page(body, headers=[("X-Robots-Tag", value)])
    assert (page.withheld, len(page.links)) == (withheld, links)


@pytest.mark.parametrize(
    ("title", "body", "cause"),
    [
        ("404 Not Found", "<h1>Not Found</h1><hr>nginx", Cause.SOFT_404),
        ("Page not found | Acme", "<h1>Page not found</h1><a href=/>Home</a>", Cause.SOFT_404),
        ("Acme", "<p>Sorry, the page you are looking for doesn’t exist.", Cause.SOFT_404),
        ("Acme", "<h1>404</h1><p>Oops! That page can't be found.", Cause.SOFT_404),
        ("Error", "<p>The requested URL /a/b.html was not found on this server.", Cause.SOFT_404),
        ("提示信息", "<p>很抱歉，您访问的页面不存在或已被删除！", Cause.SOFT_404),
        ("找不到網頁 - 範例", "<a href=/>回首頁</a>", Cause.SOFT_404),
        ("404-页面未找到", "<p>请检查网址是否正确。", Cause.SOFT_404),
        ("Just a moment...", "<script>solve()</script>", Cause.CHALLENGE),
        ("Wait", "<h1>Checking your browser before accessing a.test</h1>", Cause.CHALLENGE),
        ("a.test", "<p>Verifying you are human. This may take a few seconds.", Cause.CHALLENGE),
        ("安全验证", "<p>正在检查您的浏览器，请稍候……", Cause.CHALLENGE),
        ("Acme", "<p>This site is under maintenance.", Cause.SOFT_404),
        ("Maintenance", "<h1>We'll be back soon!</h1>We’re down for maintenance.", Cause.SOFT_404),
        (
            "Maintenance",
            "Briefly unavailable for scheduled maintenance. Check back.",
            Cause.SOFT_404,
        ),
        ("Under maintenance", "<h1>Under maintenance</h1>Please try again later.", Cause.SOFT_404),
        ("503 Service Unavailable", "<h1>503 Service Unavailable</h1>", Cause.SOFT_404),
        ("502 Bad Gateway", "<h1>502 Bad Gateway</h1><hr><center>nginx</center>", Cause.SOFT_404),
        ("Error", "<h1>Service Temporarily Unavailable</h1>", Cause.SOFT_404),
        ("Error", "<p>Something went wrong. Please try again later.", Cause.SOFT_404),
        ("Database Error", "<h1>Error establishing a database connection</h1>", Cause.SOFT_404),
        ("Acme", "<h1>500 Internal Server Error</h1><p>Our team has been told.", Cause.SOFT_404),
        ("某某网", "<p>尊敬的用户：网站正在维护中，请稍后再试。", Cause.SOFT_404),
        ("系统维护", "<h1>系统维护</h1><p>系統升級維護中，敬請諒解。", Cause.SOFT_404),
        ("网站维护中", "<h1>网站维护中</h1><p>给您带来不便，请稍后访问。", Cause.SOFT_404),
        ("提示信息", "<p>数据库连接失败！", Cause.SOFT_404),
        ("出错了", "<p>服务器繁忙，请稍后重试", Cause.SOFT_404),
        ("Maintenance", "<p>Oil the chain once a month.", None),
        ("News", "<p>The bridge is under maintenance.", None),
        ("Pool", "<h1>Pool</h1><p>Closed for maintenance.", None),
        ("Internal Server Error", "<p>A server sends this status when its own code fails.", None),
        ("Help", "<p>If the server is down, call the desk.", None),
        ("Database error codes", "<p>Database error 1045 means a wrong password.", None),
        ("系统维护通知", "<p>教务系统将于3月8日停机维护，敬请谅解。", None),
        ("数据库连接失败", "<p>先检查端口是否开放，再核对用户名和密码。", None),
        ("求助", "<p>数据库连接失败，请问是什么原因？", None),
        ("404 Not Found", ARTICLE, None),
        ("Page not found: how to fix it", ARTICLE[:400], None),
        ("What is a 404 error?", '<p>A 404 means "page not found".', None),
        ("Room 404", "<p>The seminar is in room 404.", None),
        ("如何设计404页面", "<p>页面不存在时，应当给读者一条出路。", None),
        ("安全验证", "<p>本章介绍两步验证的设置方法。", None),
        ("Checking your browser's version", "<p>Open the Help menu.", None),
        ("", "", None),
    ],
)
def test_error_and_challenge_pages_are_told_from_pages_about_them(title, body, cause):
    assert read_page(f"<title>{title}</title>{body}").withheld == cause


def test_an_error_in_plain_text_is_withheld_too():
    assert read_page("Service Unavailable", content_type="text/plain").withheld == Cause.SOFT_404
