"""Sending through Apprise, without letting a channel's secret into an error or the log."""

import logging
import re

from jujiao.core.errors import InputError, JujiaoError
from jujiao.watching.messages import Message

_SECONDS = 60
# Apprise's limit for a service that states none, such as mail or a webhook.
_UNLIMITED = 32_768
# Feishu and DingTalk take 20 kB of JSON, in which a Han character takes twice its UTF-8 bytes.
_LARGEST_FOR_CHAT = 9000
# These take 20 messages a minute from a bot, and answer further ones with 200 too.
_SLOW_SERVICES = ("wecombot", "dingtalk")
_SLOW_SECONDS = 3.1
_STATUS = re.compile(r"error=(\d{3})\b")


class SendError(JujiaoError):
    """A channel did not take a message. The reason holds no part of its URL."""


def channel_name(place: int, url: str) -> str:
    """Return what a watch's channel is called in reports, given its place from 0."""
    return f"{place + 1} ({url.partition(':')[0].lower()})"


class Channel:
    """One Apprise URL. Making one raises InputError if Apprise has no use for it."""

    def __init__(self, url: str) -> None:
        import apprise

        # It logs URLs and the servers' answers.
        logging.getLogger("apprise").propagate = False
        if not (service := apprise.Apprise.instantiate(url)):
            raise InputError("Apprise does not know this service, or its URL lacks a part")
        if service.secure_protocol in _SLOW_SERVICES:
            service.request_rate_per_sec = _SLOW_SECONDS  # Despite its name, the pause between two.
        self._apprise = apprise.Apprise(service)
        most: int = service.body_maxlen
        self.size = most if most >= _UNLIMITED else min(most, _LARGEST_FOR_CHAT)
        """The most for a subject and a body together, in bytes as WeCom counts."""

    def send(self, message: Message) -> None:
        """Raises SendError unless the service took the message."""
        notes: list[str] = []
        result = self._apprise.notify(
            message.body,
            message.subject,
            body_format="text",
            timeout=_SECONDS,
            log_callback=lambda entry, _: notes.append(entry.message),
        )
        if not result:
            raise SendError(_reason(" ".join(notes)))


def _reason(notes: str) -> str:
    if status := _STATUS.search(notes):
        return f"HTTP {status[1]}"
    if "connection" in notes.lower():
        return "it could not be reached, or refused the login"
    return "it did not take the message"
