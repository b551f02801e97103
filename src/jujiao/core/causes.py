"""Every reason why a URL gave no searchable page. The values are stored, so they never change."""

from enum import StrEnum


class Cause(StrEnum):
    """Why a URL gave no searchable page."""

    # Left without a request.
    OFF_SITE = "off-site"
    OFF_PATH = "off-path"
    EXCLUDED = "excluded"
    TOO_DEEP = "too-deep"
    NOT_A_PAGE = "not-a-page"
    TRAP = "trap"
    UNPROMISING = "unpromising"
    REMOVED = "removed"
    ROBOTS = "robots"
    PRIVATE_ADDRESS = "private-address"
    # The request failed.
    ROBOTS_UNAVAILABLE = "robots-unavailable"
    DNS = "dns"
    CONNECTION = "connection"
    CERTIFICATE = "certificate"
    TIMEOUT = "timeout"
    BAD_RESPONSE = "bad-response"
    BAD_REDIRECT = "bad-redirect"
    NOT_FOUND = "not-found"
    REFUSED = "refused"
    THROTTLED = "throttled"
    SERVER_ERROR = "server-error"
    TOO_LARGE = "too-large"
    REPLACED = "replaced"
    # The bytes arrived, but hold nothing to search.
    UNSUPPORTED = "unsupported"
    CORRUPT = "corrupt"
    ENCRYPTED = "encrypted"
    NO_TEXT = "no-text"
    TOO_COMPLEX = "too-complex"
    NOINDEX = "noindex"
    FORWARDS = "forwards"
    CHALLENGE = "challenge"
    SOFT_404 = "soft-404"
    NEEDS_BROWSER = "needs-browser"
    RESULTS = "results"
    LINKS_ONLY = "links-only"
    WRONG_GUESS = "wrong-guess"
    # Our own fault.
    INTERNAL = "internal-error"

    def describe(self, detail: str = "") -> str:
        """Return the cause in words for the user."""
        return f"{_MEANINGS[self]} ({detail})" if detail else _MEANINGS[self]


_MEANINGS = {
    Cause.OFF_SITE: "it is outside the seeds' sites",
    Cause.OFF_PATH: "it is not under the path of a seed",
    Cause.EXCLUDED: "the include and exclude patterns leave it out",
    Cause.TOO_DEEP: "it lies past the depth limit",
    Cause.NOT_A_PAGE: "its name is that of an image, a program or another file without text",
    Cause.TRAP: "it looks like a crawler trap",
    Cause.UNPROMISING: "the strategy gave its link too low a score",
    Cause.REMOVED: "the operator removed it or its site",
    Cause.ROBOTS: "robots.txt disallows it",
    Cause.PRIVATE_ADDRESS: "its address is not public; add the site as a seed or use "
    "--allow-private",
    Cause.ROBOTS_UNAVAILABLE: "robots.txt could not be read, so the site is postponed",
    Cause.DNS: "the host name could not be resolved",
    Cause.CONNECTION: "the connection failed",
    Cause.CERTIFICATE: "the TLS certificate could not be verified",
    Cause.TIMEOUT: "the server took too long",
    Cause.BAD_RESPONSE: "the server's answer is malformed",
    Cause.BAD_REDIRECT: "its redirects lead nowhere",
    Cause.NOT_FOUND: "the page does not exist",
    Cause.REFUSED: "the server refused the request",
    Cause.THROTTLED: "the server asked us to slow down",
    Cause.SERVER_ERROR: "the server reported an error",
    Cause.REPLACED: "the site gives another page in its place and may be out of order, "
    "so the stored text is kept",
    Cause.TOO_LARGE: "it is too large",
    Cause.UNSUPPORTED: "it is not a kind of file that Jujiao reads",
    Cause.CORRUPT: "the file is corrupt or cut off",
    Cause.ENCRYPTED: "the file is encrypted",
    Cause.NO_TEXT: "it has no text",
    Cause.TOO_COMPLEX: "reading it took too much time or memory",
    Cause.NOINDEX: "it asks not to be indexed",
    Cause.FORWARDS: "it only forwards to another page",
    Cause.CHALLENGE: "it is a challenge page that checks the browser",
    Cause.NEEDS_BROWSER: "it is empty without JavaScript, which takes the extra `browser` and "
    "Chromium",
    Cause.INTERNAL: "an error in Jujiao kept it from being read; the log has the details",
    Cause.WRONG_GUESS: "it was only guessed, as a sitemap or a list's next page, and is none",
    Cause.LINKS_ONLY: "the scope leaves it out, but as a seed it is read for its links",
    Cause.RESULTS: "it is a search form's list of results",
    Cause.SOFT_404: 'it only says "page not found", or that the site is out of order',
}
