from django.db.models import QuerySet

from reviews.models import Member
from screening.models import Stance


def my_votes(member: Member, stage: str, value: str = "", outdated: bool = False) -> QuerySet[Stance]:
    """Newest first. `outdated` keeps those made under an earlier version of the criteria."""
    stances = Stance.objects.filter(member=member, stage=stage).select_related("record", "vote", "outcome", "reason")
    if value:
        stances = stances.filter(value=value)
    if outdated:
        stances = stances.filter(vote__criteria_version__lt=member.review.criteria_version)
    return stances.order_by("-vote")
