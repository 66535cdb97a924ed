from django.apps import AppConfig
from django.db.models.signals import post_delete


class KnowledgeConfig(AppConfig):
    name = "apps.knowledge"

    def ready(self) -> None:
        from apps.knowledge import storage
        from apps.knowledge.models import Version

        # A signal, since a version also goes with its collection, or that one's owner.
        post_delete.connect(storage.drop_file_of, Version)
