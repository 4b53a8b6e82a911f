"""What there is to tell about an import."""

from dataclasses import replace

from django.db.models import Q
from django.shortcuts import get_object_or_404

from reviews.formats.source import Table
from reviews.imports.uploads import batches_of, table_of
from reviews.models import Batch, Member, Record
from reviews.models.duplicates import Pair

SAMPLES = 3


def batch_or_404(member: Member, batch_id: int) -> Batch:
    return get_object_or_404(batches_of(member.review), pk=batch_id)


def duplicate_count(batch: Batch) -> int:
    return batch.records.exclude(merged_into=None).count() if batch.status == Batch.Status.DONE else 0


def doubtful_count(batch: Batch) -> int:
    """The pairs with one of its records that wait for a person."""
    return batch.review.pairs.filter(Q(first__batch=batch) | Q(second__batch=batch), state=Pair.State.DOUBTFUL).count()


def sample_records(batch: Batch) -> list[Record]:
    """The first, the middle and the last, where a misread file shows soonest."""
    rows = {(batch.record_count - 1) * step // (SAMPLES - 1) for step in range(SAMPLES)}
    return list(batch.records.published().filter(row__in=rows).order_by("row"))


def table_for(member: Member, batch: Batch) -> Table:
    """Any cell may hold a colleague's decision, so only the person who had the file sees its rows."""
    table = table_of(batch)
    rows = [[cell[:300] for cell in row] for row in table.rows] if batch.member_id == member.pk else []
    return replace(table, rows=rows)
