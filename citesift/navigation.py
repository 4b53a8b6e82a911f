"""The menu of a review, and the other things that every page of one shows."""

from typing import Any

from django.http import HttpRequest

from reviews.models import Can, Member

# A section, and its pages: label, path under the review, and who may open it.
SECTIONS: dict[str, list[tuple[str, str, Can]]] = {
    "Overview": [("Overview", "", Can.VIEW)],
    "Sources": [
        ("Uploads", "imports/", Can.VIEW),
        ("Duplicates", "duplicates/", Can.VIEW),
        ("Search the library", "find/", Can.EDIT),
        ("Chase citations", "chasing/", Can.EDIT),
        ("Outside data", "enrichment/", Can.VIEW),
        ("Updates", "updates/", Can.VIEW),
    ],
    "Screening": [("Screen", "screen/", Can.VOTE), ("My votes", "votes/", Can.VOTE), ("Pilot", "pilot/", Can.VIEW)],
    "Conflicts": [("Conflicts", "conflicts/", Can.VIEW)],
    "Full text": [("Read", "fulltext/", Can.VOTE), ("PDFs", "pdfs/", Can.VIEW), ("Studies", "studies/", Can.VIEW)],
    "Records": [("List", "records/", Can.VIEW), ("Map", "map/", Can.VIEW), ("Highlights", "highlights/", Can.VIEW)],
    "Model": [
        ("When to stop", "stopping/", Can.VIEW),
        ("Second look", "second-look/", Can.VIEW),
        ("Order", "order/", Can.VIEW),
        ("How it works", "model/", Can.VIEW),
    ],
    "Report": [
        ("PRISMA", "prisma/", Can.VIEW),
        ("Methods text", "methods/", Can.VIEW),
        ("Export", "export/", Can.VIEW),
        ("History", "history/", Can.VIEW),
    ],
    "Settings": [
        ("Criteria", "criteria/", Can.VIEW),
        ("Team", "team/", Can.VIEW),
        ("Voting", "voting/", Can.MANAGE),
        ("Reasons", "reasons/", Can.MANAGE),
        ("Background jobs", "jobs/", Can.MANAGE),
        ("Archive file", "archive-file/", Can.OWN),
        ("Review", "settings/", Can.OWN),
    ],
}


def review_context(request: HttpRequest) -> dict[str, Any]:
    member: Member | None = getattr(request, "member", None)
    if member is None:
        return {}
    # Callables, so that a fragment that shows neither pays for neither.
    return {
        "member": member,
        "review": member.review,
        "menu": lambda: _menu(member, request.path),
        "notices": lambda: list(member.notices.filter(read=False).order_by("-id")[:3]),
    }


def _menu(member: Member, current_path: str) -> list[dict[str, Any]]:
    base = member.review.get_absolute_url()
    here = current_path.removeprefix(base).partition("/")[0]
    sections = []
    for title, entries in SECTIONS.items():
        pages = [
            {"label": label, "url": base + path, "current": path.rstrip("/") == here}
            for label, path, needed in entries
            if member.can(needed)
        ]
        current = any(page["current"] for page in pages)
        sections.append({"title": title, "url": pages[0]["url"], "current": current, "pages": pages})
    return sections
