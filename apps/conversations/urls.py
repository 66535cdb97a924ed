from django.urls import path

from apps.conversations import shared_views as views

app_name = "shared"
urlpatterns = [
    path("shared", views.shared_list, name="memories"),
    path("shared/new", views.new_memory, name="new"),
    path("shared/fading", views.fading, name="fading"),
    path("shared/<uuid:memory_id>", views.change, name="change"),
    path("shared/<uuid:memory_id>/approve", views.approve, name="approve"),
    path("shared/<uuid:memory_id>/forget", views.forget, name="forget"),
    path("blocks", views.block, name="block"),
]
