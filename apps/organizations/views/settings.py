from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from apps.core.forms import Form, errors_shown_on, posted
from apps.organizations.actors import Actor, check_role
from apps.organizations.forms import GeneralForm, SignOnForm
from apps.organizations.models import Role
from apps.organizations.pages import member_page
from apps.organizations.services import change_organization


def settings_page(
    request: HttpRequest,
    actor: Actor,
    form_class: type[Form],
    template: str,
    *,
    changed_by: Role,
    **context: Any,
) -> HttpResponseBase:
    """A form over some of the organization's columns. A narrower role sees it disabled."""
    if request.method == "POST":
        check_role(actor, changed_by, "change this")
    initial = {name: getattr(actor.organization, name) for name in form_class.base_fields}
    form = form_class(posted(request), initial=initial)
    for field in form.fields.values():
        field.disabled = not actor.has_role(changed_by)
    if form.is_valid():
        with errors_shown_on(form):
            change_organization(actor=actor, changes=form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(request.path)
    return render(request, template, {"form": form, "actor": actor, **context})


@member_page(Role.CONTRIBUTOR)
def general(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    template = "organizations/general.html"
    return settings_page(request, actor, GeneralForm, template, changed_by=Role.ADMIN)


@member_page(Role.ADMIN)
def sign_on(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    providers = settings.SOCIALACCOUNT_PROVIDERS.get("openid_connect", {}).get("APPS", [])
    return settings_page(
        request,
        actor,
        SignOnForm,
        "organizations/sign_on.html",
        changed_by=Role.ADMIN,
        provider=providers[0]["name"] if providers else "",
        callback=f"{settings.KEEPWELL_URL}/accounts/oidc/sso/login/callback/",
    )
