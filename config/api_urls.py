"""Every route under /api/v1, on one page."""

from django.urls import path, register_converter
from drf_spectacular.views import SpectacularJSONAPIView

from apps.agents import api as agents
from apps.console.editor import api as editor
from apps.console.map import api as memory_map
from apps.conversations import api as conversations
from apps.core.api.views import RefConverter
from apps.fields import api as fields
from apps.gateways import memory_writes, recall, search
from apps.gateways.tools import api as tools
from apps.knowledge.api import management, runtime
from apps.memories import api as memories
from apps.memories.consolidation import api as consolidation
from apps.memories.oversight import agent_export
from apps.memories.oversight import api as oversight
from apps.organizations import api as organizations
from apps.organizations.language_models import urls as language_models
from apps.organizations.webhooks import urls as webhooks
from apps.privacy.api import filter, people
from apps.sources import api as sources

register_converter(RefConverter, "ref")
_DOCUMENT = "collections/<slug:slug>/documents/<uuid:document_id>"

urlpatterns = [
    # With an agent key
    path("turns", conversations.TurnsView.as_view()),
    path("context", conversations.ContextView.as_view()),
    path("answers", conversations.AnswersView.as_view()),
    path("turns/<uuid:turn_id>", conversations.TurnView.as_view()),
    path("recall", recall.RecallView.as_view()),
    path("conversations/<ref:name>/end", conversations.EndView.as_view()),
    path("conversations/<ref:name>/compact", conversations.CompactView.as_view()),
    path("people/lookup", fields.LookupView.as_view()),
    path("people/<ref:ref>", fields.PersonView.as_view()),
    path("people/<ref:ref>/consent", people.ConsentView.as_view()),
    path("people/<ref:ref>/fields/<str:key>", fields.PersonFieldView.as_view()),
    path("people/<ref:ref>/block", memories.BlockView.as_view()),
    path("people/<ref:ref>/identities", people.IdentitiesView.as_view()),
    path("people/<ref:ref>/merge", people.MergeView.as_view()),
    path("people/<ref:ref>/pause", people.PauseView.as_view()),
    path("people/<ref:ref>/resume", people.ResumeView.as_view()),
    path("people/<ref:ref>/erase", people.EraseView.as_view()),
    path("people/<ref:ref>/export", people.ExportView.as_view()),
    path("people/<ref:ref>/link", people.LinkView.as_view()),
    path("knowledge/search", search.SearchView.as_view()),
    path("citations/check", runtime.CitationCheckView.as_view()),
    path("citations/<str:citation>", runtime.CitationView.as_view()),
    path("perimeter/check", runtime.PerimeterCheckView.as_view()),
    path("conversations/<ref:name>/attachments", runtime.AttachmentsView.as_view()),
    path("privacy/mask", filter.MaskView.as_view()),
    # With an agent key or a personal token
    path("tools", tools.ToolsView.as_view()),
    path("tools/<str:name>", tools.ToolView.as_view()),
    # With either key
    path("memories", memory_writes.MemoriesView.as_view()),
    path("memories/batch", memory_writes.BatchView.as_view()),
    path("memories/<uuid:memory_id>", memories.MemoryView.as_view()),
    path("memories/<uuid:memory_id>/restore", memories.RestoreView.as_view()),
    path("commitments", memories.CommitmentList.as_view()),
    path("commitments/<uuid:memory_id>/close", memories.CloseView.as_view()),
    path("tiers", memories.TiersView.as_view()),
    # With an organization key
    path("organization", organizations.OrganizationView.as_view()),
    path("stats", oversight.StatsView.as_view()),
    path("map", memory_map.MapView.as_view()),
    path("decay", oversight.DecayView.as_view()),
    path("memories/<uuid:memory_id>/approve", oversight.ApproveView.as_view()),
    path("memories/<uuid:memory_id>/reach", oversight.ReachView.as_view()),
    path("memories/<uuid:memory_id>/revoke", oversight.RevokeView.as_view()),
    path("rules", oversight.RulesView.as_view()),
    path("rules/try", oversight.TrialView.as_view()),
    path("rules/<uuid:rule_id>", oversight.RuleView.as_view()),
    path("consolidation", consolidation.SettingsView.as_view()),
    path("consolidation/runs", consolidation.RunsView.as_view()),
    path("consolidation/runs/<uuid:run_id>", consolidation.RunView.as_view()),
    path("consolidation/runs/<uuid:run_id>/undo", consolidation.UndoRunView.as_view()),
    path("consolidation/changes", consolidation.ChangesView.as_view()),
    path("consolidation/changes/<uuid:change_id>", consolidation.ChangeView.as_view()),
    path("channels", agents.ChannelsView.as_view()),
    path("channels/<slug:channel>", agents.ChannelView.as_view()),
    path("endpoints", agents.EndpointsView.as_view()),
    path("endpoints/<uuid:endpoint_id>", agents.EndpointView.as_view()),
    path("agents", editor.AgentsView.as_view()),
    path("agents/apply", editor.ApplyView.as_view()),
    path("agents/<slug:slug>", editor.AgentView.as_view()),
    path("agents/<slug:slug>/markdown", editor.AgentMarkdownView.as_view()),
    path("agents/<slug:slug>/export", agent_export.AgentExportView.as_view()),
    path("agents/<slug:slug>/fields", fields.FieldsView.as_view()),
    path("agents/<slug:slug>/fields/<str:key>/restore", editor.RestoreFieldView.as_view()),
    path("agents/<slug:slug>/keys", agents.AgentKeysView.as_view()),
    path("agents/<slug:slug>/keys/<uuid:key_id>", agents.AgentKeyView.as_view()),
    path("collections", management.CollectionsView.as_view()),
    path("collections/<slug:slug>", management.CollectionView.as_view()),
    path("collections/<slug:slug>/documents", management.DocumentsView.as_view()),
    path(_DOCUMENT, management.DocumentView.as_view()),
    path(f"{_DOCUMENT}/text", management.DocumentTextView.as_view()),
    *sources.urlpatterns,
    path("facts", management.FactsView.as_view()),
    path("facts/<uuid:fact_id>", management.FactView.as_view()),
    path("facts/<uuid:fact_id>/approve", management.FactApprovalView.as_view()),
    path("perimeter", management.PerimeterView.as_view()),
    *language_models.api_urlpatterns,
    *webhooks.api_urlpatterns,
    # With no key
    path("reasons", filter.ReasonsView.as_view(), name="reasons"),
    path("openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
]
