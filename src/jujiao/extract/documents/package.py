"""ZIP files opened within limits. Office, OpenDocument, OFD and EPUB files are all ZIP files."""

import posixpath
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from defusedxml import ElementTree

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError

_DAMAGE = (BadZipFile, ValueError, NotImplementedError, EOFError, OverflowError, zlib.error)
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800


@dataclass(slots=True)
class Allowance:
    """What one fetched file, with all the files nested in it, may still unpack to."""

    bytes_left: int = field(default_factory=lambda: limits.UNPACKED_BYTES)

    def spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            megabytes = limits.UNPACKED_BYTES >> 20
            raise PageError(Cause.TOO_LARGE, f"it unpacks to over {megabytes} MiB")


class Package:
    """A ZIP file. Its declared size is spent on opening, and no member may outgrow its own."""

    def __init__(self, body: bytes, allowance: Allowance) -> None:
        try:
            self._zip = ZipFile(BytesIO(body))
        except _DAMAGE as error:
            raise PageError(Cause.CORRUPT, str(error)) from error
        self.body, self.allowance = body, allowance
        files = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        allowance.spend(sum(member.file_size for member in files))
        self.members = {_name_of(member): member for member in files}

    @property
    def is_encrypted(self) -> bool:
        return any(member.flag_bits & _ENCRYPTED_FLAG for member in self.members.values())

    def read(self, name: str) -> bytes:
        """Return a member's bytes. Raises `PageError` if it is missing, locked, huge or damaged."""
        if (member := self.members.get(name)) is None:
            raise PageError(Cause.CORRUPT, f"{name} is missing")
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise PageError(Cause.ENCRYPTED)
        if member.file_size > limits.BODY_BYTES:
            raise PageError(Cause.TOO_LARGE, f"{name} is over {limits.BODY_BYTES >> 20} MiB")
        # With any other method, `zipfile` unpacks a whole block however little is asked for.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise PageError(Cause.UNSUPPORTED, "it is not compressed by the Deflate method")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except _DAMAGE as error:
            raise PageError(Cause.CORRUPT, str(error)) from error

    def xml(self, name: str) -> Element:
        """Return a member's root element. One that defines entities counts as corrupt."""
        try:
            root: Element = ElementTree.fromstring(self.read(name))
        except (ParseError, ValueError, LookupError) as error:
            raise PageError(Cause.CORRUPT, f"{name}: {error}") from error
        return root


def member_at(reference: str, beside: str) -> str:
    """Return the name of the member that another member, `beside`, refers to."""
    path = posixpath.join("/", posixpath.dirname(beside), reference.strip().replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/")


def _name_of(member: ZipInfo) -> str:
    """Return a member's name. One with no label is in UTF-8 from macOS, or GBK from Windows."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        for encoding in ("gb18030", "utf-8"):
            with suppress(UnicodeError):
                name = member.filename.encode("cp437").decode(encoding)
    return name.replace("\\", "/").lstrip("/")
