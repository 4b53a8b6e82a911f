from django.urls import path

from predictions.stopping import api as calls
from predictions.stopping import pages as views
from reviews.web.api import route

pages = [
    path("stopping/", views.stopping, name="stopping"),
    path("stopping/stop/", views.stop, name="stop"),
    path("stopping/resume/", views.resume, name="resume"),
    path("stopping/check/", views.random_check, name="random-check"),
    path("second-look/", views.second_look, name="second-look"),
    path("order/", views.order, name="order"),
    path("known-studies/", views.add_known_study, name="add-known-study"),
    path("known-studies/<int:study_id>/", views.remove_known_study, name="remove-known-study"),
]

api = [
    route("stopping/", get=calls.get_stopping, put=calls.set_stopping_rule),
    route("stopping/stop/", post=calls.stop_abstract_screening, delete=calls.resume_abstract_screening),
    route("stopping/check/", post=calls.start_random_check),
    route("second-look/", get=calls.list_second_look),
    route("order/", get=calls.get_queue_order, put=calls.set_queue_order),
    route("known-studies/", get=calls.list_known_studies, post=calls.add_known_study),
    route("known-studies/<int:study_id>/", delete=calls.remove_known_study),
]
