"""A mock portal that publishes notices, and real channels on loopback that take messages."""

import json
import socket
from datetime import datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from aiosmtpd.controller import Controller

from tests.support.sites import prose


def days_ago(days):
    return datetime.now().astimezone().date() - timedelta(days)


class Portal:
    """Fills a `Site` with a list of notices, and some old ones to begin with."""

    def __init__(self, site, old=4):
        self.site, self.notices = site, {}
        for number in range(old):
            self.publish(f"old{number}", f"Storage subsidy rules of the year {number}", age=400)

    def publish(self, name, title=None, text=None, age=0, views=1, head=""):
        """Put up a notice, or put it up anew. With no `age` it has no date. Returns its URL."""
        title = title or f"Notice on {name} for all districts"
        day = None if age is None else days_ago(age)
        dated = f'<meta property="article:published_time" content="{day}">' if day else ""
        self.notices[name] = title
        self.site.pages[f"/{name}.html"] = (
            f"<!DOCTYPE html><html><head><title>{title}</title>{dated}{head}</head><body>"
            f"<article><h1>{title}</h1><p>{text or self.text_of(name)}</p>"
            f"<p>{prose(title, 40)} Views: {views}</p></article></body></html>"
        )
        self._list()
        return self.url(name)

    def withdraw(self, name):
        del self.site.pages[f"/{name}.html"], self.notices[name]
        self._list()

    def url(self, name):
        return self.site.url(f"/{name}.html")

    @staticmethod
    def text_of(name, amount="300"):
        return f"The storage subsidy is {amount} yuan a unit. {prose(name, 150)}"

    def _list(self):
        rows = (f'<li><a href="/{n}.html">{title}</a></li>' for n, title in self.notices.items())
        self.site.pages["/"] = f"<title>Notices</title><h1>Notices</h1><ul>{''.join(rows)}</ul>"


class Webhook:
    """Keeps what Apprise posts to it. `answer` gives the status for the nth request."""

    def __init__(self):
        self.messages, self.requests, self.answer = [], 0, lambda _: 200
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.requests += 1
                hook.posted = posted
                if (status := hook.answer(hook.requests)) == 200:
                    hook.messages.append(f"{posted['title']}\n{posted['message']}")
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.url = f"json://127.0.0.1:{self._server.server_port}/s3cret"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Mailbox:
    """An SMTP server that keeps each mail's subject and text."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.messages = []
        self._controller = Controller(self, "127.0.0.1", port, server_hostname="localhost")
        self.url = f"mailto://127.0.0.1:{port}?from=jujiao@example.org&to=analyst@example.org"

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        text = mail.get_body(("plain",)).get_content().replace("\r\n", "\n").strip()
        self.messages.append(f"{mail['subject']}\n{text}")
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()


def taken(channel):
    """Return a channel's messages since this was last asked."""
    messages, channel.messages = channel.messages, []
    return messages
