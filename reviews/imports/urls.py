from django.urls import path

from reviews.imports import api as calls
from reviews.imports import pages as views
from reviews.web.api import route

pages = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:batch_id>/", views.result, name="import"),
    path("imports/<int:batch_id>/columns/", views.columns, name="import-columns"),
    path("imports/<int:batch_id>/again/", views.again, name="import-again"),
]

api = [
    route("imports/", get=calls.list_imports, post=calls.upload_file),
    route("imports/<int:batch_id>/", get=calls.get_import, patch=calls.describe_import),
    route("imports/<int:batch_id>/columns/", get=calls.get_import_columns),
    route("imports/<int:batch_id>/again/", post=calls.import_file_again),
]
