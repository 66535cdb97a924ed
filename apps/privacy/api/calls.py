from typing import Any

from apps.agents.api import RuntimeView
from apps.privacy.calls import Call, call_from


class CallView(RuntimeView):
    def call_for(self, body: dict[str, Any]) -> Call:
        return call_from(actor=self.actor, key=self.key, body=body)
