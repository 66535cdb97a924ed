"""Small parts that every page may use."""

from typing import Any

from django import template
from django.forms import BaseForm
from django.templatetags.static import static
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"></use></svg>'
    return format_html(markup, static("icons.svg"), name)


@register.filter
def counted(number: int, nouns: str) -> str:
    """`{{ 1200|counted:"person,people" }}` is "1,200 people"."""
    one, _, many = nouns.partition(",")
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


@register.inclusion_tag("core/error_summary.html")
def error_summary(*forms: BaseForm | list[BaseForm]) -> dict[str, Any]:
    problems = []
    for form in [f for each in forms for f in (each if isinstance(each, list) else [each])]:
        title = getattr(form, "title", "")
        for name, messages in form.errors.items():
            anchor = form[name].auto_id if name in form.fields else ""
            problems += [(anchor, f"{title}: {text}" if title else text) for text in messages]
    return {"problems": problems}
