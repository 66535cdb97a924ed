"""Trains the heads from the examples. `bin/train` runs this."""

import argparse
import os
from pathlib import Path

from django.conf import settings

from apps.understanding.training import course
from apps.understanding.training.examples import BadExample

HEADS = ("sentences", "shortlist", "reader", "ranking", "privacy", "meaning", "time", "changes")

parser = argparse.ArgumentParser(prog="bin/train", description=__doc__)
parser.add_argument("cache", type=Path, help=argparse.SUPPRESS)
parser.add_argument("--only", nargs="+", choices=HEADS, default=HEADS, help="train just these")
parser.add_argument(
    "--touch-up", nargs="+", metavar="FOLDER/FILE", help="teach a present adapter these files"
)
arguments = parser.parse_args()
encoder = os.environ.get("KEEPWELL_MODEL_ENCODER")
settings.configure(KEEPWELL_CACHE=arguments.cache, KEEPWELL_MODELS={"encoder": encoder})
try:
    if arguments.touch_up:
        course.touch_up(arguments.touch_up)
    else:
        course.train([name for name in HEADS if name in arguments.only])
except BadExample as error:
    parser.exit(1, f"Error: {error}\n")
