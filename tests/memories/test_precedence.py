from hypothesis import given
from hypothesis import strategies as st

from apps.memories.models import Memory, Tier
from apps.memories.precedence import overridden

memories = st.lists(
    st.builds(
        Memory,
        tier=st.sampled_from(Tier.values),
        kind=st.sampled_from(["fact", "preference", "episode", "instruction", "policy"]),
        topic=st.sampled_from(["", "a", "A", "b"]),
        by_staff=st.booleans(),
    ),
    max_size=12,
)


@given(memories)
def test_order_does_not_matter_and_every_topic_keeps_a_memory(memories):
    hidden = overridden(memories, {})
    assert hidden == overridden(memories[::-1], {})
    kept = [memory for memory in memories if memory.id not in hidden]
    assert {each.topic.lower() for each in kept} == {each.topic.lower() for each in memories}


@given(memories)
def test_only_a_wider_policy_hides_a_policy(memories):
    policies = [memory for memory in memories if memory.kind == "policy"]
    assert overridden(memories, {}) & {memory.id for memory in policies} == overridden(policies, {})


def test_a_policy_overrides_what_disagrees_even_before_either_is_embedded_again():
    policy = Memory(tier="organization", kind="policy", text="Refunds stop after 30 days.")
    rival = Memory(tier="agent", kind="fact", text="Refunds stop after 60 days.")
    others = [Memory(tier="agent", kind="fact", text=f"Shop {n} sells tents.") for n in range(70)]
    for memory in (everything := [*others, policy, rival]):
        memory.digest = memory.id.hex
    assert overridden(everything, {}) == {rival.id}
