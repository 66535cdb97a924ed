from hypothesis import given
from hypothesis import strategies as st

from apps.memories.models import Memory, Tier
from apps.memories.precedence import overridden

lines = st.lists(
    st.builds(
        Memory,
        tier=st.sampled_from(Tier.values),
        kind=st.sampled_from(["fact", "preference", "episode", "instruction", "policy"]),
        topic=st.sampled_from(["", "a", "A", "b"]),
        by_staff=st.booleans(),
    ),
    max_size=12,
)


@given(lines)
def test_order_does_not_matter_and_every_topic_keeps_a_line(lines):
    hidden = overridden(lines, {})
    assert hidden == overridden(lines[::-1], {})
    kept = [line for line in lines if line.id not in hidden]
    assert {line.topic.lower() for line in kept} == {line.topic.lower() for line in lines}


@given(lines)
def test_only_a_wider_policy_hides_a_policy(lines):
    policies = [line for line in lines if line.kind == "policy"]
    assert overridden(lines, {}) & {line.id for line in policies} == overridden(policies, {})
