from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from reviews.models import Can, Member, User


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def member_for(user: User, review_id: int, needed: Can) -> Member:
    """The way into a review. To an outsider it does not exist."""
    member = Member.objects.select_related("review").filter(review_id=review_id, user=user, left_at=None).first()
    if member is None:
        raise Http404("There is no such review.")
    if not member.can(needed):
        archived = "This review is archived, so nothing in it can be changed."
        raise PermissionDenied(archived if member.review.archived_at else f"A {member.role} cannot do this.")
    return member
