"""Who is let through on each route."""

ROLES = ["user", "contributor", "admin", "owner"]
SESSIONS = [*ROLES, "outsider"]  # the outsider owns another organization
KEYS = [*(f"{role} key" for role in SESSIONS), "agent key", "outsider agent key", "token"]
EVERYONE = {"nobody", *SESSIONS, *KEYS}


def from_role(role, suffix=""):
    return {f"{each}{suffix}" for each in ROLES[ROLES.index(role) :]}


# An outsider passes a route that names nothing of ours, and then acts on their own organization.
MEMBERS = set(SESSIONS)
STAFF, ADMINS, OWNERS = (from_role(role) for role in ROLES[1:])
ANY_STAFF, ANY_ADMIN, ANY_OWNER = (each | {"outsider"} for each in (STAFF, ADMINS, OWNERS))
STAFF_KEYS, ADMIN_KEYS, OWNER_KEYS = (from_role(role, " key") for role in ROLES[1:])
ANY_STAFF_KEY, ANY_ADMIN_KEY = (each | {"outsider key"} for each in (STAFF_KEYS, ADMIN_KEYS))
AGENT_KEY, ANY_AGENT_KEY = {"agent key"}, {"agent key", "outsider agent key"}
GRANTED = {"contributor"}  # the one member with a grant, who looked the person up
OFFICER = {"user"}  # the one privacy officer, who opened the case
NO_ONE = set()

ITEM = "<slug:store>/<uuid:item_id>"
PERSON = "api/v1/people/<ref:ref>"
MEMORY = "api/v1/memories/<uuid:memory_id>"
AGENT = "api/v1/agents/<slug:slug>"
NEW_MODEL = {"slug": "a", "kind": "openai", "base_url": "https://example.com/v1", "model": "a"}
SOURCE = "sources/<uuid:source_id>"
WEBHOOK, RETRY = "webhooks/<uuid:webhook_id>", "deliveries/<uuid:delivery_id>/retry"
COLLECTION, DOCUMENT = "api/v1/collections/<slug:slug>", "documents/<uuid:document_id>"

# Route, method, who is let through, and a body where one is needed to reach the check.
TABLE = [
    ("healthz", "GET", EVERYONE),
    ("metrics", "GET", NO_ONE),  # only the operator's token opens it
    ("api/v1/reasons", "GET", EVERYONE),
    ("api/v1/openapi.json", "GET", EVERYONE),
    ("api/v1/turns", "POST", ANY_AGENT_KEY),
    ("api/v1/context", "POST", ANY_AGENT_KEY),
    ("api/v1/answers", "POST", ANY_AGENT_KEY),
    *((route, "POST", ANY_AGENT_KEY | {"token"}) for route in ("mcp", "api/v1/tools/<str:name>")),
    ("api/v1/tools", "GET", ANY_AGENT_KEY | {"token"}),
    ("v1/chat/completions", "POST", ANY_AGENT_KEY),
    ("v1/models", "GET", ANY_AGENT_KEY),
    ("api/v1/webhooks", "GET", ANY_ADMIN_KEY),
    ("api/v1/webhooks", "POST", OWNER_KEYS | {"outsider key"}, {"url": "https://example.com/in"}),
    *((f"api/v1/{WEBHOOK}{each}", "GET", ADMIN_KEYS) for each in ("", "/deliveries")),
    *((f"api/v1/{WEBHOOK}/{each}", "POST", ADMIN_KEYS) for each in ("test", RETRY)),
    *((f"api/v1/{WEBHOOK}", method, OWNER_KEYS) for method in ("PATCH", "DELETE")),
    (f"api/v1/{WEBHOOK}/rotate", "POST", OWNER_KEYS),
    ("settings/webhooks", "GET", ANY_ADMIN),
    ("settings/webhooks/new", "POST", ANY_OWNER),
    (f"settings/{WEBHOOK}", "GET", ADMINS),
    *((f"settings/{WEBHOOK}/{each}", "POST", ADMINS) for each in ("test", "retry", RETRY)),
    *((f"settings/{WEBHOOK}{each}", "POST", OWNERS) for each in ("", "/rotate", "/remove")),
    ("api/v1/models", "POST", OWNER_KEYS | {"outsider key"}, NEW_MODEL),
    ("api/v1/models/<slug:slug>", "GET", STAFF_KEYS),
    *(("api/v1/models/<slug:slug>", method, OWNER_KEYS) for method in ("PATCH", "DELETE")),
    ("api/v1/models/<slug:slug>/test", "POST", OWNER_KEYS),
    ("settings/models", "GET", ANY_STAFF),
    ("settings/models/new", "POST", ANY_OWNER),
    *((f"settings/models/<slug:slug>{each}", "POST", OWNERS) for each in ("", "/test", "/remove")),
    ("chat", "GET", MEMBERS),
    ("chat/<slug:slug>", "POST", set(ROLES)),
    ("tokens", "POST", MEMBERS),
    ("tokens/<uuid:token_id>/revoke", "POST", {"admin"}),  # its maker
    ("api/v1/privacy/mask", "POST", ANY_AGENT_KEY),
    ("api/v1/turns/<uuid:turn_id>", "GET", AGENT_KEY),
    ("api/v1/people/lookup", "POST", ANY_AGENT_KEY),
    ("api/v1/people/lookup", "GET", AGENT_KEY),
    (PERSON, "GET", AGENT_KEY),
    (f"{PERSON}/fields/<str:key>", "PUT", AGENT_KEY, {"value": "Ghent"}),
    (f"{PERSON}/fields/<str:key>", "DELETE", AGENT_KEY),
    (f"{PERSON}/resume", "POST", AGENT_KEY),
    (f"{PERSON}/export", "POST", AGENT_KEY),
    (f"{PERSON}/link", "POST", AGENT_KEY),
    (f"{PERSON}/consent", "PUT", ANY_AGENT_KEY),
    (f"{PERSON}/pause", "POST", ANY_AGENT_KEY),
    (f"{PERSON}/erase", "POST", ANY_AGENT_KEY),
    (f"{PERSON}/identities", "POST", ANY_AGENT_KEY, {"email": "ana@example.com"}),
    (f"{PERSON}/merge", "POST", AGENT_KEY, {"from": "lookup"}),
    ("api/v1/conversations/<ref:name>/compact", "POST", AGENT_KEY),
    (f"{AGENT}/export", "POST", {"owner key"}),
    ("api/v1/organization", "GET", ANY_STAFF_KEY),
    ("api/v1/organization", "PATCH", ANY_ADMIN_KEY, {"field_limit": 5}),
    ("api/v1/organization", "PATCH", OWNER_KEYS | {"outsider key"}, {"special_category": True}),
    ("api/v1/organization", "PATCH", OWNER_KEYS | {"outsider key"}, {"staff_access": False}),
    ("api/v1/stats", "GET", ANY_STAFF_KEY),
    ("api/v1/map", "GET", ANY_STAFF_KEY),
    ("api/v1/agents", "GET", ANY_STAFF_KEY),
    ("api/v1/agents", "POST", ANY_STAFF_KEY),
    ("api/v1/agents/apply", "POST", ANY_STAFF_KEY),
    (AGENT, "GET", STAFF_KEYS),
    (AGENT, "PATCH", STAFF_KEYS),
    (AGENT, "DELETE", ADMIN_KEYS),
    (f"{AGENT}/markdown", "GET", STAFF_KEYS),
    (f"{AGENT}/fields", "GET", STAFF_KEYS),
    (f"{AGENT}/fields/<str:key>/restore", "POST", STAFF_KEYS),
    (f"{AGENT}/keys", "GET", STAFF_KEYS),
    (f"{AGENT}/keys", "POST", OWNER_KEYS),
    (f"{AGENT}/keys/<uuid:key_id>", "DELETE", ADMIN_KEYS),
    ("api/v1/recall", "POST", ANY_AGENT_KEY),
    ("api/v1/conversations/<ref:name>/end", "POST", AGENT_KEY),
    (f"{PERSON}/block", "PUT", ANY_AGENT_KEY),
    (f"{PERSON}/block", "DELETE", AGENT_KEY),
    ("api/v1/memories", "GET", ANY_AGENT_KEY | ANY_STAFF_KEY),
    ("api/v1/memories", "GET", ANY_AGENT_KEY, {"person": "ana"}),
    ("api/v1/memories", "POST", ANY_AGENT_KEY | ANY_STAFF_KEY),
    ("api/v1/memories/batch", "POST", ANY_AGENT_KEY | ANY_STAFF_KEY),
    ("api/v1/tiers", "GET", ANY_AGENT_KEY | ANY_STAFF_KEY),
    (MEMORY, "GET", AGENT_KEY | STAFF_KEYS),  # a policy
    (MEMORY, "PATCH", ADMIN_KEYS, {"text": "No refunds."}),
    (MEMORY, "DELETE", ADMIN_KEYS),
    (f"{MEMORY}/restore", "POST", ADMIN_KEYS),
    ("api/v1/commitments", "GET", ANY_AGENT_KEY, {"person": "ana"}),
    ("api/v1/commitments/<uuid:memory_id>/close", "POST", NO_ONE),  # a policy is no commitment
    (f"{MEMORY}/approve", "POST", ADMIN_KEYS),
    ("api/v1/decay", "GET", ANY_STAFF_KEY),
    ("api/v1/decay", "PATCH", ANY_ADMIN_KEY),
    ("api/v1/channels", "GET", ANY_STAFF_KEY),
    ("api/v1/channels/<slug:channel>", "PATCH", ANY_STAFF_KEY),
    ("api/v1/endpoints", "GET", ANY_STAFF_KEY),
    ("api/v1/endpoints/<uuid:endpoint_id>", "PATCH", STAFF_KEYS),
    ("api/v1/endpoints/<uuid:endpoint_id>", "DELETE", ADMIN_KEYS),
    *(
        (f"api/v1/{each}", "POST", ANY_AGENT_KEY)
        for each in ("knowledge/search", "citations/check")
    ),
    ("api/v1/perimeter/check", "POST", AGENT_KEY, {"conversation": "chat", "action": "web"}),
    ("api/v1/citations/<str:citation>", "GET", AGENT_KEY),
    ("api/v1/conversations/<ref:name>/attachments", "POST", ANY_AGENT_KEY),
    *(("api/v1/collections", method, ANY_STAFF_KEY) for method in ("GET", "POST")),
    *((COLLECTION, method, STAFF_KEYS) for method in ("GET", "PATCH", "DELETE")),
    *((f"{COLLECTION}/documents", method, STAFF_KEYS) for method in ("GET", "POST")),
    *((f"{COLLECTION}/{DOCUMENT}", method, STAFF_KEYS) for method in ("GET", "PATCH", "DELETE")),
    (f"{COLLECTION}/{DOCUMENT}/text", "GET", STAFF_KEYS),
    *(("api/v1/facts", method, ANY_STAFF_KEY) for method in ("GET", "POST")),
    *(("api/v1/facts/<uuid:fact_id>", method, STAFF_KEYS) for method in ("PATCH", "DELETE")),
    ("api/v1/facts/<uuid:fact_id>/approve", "POST", STAFF_KEYS),
    ("api/v1/perimeter", "GET", ANY_STAFF_KEY),
    ("api/v1/perimeter", "PATCH", ANY_ADMIN_KEY),
    *((f"{COLLECTION}/sources", method, STAFF_KEYS) for method in ("GET", "POST")),
    *((f"api/v1/{SOURCE}", method, STAFF_KEYS) for method in ("GET", "PATCH", "DELETE")),
    (f"api/v1/{SOURCE}", "PATCH", {"owner key"}, {"audience": "ring"}),  # who connected it
    (f"api/v1/{SOURCE}/sync", "POST", STAFF_KEYS),
    ("api/v1/sync-runs/<uuid:sync_id>", "GET", STAFF_KEYS),
    *((f"knowledge/<slug:slug>/sources{each}", "GET", STAFF) for each in ("", "/<slug:kind>")),
    ("graph", "GET", MEMBERS),  # each their own
    ("sources/callback", "GET", NO_ONE),  # with no sign-in begun
    *((f"{SOURCE}{each}", "GET", STAFF) for each in ("", "/settings", "/reconnect", "/accounts")),
    *((f"{SOURCE}/{each}", "POST", STAFF) for each in ("sync", "disconnect")),
    (f"{SOURCE}/accounts", "POST", OWNERS),
    (f"knowledge/<slug:slug>/{DOCUMENT}/readers", "GET", set(ROLES)),
    ("settings/labels", "POST", ANY_ADMIN),
    ("knowledge", "GET", MEMBERS),
    ("knowledge/new", "POST", MEMBERS),
    ("knowledge/keys/<uuid:key_id>", "POST", set(ROLES)),
    *((f"knowledge/<slug:slug>{each}", "GET", set(ROLES)) for each in ("", "/documents")),
    *((f"knowledge/<slug:slug>/{DOCUMENT}{each}", "GET", set(ROLES)) for each in ("", "/download")),
    *(
        (f"knowledge/<slug:slug>/{each}", "POST", STAFF)
        for each in ("settings", "delete", "documents", DOCUMENT, f"{DOCUMENT}/delete")
    ),
    ("passages/<str:citation>", "GET", set(ROLES)),
    ("passages/<str:citation>/fact", "POST", STAFF),
    ("facts", "GET", ANY_STAFF),
    *((f"facts/<uuid:fact_id>{each}", "POST", STAFF) for each in ("", "/approve", "/delete")),
    ("settings/perimeter", "GET", ANY_STAFF),
    ("settings/perimeter", "POST", ANY_ADMIN),
    ("agents/<slug:slug>/knowledge", "POST", STAFF),
    ("channels", "GET", ANY_STAFF),
    ("channels/<slug:name>", "POST", ANY_STAFF),
    ("channels/endpoints/<uuid:endpoint_id>", "POST", STAFF),
    ("channels/endpoints/<uuid:endpoint_id>/delete", "POST", ADMINS),
    ("shared", "GET", ANY_STAFF),
    ("shared/new", "POST", ANY_STAFF),
    ("shared/fading", "GET", ANY_STAFF),
    ("shared/fading", "POST", ANY_ADMIN),
    *(
        (f"shared/<uuid:memory_id>{each}", "POST", ADMINS)
        for each in ("", "/approve", "/forget", "/bring-back")
    ),
    *((f"shared/{each}", "GET", ANY_STAFF) for each in ("inbox", "consolidation", "rules")),
    *((f"shared/grid/<slug:tier>{each}", "GET", ANY_STAFF) for each in ("", "/export")),
    *((f"shared/map{each}", "GET", ANY_STAFF) for each in ("", "/data")),
    ("shared/forget", "POST", ANY_STAFF),
    *((f"shared/<uuid:memory_id>{each}", "GET", STAFF) for each in ("", "/reach")),
    ("shared/<uuid:memory_id>/reach", "POST", ADMINS),
    *(
        (f"shared/{e}", "POST", ANY_ADMIN)
        for e in ("consolidation", "consolidation/start", "rules/new")
    ),
    ("shared/consolidation/<uuid:run_id>", "GET", STAFF),
    ("shared/consolidation/<uuid:run_id>", "POST", ADMINS),
    ("shared/changes/<uuid:change_id>", "POST", ADMINS),
    *((f"shared/rules/<uuid:rule_id>{each}", "POST", ADMINS) for each in ("", "/delete")),
    ("people/<str:token>/tiers", "GET", GRANTED),
    (f"{MEMORY}/reach", "GET", ANY_AGENT_KEY | STAFF_KEYS),
    (f"{MEMORY}/revoke", "POST", ADMIN_KEYS),
    *((f"api/v1/{each}", "GET", ANY_STAFF_KEY) for each in ("rules", "consolidation", "models")),
    ("api/v1/rules", "POST", ANY_ADMIN_KEY, {"name": "A", "expression": "false"}),
    ("api/v1/rules/try", "POST", ANY_ADMIN_KEY),
    *(("api/v1/rules/<uuid:rule_id>", method, ADMIN_KEYS) for method in ("PATCH", "DELETE")),
    ("api/v1/consolidation", "PATCH", ANY_ADMIN_KEY),
    *((f"api/v1/consolidation/{each}", "GET", ANY_STAFF_KEY) for each in ("runs", "changes")),
    ("api/v1/consolidation/runs", "POST", ANY_ADMIN_KEY),
    ("api/v1/consolidation/runs/<uuid:run_id>", "GET", STAFF_KEYS),
    ("api/v1/consolidation/runs/<uuid:run_id>/undo", "POST", ADMIN_KEYS),
    ("api/v1/consolidation/changes/<uuid:change_id>", "PATCH", ADMIN_KEYS, {"status": "declined"}),
    ("blocks", "POST", ANY_STAFF),
    ("", "GET", MEMBERS),
    ("sign-in/<str:secret>", "GET", NO_ONE),  # with a made-up secret
    ("join/<str:secret>", "GET", NO_ONE),
    ("start/<str:secret>", "GET", NO_ONE),
    ("organizations/new", "POST", NO_ONE),  # open sign-up is off
    ("welcome", "GET", ANY_OWNER),
    ("welcome/hide", "POST", ANY_OWNER),
    *((f"welcome{each}", "POST", ANY_OWNER, {"agent": "assistant"}) for each in ("", "/field")),
    ("agents", "GET", ANY_STAFF),
    ("agents/new", "POST", ANY_STAFF),
    ("agents/apply", "POST", ANY_STAFF),
    ("agents/<slug:slug>", "GET", STAFF),
    ("agents/<slug:slug>", "POST", STAFF),
    ("agents/<slug:slug>/personalization", "GET", STAFF),
    ("agents/<slug:slug>/personalization", "POST", STAFF),
    ("agents/<slug:slug>/download", "GET", STAFF),
    ("agents/<slug:slug>/delete", "GET", ADMINS),
    ("agents/<slug:slug>/delete", "POST", ADMINS),
    ("settings/general", "GET", ANY_STAFF),
    ("settings/general", "POST", ANY_ADMIN),
    ("settings/sign-on", "POST", ANY_ADMIN),
    ("settings/members", "GET", ANY_ADMIN),
    ("settings/members", "POST", ANY_ADMIN),
    ("settings/members/<uuid:membership_id>/role", "POST", ADMINS, {"role": "admin"}),
    ("settings/members/<uuid:membership_id>/role", "POST", OWNERS, {"role": "owner"}),
    ("settings/members/<uuid:membership_id>/remove", "POST", ADMINS),
    ("settings/invitations/<uuid:invitation_id>/revoke", "POST", ADMINS),
    ("settings/teams", "GET", ANY_ADMIN),
    ("settings/teams/new", "POST", ANY_ADMIN),
    ("settings/teams/<uuid:team_id>", "POST", ADMINS),
    ("settings/teams/<uuid:team_id>/delete", "POST", ADMINS),
    ("settings/keys", "GET", ANY_STAFF),
    ("settings/keys/organization/<uuid:key_id>/revoke", "POST", ADMINS),
    ("settings/keys/agent/<uuid:key_id>/revoke", "POST", ADMINS),
    ("settings/audit", "GET", ANY_STAFF),
    ("settings/audit/export", "GET", ANY_ADMIN),
    ("settings/privacy", "GET", ANY_STAFF),
    ("settings/privacy", "POST", ANY_OWNER),
    ("settings/privacy/grants", "POST", ANY_OWNER),
    ("settings/privacy/grants/<uuid:grant_id>/revoke", "POST", OWNERS),
    ("settings/privacy/shared-contacts", "POST", ANY_OWNER),
    ("settings/privacy/record", "GET", ANY_ADMIN),
    ("settings/privacy/officers", "POST", ANY_OWNER),
    ("subject-requests", "POST", ANY_OWNER | OFFICER),
    ("subject-requests/receipts/<uuid:receipt_id>", "GET", OWNERS | OFFICER),
    *((f"subject-requests/<str:token>{each}", "GET", OFFICER) for each in ("", "/download")),
    *((f"subject-requests/<str:token>/{each}", "POST", OFFICER) for each in ("pause", "erase")),
    ("agents/<slug:slug>/memory/download", "GET", OWNERS),
    ("language", "POST", EVERYONE),
    ("policy/<slug:slug>", "GET", EVERYONE),
    ("policy/<slug:slug>/<int:number>", "GET", EVERYONE),
    ("people", "GET", ANY_STAFF),
    ("people", "POST", GRANTED),
    ("people/<str:token>", "GET", GRANTED),
    ("people/<str:token>/<slug:store>/add", "POST", GRANTED),
    ("people/<str:token>/forget", "POST", GRANTED),
    (f"people/<str:token>/{ITEM}/correct", "POST", GRANTED),
    # A member's own page. The entry named is a customer's, so nobody reaches it from here.
    ("memory", "GET", MEMBERS),
    ("memory/download", "GET", MEMBERS),
    *((f"memory/{control}", "POST", MEMBERS) for control in ("forget", "pause", "erase", "opt-in")),
    *(
        (f"memory/{ITEM}/{control}", "POST", NO_ONE)
        for control in ("correct", "choose", "close", "bring-back")
    ),
    (f"memory/{ITEM}/reopen", "POST", set(ROLES)),
    ("memory/consent/<uuid:agent_id>", "POST", set(ROLES)),
    # Holding the link is the permission.
    ("download/<str:token>", "GET", EVERYONE),
    ("agent-memory/<str:token>", "GET", EVERYONE),
    ("you/<str:token>", "GET", EVERYONE),
    ("you/<str:token>/download", "GET", EVERYONE),
    *((f"you/<str:token>/{control}", "POST", EVERYONE) for control in ("forget", "pause", "erase")),
    *(
        (f"you/<str:token>/{ITEM}/{each}", "POST", EVERYONE)
        for each in ("correct", "choose", "reopen")
    ),
    *((f"you/<str:token>/{ITEM}/{each}", "POST", NO_ONE) for each in ("close", "bring-back")),
    ("you/<str:token>/consent/<uuid:agent_id>", "POST", EVERYONE),
]
