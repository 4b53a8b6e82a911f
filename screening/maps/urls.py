from django.urls import path

from reviews.web.api import route
from screening.maps import api as calls
from screening.maps import pages as views

pages = [
    path("map/", views.review_map, name="map"),
    path("map/points/", views.points, name="map-points"),
    path("map/<int:record_id>/", views.neighbours, name="neighbours"),
    path("records/<int:record_id>/similar/", views.similar, name="similar"),
]

api = [
    route("map/", get=calls.get_map, post=calls.select_map_cluster),
    route("records/<int:record_id>/similar/", get=calls.list_similar_records),
]
