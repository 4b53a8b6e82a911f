from django.urls import path

from reviews.web.api import route
from screening.deduplicating import api as calls
from screening.deduplicating import pages as views

pages = [
    path("duplicates/", views.duplicates, name="duplicates"),
    path("duplicates/<int:pair_id>/", views.pair, name="pair"),
    path("records/<int:record_id>/sources/", views.sources, name="record-sources"),
]

api = [
    route("duplicates/", get=calls.list_duplicate_pairs, post=calls.propose_duplicate_pair),
    route("duplicates/<int:pair_id>/", post=calls.decide_duplicate_pair),
    route("records/<int:record_id>/sources/", get=calls.list_record_sources),
]
