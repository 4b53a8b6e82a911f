from django.urls import path

from reviews.web.api import route
from screening.moving import api as calls
from screening.moving import pages as views

pages = [
    path("imports/by-hand/", views.by_hand, name="add-by-hand"),
    path("imports/<int:batch_id>/decisions/", views.decisions, name="import-decisions"),
    path("imports/<int:batch_id>/undo/", views.undo, name="import-undo"),
    path("move-ins/<int:move_in_id>/take-back/", views.take_back, name="take-back-move-in"),
    path("records/<int:record_id>/correct/", views.correct, name="correct-record"),
]

api = [
    route("imports/by-hand/", post=calls.add_record_by_hand),
    route("imports/<int:batch_id>/decisions/", get=calls.preview_decisions, post=calls.move_in_decisions),
    route("imports/<int:batch_id>/undo/", get=calls.preview_undoing_import, post=calls.undo_import),
    route("move-ins/<int:move_in_id>/", get=calls.get_move_in, delete=calls.take_back_move_in),
    route(
        "records/<int:record_id>/correction/",
        get=calls.get_correction,
        patch=calls.correct_record,
        delete=calls.restore_record,
    ),
]
