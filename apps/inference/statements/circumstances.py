"""Ways of telling how one's life is going. They count only outside an errand."""

from apps.inference.extraction.words import pattern
from apps.inference.statements.voice import ADVERB, DEGREE, SPEAKERS

_AM = rf"{SPEAKERS} (?:am|are){DEGREE}"
_HAVE_BEEN = rf"{SPEAKERS} have(?: {ADVERB})* been{DEGREE}"
ENJOYABLE = "rewarding|fulfilling|satisfying|relaxing|calming|good|fun|awesome|amazing|great"

# A search or a mood that has gone on for a while is more than today's business.
GOING_ON = pattern(rf"""
    (?:{_HAVE_BEEN}|{SPEAKERS} (?:am|are) still) (?:(?:looking|searching) for|getting (?:into|back)
    |feeling(?= .*\b(?:lately|recently|since|for|about)\b)|thinking (?:of|about)|dreaming of)\b
    |{_HAVE_BEEN} (?:wanting|meaning|hoping) to\b
    |{SPEAKERS} have not (?:been (?:able to|\w+ing)|had (?:\w+ ){{0,2}}(?:time|chance)|gotten an?)\b
    (?! (?:log|sign|access|open|connect|reach))(?<!receiving)(?<!getting)
    |(?:work|school|college|uni) (?:has been|is){DEGREE} \w+(?:ful|ing|ic|y|gh)\b
    |{_AM}(?: a (?:bit|little))? (?:(?:nervous|worried|anxious|stressed|busy|swamped|happy|pleased)
    \s(?:about|with) (?:my|our|work|the kids)\b|looking after|trying to (?:be|stay|find (?:a way
    |time
    |a balance)|\w+ (?:more|less|fit|better|healthy)|make time|get (?:into|back into))\b)
""")
WISH = pattern(rf"""
    {_AM} (?:(?:thinking (?:of|about)|considering) (?:getting|taking|making|doing|going)
    |(?:ready|eager|determined) to (?:make|take|get|try)|going (?!\w*thing)\w+ing|going on an?
    |(?:getting|having) (?:an?|another)(?= .*\b(?:next|soon)\b))\b
    |{SPEAKERS} (?:would(?: {ADVERB})* love|hope|(?:am|are){DEGREE} hoping|can not wait) to (?:visit
    |travel|go|own|take|(?:get|find|have) (?:an?|another|my own))\b
    |{SPEAKERS} (?:want|hope|would love) to .* (?:some ?day|one day|in the future|eventually)$
    |{SPEAKERS} (?:want|wanted) to (?:give|make sure|keep|do more|spend)\b
    |{SPEAKERS} will(?: {ADVERB})* (?:take up|start|begin|move|attend|graduate|compete
    |perform)\b(?! on| with)
""")
TENDENCY = pattern(rf"""
    {SPEAKERS} (?:do (?!not\b|have\b|need\b|want\b|think\b|hope\b
    |{ADVERB}\b)(?:an? lot of |some |\w+(?:ing|a|s)\b)
    |go (?:on|for|out)\b(?! \w+day$)|(?:feel|get){DEGREE} (?!like\b|an?\b
    |the\b)\w+(?: and \w+)? (?:in|at|around|with)\b
    |(?:love|like|hate|enjoy) it when|can not (?:imagine (?:my )?life|live) without
    |(?:am|are) not much of an?\b|(?:am|are) (?:always|usually|happiest)\b(?! (?:happy|glad|down
    |up)))
    |{SPEAKERS} (?:find it \w+ to|made it a \w+ to|can not stop \w+ing|could spend (?:hours|all day)
    |would rather (?:live|work|be)|(?:am|are) more of an?)\b
    |(?:the \w+ (?:part|thing) (?:of my \w+|for me|about my \w+)|what i (?:love|like|enjoy) .*) is\b
    |.* (?:hobby|passion|dream|goal|habit|favou?rite) of mine\b
    |\w+ (?:is|are) (?:something|what|one of the things) i\b
    |one of my (?:\w+ )?(?:hobbies|passions|goals|dreams|interests) is\b
    |there (?:is|are) .* (?:near|by|behind|close to|next to) (?:me|us|my|our|where i)\b
    |(?:being|having|going|getting|taking|making|looking|trying|keeping|seeing|doing)\b
    .* (?:\w+s (?:me|my)\b|(?:is|has been)\b.* (?:for|to) me\b|is my\b)
""")
# Whoever says "It has been hard finding a flat" was the one looking.
UNSPOKEN_EXPERIENCE = pattern(rf"""
    it(?:'s been| has been| was(?! hard to)){DEGREE} (?:{ENJOYABLE}|tough|hard|challenging
    |a challenge|peaceful)
    \s(?!(?:to )?(?:hear|know|meet|talk|chat|speak|catch))(?:to \w+|\w+ing)\b
    |(?!\w*thing|during|according)\w{{2,}}ing .* (?:was|has been){DEGREE} (?:an? )?(?:{ENJOYABLE}
    |tough|hard
    |challeng\w+|easy)\b
    |(?:work|school|college|uni)(?:'s| has) been\b
""")
# How something that the speaker did felt to them.
EXPERIENCE = pattern(rf"""
    {SPEAKERS} (?:felt|feel){DEGREE} \w+(?: and \w+)?,?(?: just)? (?!\w*thing|during)\w{{2,}}ing\b
    |{SPEAKERS} (?:was|were){DEGREE} (?:inspired|moved|fascinated|drawn) (?:by|to)\b
    |it (?:is|was|feels|felt){DEGREE} (?:{ENJOYABLE})
    \s(?!to (?:hear|know|meet|talk|chat)|\w+ing (?:to|with|from)\b)
    |{UNSPOKEN_EXPERIENCE.pattern}
""")
RECOLLECTION = pattern(rf"""
    {SPEAKERS} (?:remember (?:\w+ing(?<!seeing)(?<!reading)(?<!hearing)(?<!thing)|my|our)\b
    |was an? (?!bit|little|lot)
    |(?:was|were){DEGREE} (?:thrilled|lucky|proud|excited|honou?red) to (?!hear|see y))
""")
# Whatever else they say of themselves at some length, unless it is talk, an offer or a try.
ANYTHING_ELSE = pattern(rf"""
    {SPEAKERS} (?:(?:am|are|was|were){DEGREE} (?!\w+ing\b|sorry|sure|glad|gonna|to\b|free|available
    |happy with|curious|confused|unable|able
    |not\b|{ADVERB}|so\b|very\b|here|ok|fine|done|stuck|back|told|charged|in\b|at\b|on\b)\w+
    |(?:feel|felt|(?:am|are|have been) feeling) (?!like|free|bad)|have been (?:trying
    |having) (?!to (?:log|sign|reach|call|get)
    |trouble|issues|problems)|(?:am|are) getting (?:better|good|used|ready|creative)
    |have (?:heard|thought) |would (?:often|always) |can not wait for (?:my|our))
""")
SETBACK = pattern(rf"""
    {SPEAKERS} (?:had to (?!wait|restart|retry|refresh|enter|type|reinstall|log|sign|reset|ask|call
    |find|check|look|pay|say|share|tell|go$)|did not (?:win|make it to|get to)|(?:injured|hurt) my)
""")
