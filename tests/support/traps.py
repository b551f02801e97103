"""Mock sites with crawler traps. Each is a function from a request's path to its page."""

import random
from urllib.parse import parse_qsl, quote, urlencode

from tests.support.sites import html, prose

FILTERS = {
    "colour": ["red", "green", "blue", "black", "white", "grey"],
    "size": ["s", "m", "l", "xl"],
    "order": ["name", "price", "newest"],
}


def split(target):
    path, _, query = target.partition("?")
    return path, dict(parse_qsl(query))


class Shop:
    """A paged list with filters, its items, and a sign-in page. `decorate` rewrites each link."""

    def __init__(self, items=60, filters=FILTERS, login=False, decorate=None, carry=False):
        chance = random.Random(items)
        self.items = [
            {"n": n, **{name: chance.choice(values) for name, values in filters.items()}}
            for n in range(items)
        ]
        self.filters, self.login, self.carry = filters, login, carry
        self.decorate = decorate or (lambda href: href)
        self.real = {"/", "/about", "/shop", *(f"/item/{n}" for n in range(items))}

    def __call__(self, request):
        path, query = split(request.path)
        if path == "/shop":
            title, text, links = self._list(query)
        elif path in ("/login", "/register"):
            title, text = "Sign in", f"Sign in, and you will be taken to {query.get('next')} again."
            links = [(f"/register?next={quote(request.path, safe='')}", "Register")]
        elif path in self.real:
            title, text = path, prose(path)
            near = random.Random(path).sample(range(len(self.items)), 0 if self.filters else 5)
            links = [(f"/item/{n}", f"Item {n}") for n in near]
        else:
            return None
        links += [("/", "Home"), ("/about", "About"), ("/shop", "Shop")]
        links += [(f"/login?next={quote(request.path, safe='')}", "Sign in")] * self.login
        return html(title, text, [(self.decorate(href), anchor) for href, anchor in links])

    def _list(self, query):
        chosen = {name: query[name] for name in self.filters if name in query}
        wanted = chosen.items() - {("order", chosen.get("order"))}
        items = [item for item in self.items if wanted <= item.items()]
        if "order" in chosen:
            random.Random(chosen["order"]).shuffle(items)
        page = int(query.get("page", 1))
        shown = [item["n"] for item in items[10 * page - 10 : 10 * page]]
        carried = f"?{urlencode(chosen)}" if chosen and self.carry else ""
        links = [(f"/item/{n}{carried}", f"Item {n}") for n in shown]
        links += [
            (f"/shop?{urlencode(chosen | {name: value})}", value)
            for name, values in self.filters.items()
            for value in values
        ]
        if 10 * page < len(items):
            links.append((f"/shop?{urlencode(chosen | {'page': page + 1})}", "Next"))
        text = f"{len(items)} results. " + " ".join(f"Item {n}: {prose(n, 5)}" for n in shown)
        return f"Shop {' '.join(chosen.values())}, page {page}", text, links


def with_random(name, value):
    """Returns a function that gives a link a parameter with a new random value each time."""
    chance = random.Random(name)
    return lambda href: f"{href}{'&' if '?' in href else '?'}{name}={value(chance)}"
