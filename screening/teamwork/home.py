"""My reviews, each with its progress and the next thing to do."""

from dataclasses import dataclass

from reviews.models import Can, Member, User
from screening.models import Stage
from screening.standing import Progress, progress, stopped_through


@dataclass(frozen=True)
class Summary:
    member: Member
    abstracts: Progress
    full_texts: Progress
    next_step: str
    next_url: str


def my_reviews(user: User) -> list[Summary]:
    """Archived ones last, and otherwise the newest first."""
    members = user.memberships.filter(left_at=None).select_related("review").order_by("-review")
    return [summarise(member) for member in sorted(members, key=lambda member: bool(member.review.archived_at))]


def summarise(member: Member) -> Summary:
    abstracts, full_texts = progress(member, Stage.ABSTRACT), progress(member, Stage.FULLTEXT)
    step, path = _next_step(member, abstracts, full_texts)
    return Summary(member, abstracts, full_texts, step, member.review.get_absolute_url() + path)


def _next_step(member: Member, abstracts: Progress, full_texts: Progress) -> tuple[str, str]:
    if not member.can(Can.VOTE):
        return "Open", ""
    if not abstracts.total:
        return "Upload search results", "imports/"
    if _has_work(abstracts) and not stopped_through(member.review):
        return "Screen abstracts", "screen/"
    if (abstracts.conflicts or full_texts.conflicts) and member.can(Can.RESOLVE):
        return "Resolve conflicts", "conflicts/"
    if _has_work(full_texts):
        return "Read full texts", "fulltext/"
    return "See where things stand", ""


def _has_work(stage: Progress) -> bool:
    return stage.screened < stage.total and stage.mine < stage.total
