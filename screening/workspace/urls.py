from django.urls import path

from reviews.web.api import route
from screening.workspace import api as calls
from screening.workspace import bulk_pages, keyword_pages
from screening.workspace import pages as views

pages = [
    path("records/", views.workspace, name="workspace"),
    path("records/facet/", views.facet_values, name="facet-values"),
    path("records/<int:record_id>/pane/", views.pane, name="record-pane"),
    path("records/bulk/", bulk_pages.actions, name="bulk-actions"),
    path("records/bulk/choose/", bulk_pages.choose, name="bulk-choose"),
    path("records/bulk/count/", bulk_pages.count, name="bulk-count"),
    path("records/bulk/<int:action_id>/undo/", bulk_pages.undo, name="bulk-undo"),
    path("highlights/", keyword_pages.highlights, name="keywords"),
    path("highlights/proposed/", keyword_pages.proposed, name="proposed-keywords"),
]

api = [
    route("records/", get=calls.find_records),
    route("facets/", get=calls.search_facet),
    route("selections/", post=calls.select_records),
    route("bulk/", get=calls.list_bulk_actions, post=calls.start_bulk_action),
    route("bulk/preview/", post=calls.preview_bulk_action),
    route("bulk/<int:action_id>/", get=calls.get_bulk_action),
    route("bulk/<int:action_id>/undo/", post=calls.undo_bulk_action),
    route("highlights/", get=calls.list_keywords, post=calls.add_keywords),
    route("highlights/starter/", post=calls.add_starter_keywords),
    route("highlights/proposed/", get=calls.proposed_keywords),
    route("highlights/<int:keyword_id>/", delete=calls.remove_keyword),
]
