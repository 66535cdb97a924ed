import time
from typing import Any

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rest_framework.exceptions import Throttled
from rest_framework.throttling import BaseThrottle

_shared = Redis.from_url(
    settings.REDIS_URL.replace("redis+socket://", "unix://", 1),
    socket_timeout=0.25,
    socket_connect_timeout=0.25,
    retry=Retry(NoBackoff(), 1),
)
_local = LocMemCache("throttle", {})


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Any, view: Any) -> bool:
        if request.auth is None:
            return True
        minute, second = divmod(int(time.time()), 60)
        limit = settings.KEEPWELL_MAX_REQUESTS_PER_MINUTE
        if _count(f"requests:{request.auth.id}:{minute}") > limit:
            raise Throttled(
                60 - second, f"This key is over its limit of {limit:,} requests a minute."
            )
        return True


def _count(window: str) -> int:
    try:
        with _shared.pipeline(transaction=False) as commands:
            commands.incr(window)
            commands.expire(window, 60)
            return commands.execute()[0]
    except RedisError:
        # With the queue down the API keeps serving, and each process counts for itself.
        _local.add(window, 0, 60)
        return _local.incr(window)
