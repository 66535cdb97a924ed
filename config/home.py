"""Where one installation keeps its data and secrets, and where downloads are cached."""

import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path


def _folder(variable: str, *, as_root: str, as_user: str) -> Path:
    # PostgreSQL does not run as root and cannot reach /root, so root's folders lie outside it.
    default = as_root if os.geteuid() == 0 else as_user
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def cache_folder() -> Path:
    return _folder("KEEPWELL_CACHE", as_root="/var/cache/keepwell", as_user="~/.cache/keepwell")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(
            _folder("KEEPWELL_HOME", as_root="/var/lib/keepwell", as_user="~/.local/share/keepwell")
        )

    def secret(self, name: str) -> str:
        """The secret of this name, generated on first use."""
        file = self.path / "secrets" / name
        if not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(48))
        return file.read_text().strip()

    def running_environment(self) -> dict[str, str]:
        """DATABASE_URL, REDIS_URL and KEEPWELL_URL as `keepwell up` last gave them to web."""
        file = self.path / "running.json"
        return json.loads(file.read_text()) if file.exists() else {}
