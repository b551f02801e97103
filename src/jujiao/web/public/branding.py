"""The operator's logo and colour."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from jujiao.web.rendering import go_to
from jujiao.web.visits import ThisVisit

router = APIRouter(include_in_schema=False)

# The colour keeps its hue, but is made dark or light enough to be read on each background.
_THEME = """:root {
  --link: oklch(from COLOR min(l, .53) c h);
  --tint: color-mix(in srgb, var(--link) 12%, var(--paper));
}
@media (prefers-color-scheme: dark) {
  :root { --link: oklch(from COLOR max(l, .76) min(c, .14) h); }
}
"""


@router.get("/logo")
def logo(visit: ThisVisit) -> Response:
    name = visit.settings.logo
    if name and (file := visit.collection.folder / name).is_file():
        return FileResponse(file)
    return go_to(visit, "/static/icon.svg")


@router.get("/theme.css")
def theme(visit: ThisVisit) -> Response:
    """It is a file, since our content security policy allows no style inside a page."""
    color = visit.settings.color
    return Response(_THEME.replace("COLOR", color) if color else "", media_type="text/css")
