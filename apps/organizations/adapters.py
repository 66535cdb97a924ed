"""Tells django-allauth who may have an account."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.http import HttpRequest

from apps.organizations import invitations, members
from apps.organizations.models import Account

INVITATION_IN_SESSION = "invitation"


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.KEEPWELL_OPEN_SIGNUP

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        template = args[0] if args else kwargs.get("message_template") or ""
        if not template.endswith(("logged_in.txt", "logged_out.txt")):  # the page itself says so
            super().add_message(request, level, *args, **kwargs)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    """A domain admits someone at their first sign-on only, so a removed member stays removed."""

    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        email = _verified_email(sociallogin)
        if not email:
            return False
        invited = invitations.address_of(request.session.get(INVITATION_IN_SESSION, ""))
        return (
            settings.KEEPWELL_OPEN_SIGNUP
            or email == invited
            or members.organizations_open_to(email).exists()
        )

    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> Account:
        account = super().save_user(request, sociallogin, form)
        members.join_by_domain(account, _verified_email(sociallogin))
        return account


def _verified_email(sociallogin: Any) -> str:
    verified = (address for address in sociallogin.email_addresses if address.verified)
    return next((address.email.lower() for address in verified), "")
