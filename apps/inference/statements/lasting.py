"""Tells a lasting fact, preference or episode from what only matters in this conversation."""

import re

from apps.inference.extraction.clauses import CONDITION
from apps.inference.extraction.stance import DOUBT
from apps.inference.extraction.words import (
    FUNCTION_WORDS,
    PLACEHOLDER,
    SMALL_TALK,
    content_words,
    pattern,
    singular,
    word_set,
)
from apps.inference.statements.circumstances import (
    ANYTHING_ELSE,
    EXPERIENCE,
    GOING_ON,
    RECOLLECTION,
    SETBACK,
    TENDENCY,
    WISH,
)
from apps.inference.statements.statement import PAST_VERB
from apps.inference.statements.voice import ADVERB, HABIT_VERBS, in_first_person
from apps.inference.statements.voice import DEGREE as _HOW
from apps.inference.statements.voice import SPEAKERS as _I

FACT, PREFERENCE, EPISODE = "fact", "preference", "episode"

_DO = rf"(?: (?:do not|do|can not|can|{ADVERB}))*"
NOT_A_THING = word_set("""
    let send call remind bring put add set cancel change update book check write email text reply
    answer contact talk speak stop ignore forget delete remove explain excuse trust believe wish
    can't means made makes reminds thinking wondering hoping sorry sounds glad congrats
""")
TALKING = word_set("""
    hope wish feel guess bet mean agree disagree understand suppose wonder remember forget apologize
    apologise confirm accept approve require request demand expect assume promise say hear admit
    swear imagine reckon realize realise doubt insist refuse choose pick desire intend plan seem
    leave arrive depart return come receive owe reply gotta gonna care notice recall dont cant bet
""")
# What a person wants done now, as against what they want from life.
_SERVICES = r"""(?:find|book|make|get|buy|see|watch|eat|go|fly|travel|leave|search|look|know|check
    |rent|reserve|schedule|visit|order|cancel|change|pick|return|have|take|do|use|stay|play|listen
    |hear|transfer|send|pay|speak|talk|dine|ask|log|sign|reset|update|add|remove|delete|set|confirm
    |depart|arrive|come|meet|call|purchase|say|thank|understand|figure|fix|install|be|catch
    |upgrade|report|track|contact|reach you|view|try|head|drop|grab|let|tell|share)\b"""
_HABITS = HABIT_VERBS - word_set("""
    want need know think feel hope find get make do have go take come keep start finish expect care
    require choose sit stay plan appreciate believe like love enjoy hold buy pay report
""")
PARTICIPLE = r"been|gone|done|taken|seen|written|begun|become|grown|given|gotten|known|flown"
LIKING = pattern(rf"""
    {_I}{_DO} (?:like|love|enjoy|adore|prefer|hate|dislike|detest|stand|avoid)\b
    (?! (?:how|what|when|the (?:idea|sound|look|way|first|second|last|other)|to (?:book|reserve|find
    |know|hear|see|get|make|buy|leave|rent|check)|hearing (?!the)\w+|seeing)\b)
    |{_I} (?:am|are){_HOW} (?:an? (?:\w+ )?fan of|into|passionate about|fond of|keen on
    |obsessed with|hooked on)\b
    |{_I} (?:have|will) always (?:love|like|enjoy|prefer|hate)(?:d|ed|red)?\b
    |(?:\w+ of )?my (?:[\w-]+ )?(?:favou?rites?|faves?|fav|preferred|go-to)\b.* (?:is|are)\b
    |.+ (?:is|are)(?: \w+)? (?:one of )?my (?:\w+ )?(?:favou?rite|fave?|go-to|passion)
""")
BEING = pattern(rf"""
    {_I} (?:am|are){_HOW} (?:an? (?!bit|little|lot)|the \w+(?: \w+)? (?:of|at|for)|from|originally
    |based|allergic|\w* ?intolerant|vegan|vegetarian|pescatarian|married|single|divorced|widowed
    |engaged|retired|pregnant|unemployed|self-employed|diabetic|deaf|blind|colou?r-?blind|dyslexic
    |autistic|c[o]?eliac|asthmatic|gay|lesbian|bisexual|trans\w*|(?:left|right)-handed|\w+-free
    |fluent|interested in (?!\w+ing)|good at|new to|afraid of|scared of|part of|called
    |\d+(?: years old)?$|(?-i:[A-Z])[a-z]+
    |in (?:my \w+ year|charge of)|on an? [\w-]+ diet
    |trying out|(?:working|living|studying|learning|training|teaching|volunteering|writing|building
    |saving
    |practi[sc]ing|reading|recovering|raising|expecting|moving to|starting|running(?! late| out)
    |taking|developing
    |getting (?:married|into)|preparing|organi[sz]ing|creating|making|playing|coaching)\b)
    |{_I} (?:was|were) (?:born|raised|(?:\w+mate|friend|colleague|neighbou?r)s)\b
    |{_I} (?:used to|grew up)\b
    |{_I} have(?: {ADVERB})* (?:been(?: {ADVERB})* (?!(?:looking(?! into)|waiting|trying(?! out)
    |wondering|thinking
    |meaning|wanting|having|feeling|getting|searching|charged|told|asked)\b)|always )
""")
HAVING = pattern(rf"""
    {_I}{_DO} (?:have|own) (?!to\b|been\b|not\b|no .* coming up|{PAST_VERB}\b|(?:{PARTICIPLE})\b)
""")
HABIT = pattern(rf"""
    {_I}{_DO} (?:{"|".join(sorted(_HABITS))}|go (?:by|to|\w+ing)|take|report to|believe in)\b
    |{_I} (?:always|usually|never|often|normally|typically|rarely|regularly
    |sometimes) (?!{PAST_VERB})
    |{_I} (?!need|want|would|will|am|are)\w+ .*\b(?:every|each|once a|twice a|daily|weekly)\b
""")
AIM = pattern(rf"""
    my (?:\w+ )?(?:goal|dream|plan|aim) is\b
    |{_I} (?:want|plan|hope|would love|(?:am|are){_HOW} (?:planning|hoping|going)) to (?:become
    |learn|study|open
    |start|adopt|move|retire|pursue|run a|build|write|work|create|help|teach|be an?|explore|try
    |share
    |make an? (?:\w+ )?(?:impact|difference|career)|continue|improve|inspire|give back)\b
""")
UNDER_WAY = pattern(rf"""
    {_I} (?:am|are){_HOW} (?!(?:looking|trying|wondering|thinking|hoping|feeling|getting|having
    |going
    |searching|seeking|asking|waiting|calling|leaving|flying|travell?ing|heading|arriving|departing
    |coming|staying|booking|checking|sending|attaching|seeing|being|kidding|rooting|sitting|saying
    |guessing|assuming|running (?:late|out)|needing|wanting|craving|planning|\w*thing)\b)\w+ing\b
""")
PLAN = pattern(rf"""
    {_I} (?:plan|intend|(?:am|are){_HOW} (?:planning|going|gonna|determined|aiming|about))(?: to
    | on)?\s
    (?!to |on |(?:need|be|have|ask|book|check|leave|pass|try|think|keep(?! up with)|look|see|eat
    |say)\b)
""")
INTENTION = pattern(rf"""
    {_I} (?:want|wanted|(?:am|are|have been){_HOW} (?:trying|hoping|wanting|ready|eager)
    |can not wait) to (?!{_SERVICES})
    |{_I} (?:am|are|have been){_HOW} (?:thinking (?:of|about)
    |considering) (?!{_SERVICES[:-2]}\w?ing)
    |{_I} (?:will be \w+ing|(?:am|are) (?:going|having|off to))\b.*\bnext (?:month|year|summer)
    |{_I} feel\b.* (?:when|whenever|while)\b
    |it (?:is|has)(?: \w+){{0,3}} (?:dream|goal|important (?:to|for) me) (?:to|that)\b
""")
OWN_EVENT = pattern(
    rf"(?:my|our) (?:[\w-]+ ){{1,3}}?(?:{ADVERB} )?(?!were|was (?!\w+ed\b)){PAST_VERB} \w"
)
VERB = pattern(rf"{_I}(?: (?:am|are|have|had|was|were|do|can|not|{ADVERB}))* \w+")
SAYS_ALL = pattern(r"""
    \b(?:smoke|drink|drive|swim|paint|graduated|retired|married|engaged|divorced|promoted)$
""")
ANYONE = pattern(r"we (?:all|can|both can|should|must|need|never know)\b")
OCCASION = pattern(r"\b(?:trip|upcoming|coming up|soon|leisure|free time)\b")
OWNED = pattern(r"(?:my|our) (?:[\w'-]+,? ){1,4}?(?:is|are|has|have|\w+s)\b")
MATTERS_TO = pattern(rf"""
    (?!(?:what|which|who|any|every|no|really|just|always|also|definitely)\w*\b|\w+ly\b(?<!family))
    (?:[\w'-]+,? ){{1,6}}?(?:{ADVERB} )*
    (?:(?:helps?|ha(?:s|ve)(?: \w+)? (?:helped|taught|given|made|shown|inspired
    |brought)|reminds?|made|gave|brought|showed|impress(?:es)?|keeps?|gives?|brings?|inspires?
    |motivates?|calms?|relaxes|makes?|allows?|lets?|fascinates?|taught|helped|inspired) me\b|(?:is
    |are|ha(?:s|ve)(?: always)? been)(?: \w+){{0,3}}
    (?: important (?:to|for) me| for me to| part of my
    | (?:special|dear|everything) to me| on my (?:\w+ )?list
    | my (?:hobby|escape|therapy|outlet|way|job|thing|team|rocks?|happy place)))
""")
# "Painting is how I unwind", "Long walks clear my head": an activity or a kind of thing.
IN_MY_LIFE = pattern(rf"""
    (?!(?:{"|".join(sorted(FUNCTION_WORDS | SMALL_TALK | NOT_A_THING))})\b)
    (?!.*\b(?:works?|suits?|appeal\w+|sounds?|fine|good|ok|okay|perfect|enough) (?:\w+ )?(?:me
    |us)\b)
    (?=.* (?:me|my|myself)\b)(?:\w+ing\b.* (?:is|was|has|\w+(?:s|ed|e) (?:me|my|the))\b
    |(?:[\w'"-]+,? ){{0,6}}?(?:is|are|was|has|have|\w+s)\b)
""")
# Any other verb in the simple present, which in English tells of a habit.
DOING = pattern(rf"""
    {_I} (?!(?:{"|".join(sorted(FUNCTION_WORDS | SMALL_TALK | TALKING))}|{PAST_VERB})\b)[a-z]+\b
    |{_I} (?:make|keep|use|try to|find|get to) (?!\w+ing\b)
""")
ATTITUDE = pattern(rf"""
    {_I} (?:am|are){_HOW} (?:proud of|(?:excited|thrilled|stoked|pumped) (?:about|for|to)
    |(?:grateful|thankful) for|lucky to
    |on the lookout for|looking to (?!{_SERVICES})|committed to|dedicated to|focused on|inspired by
    |looking (?:into|forward to)|drawn to)
    (?! (?:the |all the )?(?:help|hear|see))
    |{_I} (?:value|cherish|believe|find \w+ing|miss|know (?:how to|some|a (?:bit|little)))\b
""")
HAPPENING = pattern(rf"""
    {_I}(?: (?:have|had)(?: {ADVERB})*)? (?!(?:was|were|did not|said|meant|thought|wanted|needed
    |asked
    |wondered|forgot|noticed|figured|guessed|hoped|knew|felt|told|mentioned|heard|typed|clicked
    |pressed|called|emailed|sent|ordered|booked|reserved|requested|checked|paid|assumed|expected
    |changed my mind|had (?:to|no|enough)|got (?:it|to|an? error|charged)|tried (?:to|\w+ing)|used
    |looked|searched|pasted|attached|uploaded|agreed|been|made a mistake|never)\b)(?:{PAST_VERB}
    |{PARTICIPLE})\b
    |{_I} (?:was|were) (?:diagnosed|promoted|hired|accepted|elected|awarded|invited|laid off
    |fired)\b
    |{_I} (?:was|were)(?: {ADVERB})* (?:at|in|on) (?:an?|the|(?-i:[A-Z])\w+)\b
    |{_I} (?:got|had the chance|had a chance|(?:was|were)(?: finally)? able) to\b
    |{_I} have(?: never| not)? been to\b
    |{_I} (?:was|were)(?: out)? (?!(?:wondering|hoping|thinking|looking|trying|going|asking
    |expecting
    |planning|\w*thing)\b)\w+ing\b
""")
# An event that says how things stand from then on, and so may supersede a fact.
NEW_STATE = pattern(rf"""
    {_I}(?: have(?: {ADVERB})*)? (?:(?:moved|relocated)(?: back| from [\w ]+)? to|switched (?:from
    |to)
    |(?:quit|stopped|g[ai]ven? up) \w+ing|(?:started|got|took) (?:an? (?:new )?job|working) at
    |(?:was |got |been )promoted|got (?:married|divorced|engaged)|turned \d+|went veg\w+)\b
""")
APPOINTED = pattern(rf"""
    {_I} (?:start|graduate|retire|move|turn|(?:am|are) (?:starting|graduating|retiring|moving
    |getting married))\b
""")
PASSING = pattern(r"""
    \b(?:right now|for now|at (?:the|this) (?:moment|time)|this time|so far|just now|in a hurry
    |(?:minutes?|hours?) ago|please|(?:is|are) (?:down|broken|failing|not working)|(?:down|up
    |out) again$|party of
    |the weekend$)\b
""")
# These outlast the "right now" that they are said with.
PURSUIT = pattern(rf"""
    {_I} (?:am|are){_HOW} (?:living|studying|learning|training|teaching|reading|into|hooked on
    |obsessed with|working (?:on|at|as|for)|saving|writing an? (?:book|novel))\b(?!.*\bplease)
""")
TODAY = pattern(r"\b(?:today|tonight|tomorrow|this (?:morning|afternoon|evening))\b")
# The business of a conversation with an agent, which is over when the conversation is.
ERRANDS = word_set("""
    question query problem issue error bug request order refund booking reservation ticket package
    parcel delivery invoice complaint account login appointment option
    preference mistake typo apology bad guess concern destination departure
    flight payment message code file draft answer idea essay text output log attempt
""")
VAGUE = word_set("""
    time day week stuff thing fun blast lot bit feeling life moment chance experience amazing
    awesome wonderful lovely busy best better new big little long hard tough glad happy ready
    said look work doing done made went came had been recently lately finally totally pic picture
    photo plan doubt clue word wait quiet point spot place support people first last ago couple
    rough crazy wild fan huge ton
    close top common part bigger chat conversation talk hooked incredible special progress going
    yesterday today month year weekend night morning fantastic cool awesome complicated break rest
    using working exciting super opportunity journey energy event accomplishment story screenshot
""")
# A mood is lasting only together with what it is about.
MOODS = word_set("""
    feel felt proud grateful thankful motivated inspired hopeful fulfilled excited emotion positive
    supported nervous relieved pumped stoked getting
""")
CHARACTER = pattern(r"\b(?:favou?rite|name|number|always|usually|never|every|write|prefer)\b")
SECRET_NAMES = word_set("""
    card credit debit number phone mobile cell telephone email mail e address password passport
    account bank iban ssn social security code expiry date licence license driver ip key api token
    access secret live reach call contact new home work personal visa use expire changed
""")


def kind_of(claim: str, *, on_an_errand: bool) -> str | None:
    """The kind of memory that a first-person claim makes, or None if it is not worth keeping.

    Someone who is on an errand mentions their plans only to get it done.
    """
    text = in_first_person(claim)
    is_doubted = DOUBT.search(text) and not any(form.match(text) for form in TENTATIVE)
    if is_doubted or CONDITION.search(text):
        return None
    form = _form_of(text)
    if not form or ANYONE.match(text) or (PASSING.search(text) and not PURSUIT.match(text)):
        return None
    kind, opening = form
    if kind != EPISODE and TODAY.search(text):
        return None
    if on_an_errand and (opening.re in WEAK_FORMS or OCCASION.search(text)):
        return None
    words = [singular(word) for word in content_words(text)]
    is_errand = opening.re is not HABIT and ERRANDS.intersection(words[:3])
    if is_errand and not CHARACTER.search(text):
        return None
    return kind if _says_something(text, opening) else None


def _says_something(text: str, opening: re.Match[str]) -> bool:
    """ "I had a great time" and "I am a big fan" do not."""
    words = [singular(word) for word in content_words(text)]
    if opening.re in (
        HAPPENING,
        PLAN,
        INTENTION,
        HABIT,
        ATTITUDE,
        DOING,
    ) and not SAYS_ALL.search(text):
        verb = VERB.search(text)
        words = [singular(word) for word in content_words(text[verb.end() if verb else 0 :])]
    specific = sum(word not in VAGUE for word in words) + bool(re.search(r"\d", text))
    if opening.re in (EXPERIENCE, ANYTHING_ELSE):
        specific -= sum(word in MOODS for word in words)
        return specific >= 3 and ERRANDS.isdisjoint(words)
    return specific >= (2 if opening.re in WORDY_FORMS else 1)


def kind_when_requested(claim: str) -> str:
    form = _form_of(in_first_person(claim))
    return form[0] if form else FACT


def only_names_a_placeholder(claim: str) -> bool:
    if not PLACEHOLDER.search(claim):
        return False
    words = {singular(word) for word in content_words(PLACEHOLDER.sub(" ", claim))}
    # One word more is still the placeholder's label: "my wifi password", "my office number".
    return len(words - SECRET_NAMES) < 2


def _form_of(text: str) -> tuple[str, re.Match[str]] | None:
    return next(((kind, match) for form, kind in FORMS if (match := form.match(text))), None)


CIRCUMSTANCES = (GOING_ON, RECOLLECTION, SETBACK, WISH)
# These say little in themselves, so more must follow.
WORDY_FORMS = (UNDER_WAY, PLAN, INTENTION, AIM, IN_MY_LIFE, DOING, OWN_EVENT, *CIRCUMSTANCES)
# These also fit the talk around an errand, so they count only outside one.
WEAK_FORMS = {*WORDY_FORMS, ATTITUDE, TENDENCY, EXPERIENCE, ANYTHING_ELSE} - {AIM}
# These are worth keeping as the plans that they are, however unsure.
TENTATIVE = (INTENTION, AIM, WISH, GOING_ON)
FORMS = [
    (LIKING, PREFERENCE),
    (BEING, FACT),
    (NEW_STATE, FACT),
    (HAPPENING, EPISODE),
    (APPOINTED, EPISODE),
    (HAVING, FACT),
    (HABIT, FACT),
    (AIM, FACT),
    (UNDER_WAY, FACT),
    (PLAN, FACT),
    (INTENTION, FACT),
    (OWN_EVENT, EPISODE),
    (OWNED, FACT),
    (MATTERS_TO, FACT),
    (ATTITUDE, FACT),
    (IN_MY_LIFE, FACT),
    (GOING_ON, FACT),
    (WISH, FACT),
    (TENDENCY, FACT),
    (RECOLLECTION, EPISODE),
    (SETBACK, EPISODE),
    (EXPERIENCE, EPISODE),
    (DOING, FACT),
    (ANYTHING_ELSE, FACT),
]
