"""Lets a benchmark call the local models in its own process, with no database and no home."""

import os

from django.conf import settings

from apps.inference.store import DEFAULT_MODELS
from config.home import cache_folder


def use_models_without_server() -> None:
    models = {role: os.environ.get(f"KEEPWELL_MODEL_{role.upper()}") for role in DEFAULT_MODELS}
    settings.configure(KEEPWELL_CACHE=cache_folder(), KEEPWELL_MODELS=models)
