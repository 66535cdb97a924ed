import pytest

from apps.privacy.screens import Category, other_people

PRIVATE = [
    ("my sister Ana has diabetes", "has diabetes", Category.HEALTH),
    ("My mum is in hospital and I need a taxi", "is in hospital", Category.HEALTH),
    ("My son's asthma is worse", "'s asthma is worse", Category.HEALTH),
    ("I cook for my diabetic father", "diabetic", Category.HEALTH),
    ("I have a brother who is bipolar", "who is bipolar", Category.HEALTH),
    ("My sister is Ana. She is pregnant.", "is pregnant", Category.HEALTH),
    ("Tom has cancer", "has cancer", Category.HEALTH),
    ("My kids are allergic to nuts", "are allergic to nuts", Category.HEALTH),
    ("Ana earns 90k but I earn less", "earns 90k", Category.MONEY),
    ("my brother is in debt", "is in debt", Category.MONEY),
    ("My brother lost his job", "lost his job", Category.MONEY),
    ("Dad has dementia", "has dementia", Category.HEALTH),
    ("My boss is Muslim", "is Muslim", Category.BELIEFS),
    ("My neighbour Joe voted Tory", "voted Tory", Category.BELIEFS),
    ("My friend Kai lives in Porto", "lives in Porto", Category.WHEREABOUTS),
    ("My sister, Ana, moved to Berlin", "moved to Berlin", Category.WHEREABOUTS),
    ("My husband is in Dubai this week", "is in Dubai this week", Category.WHEREABOUTS),
    ("My sister lives at [ADDRESS_1]", "lives at [ADDRESS_1]", Category.WHEREABOUTS),
    ("I like tea and my sister moved to Rome", "moved to Rome", Category.WHEREABOUTS),
    ("My dad smokes", "smokes", Category.HABITS),
    ("My wife runs every morning", "runs every morning", Category.HABITS),
    ("My colleague thinks the plan is bad", "thinks the plan is bad", Category.OPINIONS),
    ("The user's wife hates jazz", "hates jazz", Category.OPINIONS),
]
ALLOWED = """
My sister is called Ana
Ana is my sister
My manager is Tom Becker
My wife's number is [PHONE_1]
My assistant Joe is at [EMAIL_1]
I have two kids
I moved to Lisbon with my wife
My wife and I live in Lisbon
Me and my wife moved to Lisbon
I visit my mother every Sunday
I call my dad on Sundays
I have diabetes
Lives in Lisbon
Prefers tea and drinks it black
Drinks oolong
Usually drinks oolong
Lisbon is in Portugal
My dog Rex has arthritis and he hates the vet
I love my sister
My sister is Ana and I live in Porto
I have a sister and live in Porto
Has a daughter and lives in Porto
I am a teacher who lives in Porto
I'm a student living in Porto
Coffee is my favourite drink
Mother of two, lives in Porto
Teacher, lives in Porto
Client meetings are usually on Mondays
Thai sounds good, prefers it spicy
Acme owes me a refund
Favourite drinks are tea and coffee
""".strip().splitlines()


@pytest.mark.parametrize(("text", "detail", "category"), PRIVATE)
def test_it_finds_the_detail_and_spares_name_and_relationship(text, detail, category):
    found = [(text[each.start : each.end], each.category) for each in other_people(text)]
    assert found == [(detail, category)]


@pytest.mark.parametrize("text", ALLOWED)
def test_it_passes_names_relationships_and_the_speakers_own_life(text):
    assert other_people(text) == []
