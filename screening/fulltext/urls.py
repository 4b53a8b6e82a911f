from django.urls import path

from reviews.web.api import route
from screening.fulltext import api as calls
from screening.fulltext import pages as views

pages = [
    path("fulltext/", views.queue, name="fulltext"),
    path("fulltext/<int:record_id>/", views.report, name="report"),
    path("fulltext/<int:record_id>/reader/", views.reader, name="reader"),
    path("pdfs/", views.pdf_list, name="pdfs"),
    path("pdfs/proxy/", views.proxy, name="proxy"),
    path("pdfs/<int:pdf_id>/", views.pdf_match, name="pdf-match"),
    path("pdfs/<int:pdf_id>/file/", views.pdf_file, name="pdf"),
    path("pdfs/<int:pdf_id>/page/", views.pdf_page, name="pdf-page"),
    path("studies/", views.study_list, name="studies"),
]

api = [
    route("pdfs/", get=calls.list_pdfs, post=calls.upload_pdf),
    route("pdfs/match/", post=calls.match_pdfs_again),
    route("pdfs/<int:pdf_id>/", get=calls.get_pdf, patch=calls.place_pdf, delete=calls.delete_pdf),
    route("pdfs/<int:pdf_id>/file/", get=calls.download_pdf),
    route("reports/", get=calls.list_reports),
    route("reports/<int:record_id>/", get=calls.get_report),
    route("reports/<int:record_id>/aside/", put=calls.set_report_aside, delete=calls.put_report_back),
    route("reports/<int:record_id>/study/", delete=calls.ungroup_report),
    route("studies/", get=calls.list_studies, post=calls.group_reports),
    route("proxy/", get=calls.get_library_proxy, put=calls.set_library_proxy),
]
