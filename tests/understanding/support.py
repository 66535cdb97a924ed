from datetime import UTC, datetime

from apps.inference.proposals import FieldSpec, Utterance
from apps.understanding.notes import notes_in
from apps.understanding.reading import read
from apps.understanding.values import values_in

FRIDAY = datetime(2019, 3, 1, 12, tzinfo=UTC)

CITY = FieldSpec("city", "Home city", "To suggest places near you.", "text")
NAME = FieldSpec("name", "Preferred name", "To greet you.", "text")
DIET = FieldSpec("diet", "Diet", "To suggest meals.", "choice", ("vegan", "vegetarian", "halal"))
BIRTHDAY = FieldSpec("birthday", "Birthday", "To send you a greeting.", "date")
CHILDREN = FieldSpec("children", "Number of children", "To suggest family offers.", "number")
SHOE_SIZE = FieldSpec("shoe_size", "Shoe size", "To show shoes that fit.", "number")
LANGUAGES = FieldSpec("languages", "Languages", "To reply in one that you know.", "list")
ALLERGIES = FieldSpec("allergies", "Allergies", "To keep meals safe.", "list")
NEWSLETTER = FieldSpec("newsletter", "Newsletter", "Whether you want our newsletter.", "yes_no")
EVERYDAY = [CITY, NAME, DIET, BIRTHDAY, CHILDREN, SHOE_SIZE, LANGUAGES, ALLERGIES, NEWSLETTER]


def propose(text, fields=EVERYDAY, *, question="", said_at=FRIDAY):
    found = values_in(read(Utterance(text, said_at, question)), fields).found
    return [value.proposal for value in found]


def noted(text, *, question="", said_at=FRIDAY):
    return list(notes_in(read(Utterance(text, said_at, question))).values())


def captured(text, fields=EVERYDAY, **context):
    return [(proposal.key, proposal.value) for proposal in propose(text, fields, **context)]
