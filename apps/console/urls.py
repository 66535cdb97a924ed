from django.urls import path

from apps.console import shared_memories
from apps.console.collection_page import collection_page
from apps.console.home import views as home
from apps.console.map import views as map_views
from apps.memories.oversight import agent_export

app_name = "console"
urlpatterns = [
    path("", home.home, name="home"),
    path("welcome", home.first_steps, name="first_steps"),
    path("welcome/field", home.declare_example, name="declare_example"),
    path("welcome/hide", home.hide_first_steps, name="hide_first_steps"),
    path("knowledge/<slug:slug>", collection_page, name="collection"),
    path("shared/new", shared_memories.new_memory, name="new_memory"),
    path("shared/map", map_views.map_page, name="map"),
    path("shared/map/data", map_views.map_data, name="map_data"),
    path("shared/<uuid:memory_id>", shared_memories.change, name="change_memory"),
    path("shared/<uuid:memory_id>/approve", shared_memories.approve, name="approve_memory"),
    path(
        "shared/<uuid:memory_id>/bring-back", shared_memories.bring_back, name="bring_back_memory"
    ),
    path("shared/<uuid:memory_id>/forget", shared_memories.forget, name="forget_memory"),
    path("agents/<slug:slug>/memory/download", agent_export.download, name="export"),
    path("agent-memory/<str:token>", agent_export.by_link, name="export_link"),
    path("blocks", shared_memories.block, name="block"),
]
