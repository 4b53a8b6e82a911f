from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.gzip import gzip_page

from reviews.models import Can, Member
from reviews.web.pages import back, review_page
from screening.annotating import add_label, add_note, delete_note, remove_label
from screening.blinding import visible_labels
from screening.desk.cards import build_cards, record_or_404
from screening.desk.story import record_standing, record_story
from screening.desk.votes import my_votes
from screening.duties import step_aside, step_back_in
from screening.models import Stage
from screening.reasons import offered_reasons


def screening_context(member: Member, stage: str) -> dict[str, object]:
    """For templates that extend desk/screen.html."""
    review = member.review
    return {"stage": stage, "criteria": review.current_criteria, "reasons": offered_reasons(review)}


@gzip_page
@review_page(get=Can.VOTE)
def screen(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "desk/screen.html", screening_context(member, Stage.ABSTRACT))


@review_page(post=Can.VOTE)
def go_past_share(request: HttpRequest, member: Member) -> HttpResponse:
    Member.objects.filter(pk=member.pk).update(share=None)
    return redirect("screen", member.review_id)


@review_page(get=Can.VOTE)
def votes(request: HttpRequest, member: Member) -> HttpResponse:
    stage = Stage.FULLTEXT if request.GET.get("stage") == Stage.FULLTEXT else Stage.ABSTRACT
    value, outdated = request.GET.get("value", ""), "outdated" in request.GET
    page = Paginator(my_votes(member, stage, value, outdated), 50).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "stage": stage,
        "value": value,
        "outdated": outdated,
        "outdated_count": my_votes(member, stage, outdated=True).count(),
        "reasons": offered_reasons(member.review),
    }
    return render(request, "desk/votes.html", context)


@review_page(get=Can.VIEW)
def record(request: HttpRequest, member: Member, record_id: int) -> HttpResponse:
    kept = record_or_404(member, record_id)
    context = {
        "card": build_cards(member, [kept.pk])[0],
        "standing": record_standing(member, kept),
        "story": record_story(member, kept),
        "reasons": offered_reasons(member.review),
    }
    return render(request, "desk/record.html", context)


@review_page(post=Can.VOTE)
def aside(request: HttpRequest, member: Member, record_id: int) -> HttpResponse:
    (step_back_in if "undo" in request.POST else step_aside)(member, record_or_404(member, record_id))
    return back(request)


@review_page(get=Can.VIEW, post=Can.VOTE)
def notes(request: HttpRequest, member: Member, record_id: int) -> HttpResponse:
    """The labels and notes under a record. With `?write=label` or `note`, that form is open."""
    kept, form = record_or_404(member, record_id), request.POST
    stage = request.GET.get("stage") if request.GET.get("stage") in Stage.values else None
    if "label" in form:
        add_label(member, [kept.pk], form["label"], stage)
    elif "remove_label" in form:
        remove_label(member, [kept.pk], form["remove_label"])
    elif "note" in form:
        add_note(member, kept.pk, form["note"], shared="shared" in form, stage=stage)
    elif form.get("delete_note", "").isdecimal():
        delete_note(member, int(form["delete_note"]))
    context = {
        "card": build_cards(member, [kept.pk])[0],
        "stage": stage,
        "write": request.GET.get("write"),
        "known_labels": visible_labels(member).order_by("name").values_list("name", flat=True).distinct()[:200],
    }
    return render(request, "desk/_notes.html", context)
