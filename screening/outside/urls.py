from django.urls import path

from reviews.web.api import route
from screening.outside import api as calls
from screening.outside import pages as views

pages = [
    path("enrichment/", views.enrichment, name="enrichment"),
    path("enrichment/pairs/", views.pairs, name="citation-pairs"),
    path("chasing/", views.chasing, name="chasing"),
    path("chasing/<int:batch_id>/", views.chased, name="chased"),
    path("pdfs/open-access/", views.open_access, name="open-access"),
]

api = [
    route("enrichment/", get=calls.get_enrichment, post=calls.switch_enrichment, delete=calls.forget_enrichment),
    route("enrichment/refresh/", post=calls.refresh_enrichment),
    route("enrichment/pairs/", post=calls.upload_citation_pairs),
    route("records/<int:record_id>/enrichment/", get=calls.get_record_enrichment),
    route("chasing/", get=calls.list_fetched_batches, post=calls.chase_citations),
    route("chasing/identifiers/", post=calls.add_by_identifier),
    route("chasing/<int:batch_id>/", get=calls.list_chased_records),
    route("pdfs/open-access/", get=calls.get_open_access_search, post=calls.fetch_open_access_pdfs),
]
