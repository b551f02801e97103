"""WARC files in an S3 bucket. An object can't be appended to, so each batch is a file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from jujiao.core.causes import Cause
from jujiao.core.errors import JujiaoError, PageError, UnavailableError
from jujiao.store.archive.folder import SUFFIX, Location, locate, new_name

if TYPE_CHECKING:
    from obstore.store import S3Config, S3Store

_URL = re.compile(r"s3://([\w.-]+)(/[^?#@]*)?(?:\?([\w=&]+))?", re.IGNORECASE)
_ROLE, _VIRTUAL = "credentials=role", "addressing=virtual"
# Each cloud has its own words for it: those of Alibaba, Tencent and Huawei are among these.
_NO_PATH_STYLE = re.compile(r"SecondLevelDomain|path.?style|virtual.?host", re.IGNORECASE)
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_ENDPOINTS = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./-]*)?", re.ASCII)
_LASTING = {"AccessDenied", "InvalidAccessKeyId", "NoSuchBucket", "SignatureDoesNotMatch"}
_CONNECTING = timedelta(seconds=5)
_REQUEST = timedelta(seconds=60)
_RETRIES = 4
_RETRYING = timedelta(seconds=15)


class S3Archive:
    """The archive at `s3://bucket/prefix`. The AWS_* variables give keys, region and endpoint."""

    def __init__(self, url: str) -> None:
        parts = _URL.fullmatch(url)
        options = set(parts[3].lower().split("&")) if parts and parts[3] else set()
        if not parts or options - {_ROLE, _VIRTUAL}:
            raise JujiaoError(
                f"the archive's URL must be s3://BUCKET/PREFIX, perhaps with ?{_ROLE}, "
                f"?{_VIRTUAL}, or both joined by &"
            )
        bucket, prefix = parts[1], (parts[2] or "").strip("/")
        self._name = f"s3://{bucket}/{prefix}"
        # Without keys, obstore would go looking for a cloud's metadata service.
        if _ROLE not in options and not all(map(os.environ.get, _KEYS)):
            raise JujiaoError(
                f"the archive {self._name} needs {' and '.join(_KEYS)}; "
                f"to use this machine's role instead, end its URL with ?{_ROLE}"
            )
        endpoint = next(filter(None, map(os.environ.get, _ENDPOINTS)), "")
        if endpoint:
            if not _ENDPOINT.fullmatch(endpoint):  # obstore would panic at the first request.
                raise JujiaoError(f"the endpoint of {self._name} must be http(s)://HOST[:PORT]")
            self._name += f" at {urlsplit(endpoint).netloc}"
        with self._explained("opened"):
            self._store = _store_of(bucket, prefix, endpoint, _VIRTUAL in options)

    def append(self, members: Sequence[bytes]) -> list[Location]:
        """Store the members as one new file, and return their locations once it is durable."""
        if not members:
            return []
        file = new_name()
        with self._explained("written"):
            # An upload in parts that is cut short would leave them behind, unseen and paid for.
            self._store.put(file, b"".join(members), use_multipart=False)
        return locate(file, 0, members)

    def read(self, location: Location) -> bytes:
        file = location.file
        with self._explained("read"):
            try:
                data = self._store.get_range(file, start=location.offset, length=location.length)
            except Exception as error:
                # A missing bucket is "not found" too, but says nothing about this page.
                if fault := {"NoSuchKey": "missing", "InvalidRange": "cut off"}.get(_code(error)):
                    raise PageError(Cause.CORRUPT, f"{file} is {fault}") from None
                raise
        return bytes(data)

    def finished_files(self) -> dict[str, int]:
        """Return each file's size. Longer prefixes are left out, as others may use them."""
        with self._explained("listed"):
            objects = self._store.list_with_delimiter()["objects"]
        return {one["path"]: one["size"] for one in objects if one["path"].endswith(SUFFIX)}

    def delete(self, file: str) -> None:
        with self._explained("written"):
            self._store.delete(file)

    def close(self) -> None:
        """Do nothing, since every file is finished as it is written."""

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            from obstore.exceptions import BaseError
        except ImportError:
            raise JujiaoError(
                f"the archive {self._name} needs Jujiao's extra `cluster`, which is not installed"
            ) from None
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            if _NO_PATH_STYLE.search(str(error).partition("<Error")[2]):
                raise JujiaoError(
                    f"the archive {self._name} refuses path-style requests: "
                    f"end its URL with ?{_VIRTUAL}"
                ) from None
            reason = _code(error) or _innermost(error)
            kind = JujiaoError if action == "opened" or reason in _LASTING else UnavailableError
            raise kind(f"the archive {self._name} could not be {action}: {reason}") from None


def _store_of(bucket: str, prefix: str, endpoint: str, is_virtual: bool) -> "S3Store":
    from obstore.store import S3Store

    config: S3Config = {}
    if is_virtual:
        config["virtual_hosted_style_request"] = True
        if endpoint:  # obstore puts the bucket's name only before Amazon's own hosts.
            config["aws_endpoint_url_s3"] = endpoint.replace(f"://{bucket}.", "://").replace(
                "://", f"://{bucket}."
            )
    plain = endpoint.startswith("http:")
    return S3Store(
        bucket,
        prefix=prefix or None,
        config=config,
        disable_bulk_delete=True,  # Some servers, such as Alibaba Cloud's, don't have it.
        client_options={"allow_http": plain, "connect_timeout": _CONNECTING, "timeout": _REQUEST},
        retry_config={"max_retries": _RETRIES, "retry_timeout": _RETRYING},
    )


def _code(error: Exception) -> str:
    """Return the server's name for what went wrong, which obstore leaves inside its message."""
    found = re.search(r"<Code>(\w+)</Code>", str(error))
    return found[1] if found else ""


def _innermost(error: Exception) -> str:
    """Return the root cause, such as `Connection refused`, from the many that obstore prints."""
    causes = re.findall(r'message: "(.+)"|(InvalidCertificate|TimedOut)', str(error))
    return "".join(causes[-1]) if causes else str(error).partition("\n")[0]
