"""Finds what a line may not hold: special-category data, and other people's private details."""

from apps.privacy.screens.findings import Category, Finding
from apps.privacy.screens.line_classes import LineClass, line_class
from apps.privacy.screens.others import other_people
from apps.privacy.screens.special import special_category
from apps.privacy.screens.topics import special_topic

__all__ = [
    "Category",
    "Finding",
    "LineClass",
    "line_class",
    "other_people",
    "special_category",
    "special_topic",
]
