"""Finds what a memory may not hold: special-category data, and other people's private details."""

from apps.privacy.screens.classes import PrivateClass, class_of
from apps.privacy.screens.findings import Category, Finding
from apps.privacy.screens.others import other_people
from apps.privacy.screens.special import answers_special, special_category
from apps.privacy.screens.topics import special_topic

__all__ = [
    "Category",
    "Finding",
    "PrivateClass",
    "answers_special",
    "class_of",
    "other_people",
    "special_category",
    "special_topic",
]
