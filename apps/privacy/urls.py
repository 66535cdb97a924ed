from collections.abc import Callable

from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from apps.organizations.pages import View
from apps.privacy.rights import views as subjects
from apps.privacy.staff_access import views as access
from apps.privacy.your_memory import policy_page
from apps.privacy.your_memory import views as memory
from apps.privacy.your_memory.visits import VisitView, as_member, as_staff, by_link

_ITEM = "<slug:store>/<uuid:item_id>"


def _shared(root: str, name: str, enter: Callable[[VisitView], View]) -> list[URLPattern]:
    return [
        path(root, enter(memory.memory), name=name),
        path(f"{root}/forget", enter(memory.forget)),
        path(f"{root}/{_ITEM}/correct", enter(memory.correct)),
    ]


def _for_the_person(root: str, name: str, enter: Callable[[VisitView], View]) -> list[URLPattern]:
    return [
        *_shared(root, name, enter),
        path(f"{root}/{_ITEM}/choose", require_POST(enter(memory.choose))),
        path(f"{root}/{_ITEM}/close", require_POST(enter(memory.close))),
        path(f"{root}/{_ITEM}/bring-back", require_POST(enter(memory.bring_back))),
        path(f"{root}/{_ITEM}/reopen", require_POST(enter(memory.reopen))),
        path(f"{root}/consent/<uuid:agent_id>", require_POST(enter(memory.answer))),
        path(f"{root}/pause", require_POST(enter(memory.pause))),
        path(f"{root}/download", enter(memory.download)),
        path(f"{root}/erase", enter(memory.erase)),
    ]


app_name = "privacy"
urlpatterns = [
    *_for_the_person("memory", "own", as_member),
    path("memory/opt-in", memory.opt_in_again, name="opt_in_again"),
    *_for_the_person("you/<str:token>", "memory", by_link),
    path("download/<str:token>", memory.exported, name="export"),
    path("language", require_POST(set_language), name="set_language"),
    path("people", access.look_up, name="look_up"),
    *_shared("people/<str:token>", "person", as_staff),
    path("people/<str:token>/<slug:store>/add", as_staff(memory.add)),
    path("subject-requests", subjects.start, name="subjects"),
    path("subject-requests/receipts/<uuid:receipt_id>", subjects.receipt, name="receipt"),
    path("subject-requests/<str:token>", subjects.subject, name="subject"),
    path("subject-requests/<str:token>/download", subjects.download),
    path("subject-requests/<str:token>/pause", subjects.pause),
    path("subject-requests/<str:token>/erase", subjects.erase),
    path("policy/<slug:slug>", policy_page.public, name="policy"),
    path("policy/<slug:slug>/<int:number>", policy_page.public, name="policy"),
    path("settings/privacy/record", policy_page.record, name="record"),
    path("settings/privacy/officers", subjects.set_officer, name="set_officer"),
    path("settings/privacy", access.access, name="access"),
    path("settings/privacy/grants", access.give_grant, name="give_grant"),
    path(
        "settings/privacy/grants/<uuid:grant_id>/revoke", access.revoke_grant, name="revoke_grant"
    ),
    path("settings/members/<uuid:membership_id>/role", access.change_role, name="change_role"),
    path("settings/privacy/shared-contacts", access.share_contacts, name="share_contacts"),
    path(
        "settings/members/<uuid:membership_id>/remove", access.remove_member, name="remove_member"
    ),
]
