"""Where the web process listens."""

import errno
import http.client
import socket
from contextlib import closing, suppress
from dataclasses import dataclass

from config.embedded.errors import LaunchError

_LOOPBACK_FOR_ANY = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @property
    def url(self) -> str:
        host = self._reachable_host
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def _reachable_host(self) -> str:
        return _LOOPBACK_FOR_ANY.get(self.host, self.host)

    def reserve(self) -> socket.socket:
        """Hold the port until web takes it, so that a clash shows before any slow step."""
        try:
            with suppress(OSError):
                return self._bind(reuse=False)
            return self._bind(reuse=True)  # The last run's closed connections may linger.
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise LaunchError(
                    f"Port {self.port} is already in use. "
                    "Stop what listens there, or choose another with --port."
                ) from error
            raise LaunchError(
                f"Cannot listen on {self.host}, port {self.port} ({error.strerror}). "
                "Choose another --host or --port."
            ) from error

    def _bind(self, *, reuse: bool) -> socket.socket:
        # It does not listen, so an early client is refused at once and not left waiting.
        with socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET) as holder:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
            holder.bind((self.host, self.port))
            return holder.dup()

    def is_healthy(self) -> bool:
        # http.client ignores proxy settings, which must not apply to this machine.
        connection = http.client.HTTPConnection(self._reachable_host, self.port, timeout=10)
        try:
            with closing(connection):
                connection.request("GET", "/healthz", headers={"Host": "localhost"})
                return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
