from django.urls import include, path

from apps.conversations.views import home
from config.health import healthz

urlpatterns = [
    path("api/v1/", include("config.api_urls")),
    path("healthz", healthz, name="healthz"),
    path("", home, name="home"),
    path("accounts/", include("allauth.urls")),
    path("", include("apps.organizations.urls")),
    path("", include("apps.agents.urls")),
    path("", include("apps.privacy.urls")),
    path("", include("apps.knowledge.urls")),
    path("", include("apps.conversations.urls")),
    path("", include("apps.conversations.editing.urls")),
]

handler400 = "apps.core.views.bad_request"
handler404 = "apps.core.views.not_found"
handler500 = "apps.core.views.server_error"
