from django.urls import path

from reviews.web.api import route
from screening.reports import api as calls
from screening.reports import pages as views
from screening.reports.downloads import DIAGRAM_TYPES, TABLE_FORMATS

pages = [
    path("", views.overview, name="overview"),
    path("agreement/", views.agreement, name="agreement"),
    path("methods/", views.methods, name="methods"),
    path("prisma/", views.prisma, name="prisma"),
    path("prisma/records/", views.prisma_records, name="prisma-records"),
    path("prisma/excluded/", views.excluded, name="excluded"),
    *(
        path(f"prisma/diagram.{kind}", views.download_diagram, {"extension": kind}, name=f"prisma-{kind}")
        for kind in DIAGRAM_TYPES
    ),
    *(
        path(f"prisma/excluded.{kind}", views.download_excluded, {"extension": kind}, name=f"excluded-{kind}")
        for kind in TABLE_FORMATS
    ),
]

api = [
    route("overview/", get=calls.get_overview),
    route("agreement/", get=calls.get_agreement),
    route("methods/", get=calls.get_methods_text),
    route("prisma/", get=calls.get_prisma),
    route("prisma/records/", get=calls.list_prisma_records),
    route("prisma/diagram/", get=calls.download_prisma_diagram),
    route("prisma/excluded/", get=calls.list_excluded_reports),
    route("prisma/excluded/file/", get=calls.download_excluded_reports),
]
