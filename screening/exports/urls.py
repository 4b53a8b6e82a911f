from django.urls import path

from reviews.formats.writing import FORMATS
from reviews.web.api import route
from screening.exports.views import export_endpoint, export_page

pages = [path("export/", export_page, name="export")]

api = [route(f"export.{kind.extension}", get=export_endpoint(name)) for name, kind in FORMATS.items()]
