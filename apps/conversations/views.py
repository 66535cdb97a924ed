from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from apps.agents.founding import STARTER_SLUG
from apps.agents.selectors import agents
from apps.fields.selectors import in_use
from apps.organizations.actors import Actor
from apps.organizations.models import Role
from apps.organizations.pages import member_page
from apps.privacy import counts


@member_page(Role.USER)
def home(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if not actor.is_staff:
        return redirect("privacy:own")
    slugs = list(agents(actor=actor).values_list("slug", flat=True))
    context = {
        "actor": actor,
        "agent_count": len(slugs),
        "has_starter": STARTER_SLUG in slugs,
        "field_count": in_use().count(),
        "people": counts.people_remembered(),
        "masked": sum(counts.totals(counts.MASKED).values()),
    }
    return render(request, "conversations/home.html", context)
