"""From votes to outcomes. docs/screening.md states these rules in words."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol

ABSTRACT, FULLTEXT = "abstract", "fulltext"
INCLUDE, MAYBE, EXCLUDE, WITHDRAWN = "include", "maybe", "exclude", "withdrawn"
PENDING, CONFLICT = "pending", "conflict"

_INCLUSIVENESS = {EXCLUDE: 0, MAYBE: 1, INCLUDE: 2}


class Cast(NamedTuple):
    """A vote as it was cast. A higher id is a later vote."""

    id: int
    member: int
    record: int
    value: str
    reason: int | None = None
    automated: bool = False
    covers: list[int] | None = None
    """The duplicates that were merged into the record at the time."""


class VoteSettings(Protocol):
    abstract_votes: int
    fulltext_votes: int
    second_vote_percent: int


class Verdict(NamedTuple):
    status: str
    reason: int | None = None
    by_automation: bool = False


def fault_in_decision(stage: str, value: str, has_reason: bool) -> str | None:
    if stage == FULLTEXT and value == MAYBE:
        return "Full text has no Maybe: include the report, or exclude it with a reason."
    if stage == FULLTEXT and value == EXCLUDE and not has_reason:
        return "Excluding a full text needs a reason."
    if value != EXCLUDE and has_reason:
        return "Only an Exclude takes a reason."
    return None


def live_votes(casts: Iterable[Cast]) -> list[Cast]:
    """The votes that still stand on one record and its duplicates: a person's last on each, unless they have voted
    on the merged record since."""
    latest = {(cast.member, cast.record): cast for cast in sorted(casts)}
    replaced = {
        (cast.member, record)
        for cast in latest.values()
        for record in cast.covers or ()
        if (older := latest.get((cast.member, record))) and older.id < cast.id
    }
    return [cast for key, cast in latest.items() if key not in replaced and cast.value != WITHDRAWN]


def one_vote_each(votes: Iterable[Cast]) -> list[Cast]:
    """Of a person's votes on records that were merged, the more inclusive one counts."""
    by_preference = sorted(votes, key=lambda vote: (_INCLUSIVENESS[vote.value], not vote.automated, vote.id))
    return sorted({vote.member: vote for vote in by_preference}.values())


def votes_needed(settings: VoteSettings, stage: str, draw: int) -> int:
    """`draw` is the record's random number, so which records get a second vote cannot depend on the first."""
    if stage == FULLTEXT:
        return settings.fulltext_votes
    return settings.abstract_votes if draw % 100 < settings.second_vote_percent else 1


def combine(stage: str, votes: Collection[Cast], needed: int, owed: int = 0) -> Verdict:
    """The outcome of one vote a person. `owed` counts the people who were asked for theirs and have not given it."""
    if owed or len(votes) < needed:
        return Verdict(PENDING)
    excludes = [vote for vote in votes if vote.value == EXCLUDE]
    if not excludes:
        return Verdict(INCLUDE)
    reasons = {vote.reason for vote in excludes} - {None}
    if len(excludes) < len(votes) or (stage == FULLTEXT and len(reasons) > 1):
        return Verdict(CONFLICT)
    by_people = sum(not vote.automated for vote in votes)
    return Verdict(EXCLUDE, reasons.pop() if len(reasons) == 1 else None, by_automation=by_people < needed)


def resolution_holds(value: str, answered: Iterable[str], votes: Iterable[Cast]) -> bool:
    """Whether the votes that a resolution answered all stand, and any others agree with it."""
    then, now = Counter(answered), Counter(vote.value for vote in votes)
    return then <= now and all((added == EXCLUDE) == (value == EXCLUDE) for added in now - then)
