import os
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.core.files.storage import FileSystemStorage

STORAGE_ERRORS = (OSError, BotoCoreError, ClientError)


class DurableFolder(FileSystemStorage):
    """Flushes each file, so that no committed row can name one that a power cut took."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        name = super()._save(name, content)  # type: ignore[misc]
        for path in (Path(self.path(name)), Path(self.path(name)).parent):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name
