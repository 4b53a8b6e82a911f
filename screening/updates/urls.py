from django.urls import path

from reviews.web.api import route
from screening.updates import api as calls
from screening.updates import pages as views

pages = [
    path("updates/", views.updates, name="updates"),
    path("copy/", views.copy, name="copy"),
]

api = [
    route("updates/", get=calls.list_rounds, post=calls.open_update, delete=calls.cancel_update),
    route("copy/", post=calls.copy_to_review),
]
