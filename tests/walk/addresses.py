"""Every address of the project, and what addresses.txt says of it."""

import re
from pathlib import Path
from typing import NamedTuple

from django.urls import get_resolver

REVIEW = "reviews/<review_id>/"


class Address(NamedTuple):
    route: str
    method: str
    right: str
    """A right in the review, or outside reviews: public, user or admin."""

    def path(self, ids):
        return "/" + re.sub(r"<(\w+)>", lambda found: str(ids[found[1]]), self.route)

    @property
    def in_review(self):
        return REVIEW in self.route

    @property
    def is_api(self):
        return self.route.startswith("api/")


def listed():
    addresses = []
    for line in Path(__file__).with_name("addresses.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            route, *methods = line.split()
            route = route.removeprefix("/").replace("R/", REVIEW)
            addresses += [Address(route, *method.split(":")) for method in methods]
    return addresses


def routed(patterns=None, prefix=""):
    """Each route of ours, with its methods where the view names them. django-allauth's pages hold no review's data."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from routed(pattern.url_patterns, route)
        elif not pattern.callback.__module__.startswith("allauth.") and not route.startswith("account/social/"):
            view = getattr(pattern.callback, "cls", None)
            methods = view().allowed_methods if view else getattr(pattern.callback, "rights", ())
            yield route, set(methods) - {"HEAD", "OPTIONS"}
