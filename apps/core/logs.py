import logging
import traceback
from typing import Any


class TextFreeFormatter(logging.Formatter):
    """Logs where something failed and of what type, but not the path or the exception's message.

    A path can hold a person's ref or a token, and a message can quote the text being handled.
    """

    def __init__(self, verbose: bool = False) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")
        self.verbose = verbose

    def format(self, record: logging.LogRecord) -> str:
        if self.verbose:
            return super().format(record)
        record = logging.makeLogRecord({**record.__dict__, "exc_text": None})
        if (request := getattr(record, "request", None)) is not None:
            route = getattr(getattr(request, "resolver_match", None), "route", "(no route)")
            record.msg, record.args = f"{getattr(record, 'status_code', '')} /{route}", None
        elif record.name == "celery.app.trace" and record.exc_info:
            record.msg, record.args = "A task failed", None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        if self.verbose:
            return super().formatException(ei)
        kind, _, frames = ei
        return "".join([*traceback.format_tb(frames), f"{kind.__module__}.{kind.__qualname__}"])
