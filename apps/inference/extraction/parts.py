"""What can be told about a clause before any field is considered."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from apps.inference.extraction.clauses import MAX_CLAUSE_CHARACTERS, Clause, Mood, opening_of
from apps.inference.extraction.dates import Clock, Day, find_dates
from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.numbers import Number, find_numbers
from apps.inference.extraction.others import FIRST_PERSON
from apps.inference.extraction.phrases import noun_phrases
from apps.inference.extraction.words import Span, Word, find_words, pattern

MAX_BARE_WORDS = 7
MAX_NUMBERS = 12

SUBJECT_OR_VERB = pattern(r"""
    \b(?:i|im|we|he|she|they|you|me|was|were|has|have|had|do|does|did|\w+ed(?= (?:the|an?|on)\b)
    |(?:is|are|'s(?= ))(?! (?:fine|good|great|best|ok|okay|perfect|ideal)\b))\b
""")
ANSWER_LEAD = pattern(r"""
    (?:no,? )?(?:i (?:think|guess|suppose|believe) |i'd say )?
    (?:(?:it|that)(?:'s|'ll|'d| is| will| would| should)(?: be)? |make (?:it|that) |let's (?:say
    |do) )?
""")
ANSWER_TAIL = pattern(r"""
    (?: (?:works|suits|would be|will be|will do|sounds|is fine|is good|is best)\b.*|,? i (?:think
    |guess))
""")
DESIRE = pattern(r"""
    \b(?:want|wanna|needs?|like|love|enjoy|prefer\w*|rather|wish|looking|look|search\w*|find|book
    |reserve|please|interested|should|must|has to|have to|make (?:it|that|sure)|i'll|we'll|ideally
    |(?:would|will) be|planning|plan to|in the mood|fan of|fancy|craving|let's|hoping|require
    |(?:get|give|show|play) (?:me|us)|schedule|always|usually|listen|watch|into|feel like
    |(?:go|leav|travell?|fly|head|com|arriv|stay|depart|return)ing)\b
""")
EPISODE = pattern(r"""
    \b(?:i|we)(?: just| also| recently| finally)? (?:(?!need)\w{2,}ed|got|went|lost|had|saw|spent
    |bought|sent|took|came|ran|ate|made|found|met|read|wrote|paid|forgot|broke|hurt|cut|hit|put
    |gave|won|did|didn't|heard)\b
    |\b(?:yesterday|last (?:night|week|weekend|month|year)|ago)\b
""")
CHOOSING = pattern(r"""
    \b(?:i|we|i'm|we're|i've|we've|want|need|like|love|prefer|find|get|try|some|for|about|on|in|with
    |at|by|to|from|fan of)(?: [\w-]+){0,2} $
""")
_THING = r"(?P<thing>(?:(?!and |i |that |who )[\w'-]+ ){0,3}?[\w'-]+?)"
_IS = (
    r"(?: (?:is|are|was|were|will be|would be|should be|has(?: always)? been)\b|'s(?= an? | the ))"
)
SUBJECT = pattern(rf"""
    (?:\w+ of )?(?:the|this|that|these|those|my|our) {_THING}
    (?:{_IS}| (?:isn't|aren't|has|have|had|keeps?|does|doesn't|won't|\w{{3,}}(?:s|ed))\b)
""")
NAMED_THEN_VALUE = pattern(rf"""
    (?:\b(?:my|our) |^(?:the )?){_THING}(?:{_IS}|:| =)(?: (?:called|named|now|still|actually))*
""")
VALUE_THEN_NAMED = pattern(
    rf"(?:{_IS}| as| for) (?:my|our) {_THING}(?=$|[,.!]| (?:and|of|these|now|at|in|for)\b)"
)


@dataclass(frozen=True)
class Naming:
    """A clause that says what its value is: "my bank is ING", "ING is my bank"."""

    thing: Phrase
    value_start: int
    comes_first: bool = True


class Part:
    """A clause that may hold a value."""

    def __init__(self, text: str, clause: Clause, clock: Clock, *, is_reply: bool) -> None:
        self._text = text
        self._clock = clock
        self._is_reply = is_reply
        self.clause = clause
        self.opening = opening_of(text, clause)  # after any "well," or "and"
        self.body = text[self.opening : clause.end]
        self.phrase = Phrase(clause.of(text))

    @cached_property
    def words(self) -> list[Word]:
        return find_words(self._text, self.clause)

    @cached_property
    def noun_phrases(self) -> list[Span]:
        return noun_phrases(self._text, Span(self.opening, self.clause.end))

    @cached_property
    def objects(self) -> dict[Span, Phrase]:
        """The noun phrases that stand where something chosen, used or owned would."""
        return {
            span: Phrase(span.of(self._text))
            for span in self.noun_phrases
            if CHOOSING.search(self._text, max(self.opening, span.start - 40), span.start)
            or (self.is_bare and self._is_reply and span.start == self.answer_start)
        }

    @cached_property
    def numbers(self) -> list[Number]:
        numbers = islice(find_numbers(self._text, self.clause), MAX_NUMBERS)
        return [number for number in numbers if not any(map(number.overlaps, self.days))]

    @cached_property
    def days(self) -> list[Day]:
        return find_dates(self._text, self.clause, self._clock)

    @cached_property
    def answer_start(self) -> int:
        lead = ANSWER_LEAD.match(self.body)
        return self.opening + (lead.end() if lead else 0)

    @cached_property
    def is_bare(self) -> bool:
        """A few words with no verb, which mean something only as an answer."""
        answer = ANSWER_TAIL.sub("", self._text[self.answer_start : self.clause.end])
        longest = max(len(find_words(item)) for item in answer.split(", "))
        return longest <= MAX_BARE_WORDS and not SUBJECT_OR_VERB.search(answer)

    @cached_property
    def _said_so_far(self) -> str:
        start = max(self.clause.sentence.start, self.opening - MAX_CLAUSE_CHARACTERS)
        return self._text[start : self.clause.end]

    @cached_property
    def is_wish(self) -> bool:
        is_request = self.clause.mood is Mood.REQUEST
        is_fragment = self.is_bare and (self._is_reply or self.answer_start == self.opening)
        return is_request or is_fragment or bool(DESIRE.search(self._said_so_far))

    @cached_property
    def is_personal(self) -> bool:
        return bool(FIRST_PERSON.search(self._said_so_far))

    @cached_property
    def is_episode(self) -> bool:
        """It tells of something that happened once."""
        return bool(EPISODE.search(self.body))

    @cached_property
    def thing(self) -> Phrase | None:
        """Its subject, when that is a thing and not the speaker."""
        match = SUBJECT.match(self.body)
        return _thing(match) if match else None

    @cached_property
    def namings(self) -> list[Naming]:
        namings = [
            Naming(_thing(match), self.opening + match.end())
            for match in NAMED_THEN_VALUE.finditer(self.body)
        ]
        for match in VALUE_THEN_NAMED.finditer(self.body):
            end = self.opening + match.start()
            if before := [span for span in self.noun_phrases if span.end == end]:
                namings.append(Naming(_thing(match), before[0].start, False))
        return namings


def _thing(match: re.Match[str]) -> Phrase:
    return Phrase(re.sub(r"(?i)all-time |absolute |number one ", "", match["thing"]))
