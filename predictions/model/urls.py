from django.urls import path

from predictions.model import api as calls
from predictions.model import pages as views
from reviews.web.api import route

pages = [
    path("model/", views.model, name="model"),
    path("model/suggestions/", views.suggestions, name="model-suggestions"),
    path("model/features/", views.features, name="model-features"),
    path("model/clusters/", views.clusters, name="model-clusters"),
    path("records/<int:record_id>/why/", views.why, name="why"),
]

api = [
    route("model/", get=calls.get_model, patch=calls.change_model),
    route("model/clusters/", post=calls.set_word_clusters),
    route("records/<int:record_id>/why/", get=calls.explain_record),
]
