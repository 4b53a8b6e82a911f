from reviews.models import Job
from screening.models.workspace import BulkAction
from screening.workspace.bulk import work
from screening.workspace.catalogue import refresh_shards


def build_index(job: Job) -> None:
    refresh_shards(job.its_review, job.report)


def run_bulk_action(job: Job) -> None:
    actions = BulkAction.objects.select_related("member__review", "selection")
    if action := actions.filter(pk=job.arguments["action"]).first():
        work(action, job)
