"""Reads a wish to forget one thing.

"Forget" is also how people wave something away, and "delete" is what they ask of any service. So
the less a request says that memory is meant, the more is required of its object and its context.
"""

from apps.inference.english.sentences import SENTENCE_END
from apps.inference.wishes.phrases import (
    ABOUT_SOMEONE,
    DATA,
    FORGET,
    I_TOLD,
    IN_STORE,
    ON,
    POINTS_BACK,
    QUALIFIED,
    QUOTED,
    REMOVE,
    RETAIN,
    RETAINING,
    WHATEVER,
    YOU_HOLD,
    is_errand,
    is_name,
    is_personal,
    rule,
)
from apps.inference.wishes.requests import Manner, Request
from apps.inference.wishes.wish import Action, Wish

_THAT = rf"(?:(?:any of |all of |all )?(?:that|this)(?: last)?(?: (?:{DATA}|bit|part|one))?)"
_JUST_SAID = r"""(?:(?:what|everything|the (?:last )?(?:thing|bit|part))(?: that)?
     i(?:'ve| have)? just (?:told you|said|shared|mentioned|wrote|typed)
    |the last thing (?:that )?i (?:told you|said)
    |what i (?:told you|said) (?:just now|a (?:moment|second|minute) ago))"""
_JUST_KEPT = r"(?:what|the (?:last )?thing) you (?:just )?(?:saved|stored|remembered|noted)"
LATEST = rule(rf"""
    (?:{FORGET}(?: about)?|don't {RETAIN}) {_JUST_SAID}{IN_STORE}?
    |{FORGET} (?:that )?i (?:ever |just )?(?:said|told you|mentioned|shared) (?:that|this|it)
    |(?:{FORGET}|{REMOVE}|take|strike|keep|leave|don't (?:{RETAIN}|put|add))
     (?:{_THAT}|it|{_JUST_SAID}|my last message){IN_STORE}(?<! on file)(?<! on record)
    |(?:{FORGET}|{REMOVE}) (?:{_JUST_KEPT}|(?:that|this|the last|that last) memory)
    |don't (?:remember|memori[sz]e|retain) {_THAT}|(?:{FORGET}|don't {RETAIN}) {_THAT} about me
""")
_THIS_CHAT = r"(?:this|our|today's) (?:whole |entire )?(?:chat|conversation|call)"
WHOLE_CONVERSATION = rule(rf"""
    (?:{FORGET}|{REMOVE}|don't {RETAIN}) (?:{_THIS_CHAT}(?: history)?{IN_STORE}?
    |(?:everything|anything|all|what)(?: that)?(?: i(?:'ve| have)? (?:said|told you|shared)
    | we(?:'ve| have)? (?:discussed|talked about))?
     (?:today|so far|(?:in|during|from) {_THIS_CHAT}))
""")
LATEST_IF_ASKED = rule(rf"""
    {FORGET} (?:{_THAT}|my last message)|don't (?:store|save|record) {_THAT}|don't remember it
""")
# "Keep that in your memory" asks for the opposite.
KEEPS_IT = rule(r"(?:keep|leave|take)\b(?!.* (?:out of|off|from) )")

_OBJECT = (
    r"(?:the fact that |that (?=(?:i|my|we)\b)|(?P<that>that )(?=(?-i:[A-ZÀ-ÞĀ-ž])))?(?P<about>.+?)"
)
FROM_MEMORY = rule(rf"""
    (?:{FORGET}(?: about)?|{REMOVE}|take|strike|don't {RETAIN}|stop {RETAINING})
     (?:(?:{WHATEVER}|the (?:part|bit))(?: {YOU_HOLD}| {I_TOLD})? (?:{ON}|to) )?{_OBJECT}
    (?P<store>{IN_STORE})
""")
A_MEMORY = rule(rf"""
    (?:{FORGET}|{REMOVE}) (?:(?:all |any )?(?:the |your |that |my )?(?:saved |stored )?
    memor(?:y|ies)(?: {YOU_HOLD})?(?: (?:about|regarding|of|that says|saying|that|where)
    |(?= {QUOTED}))
    |the (?:fact|note) that(?= (?:i|my)\b)) (?P<about>.+)
""")
ALL_ON_A_TOPIC = rule(rf"""
    (?:{FORGET} (?:{WHATEVER}|the (?:part|bit))(?: {YOU_HOLD}| {I_TOLD})?
    |(?:{REMOVE}|don't {RETAIN}|stop {RETAINING}) {WHATEVER}(?: {YOU_HOLD}| {I_TOLD})
    |(?:don't (?:remember|store|save|keep)|stop (?:remembering|storing|saving|keeping)) {WHATEVER})
     {ON} (?P<about>.+)
""")
ONE_THING = rule(rf"""
    (?:{FORGET}(?: about)?|stop (?:remembering|storing)|(?P<denied>don't (?:remember|store|retain)))
     (?:(?:that )?i (?:ever )?(?:told you|said|mentioned)(?: about)? )?{_OBJECT}(?: any ?more)?
""")
STORED_THING = rule(rf"(?:{FORGET}|{REMOVE}) (?:the|my) (?P<about>.+?) {YOU_HOLD} (?:for|on) me")
ONLY_TALK = rule(r"""
    (?:what |how |why )?(?:i|we)(?:'m| am| was| were)?(?: ever| even| just)?
     (?:ask|said|say|told|mention|wrote|brought|spoke|talk|want|need)(?!.* about ).*
    |anything|something
""")
# "Forget my diet and order a pizza"
GOES_ON = rule(r"my .+ and (?!my\b|i\b|where\b|that\b)\w+ (?:an?|the|me|some|it|with|to|for)\b.*")
ELSEWHERE = rule(r"\b(?:store|storing|retain) my .* (?:in|on|at|with|under|inside|outside)\b")
A_WORD = rule(rf"(?!the\b)[^\W\d_]+|{QUOTED}")
A_QUOTATION = rule(QUOTED)
# A bare "from memory" may be a computer's, and "your records" may hold orders.
OWN_MEMORY = rule(r"your (?:\S+ )?memor|what you")
NAMES_MEMORY = rule(r"memor|remember|stor(?:e|ing)|your records")
# What follows shows that the person is changing the subject or their mind.
MOVES_ON = rule(r"""
    \b(?:let'?s|instead|tonight|today|this (?:time|once|week(?:end)?)|for (?:now|once)|never ?mind
    |what about|how about|i meant?|i(?:'ll| will)|i(?:'m| am) (?:having|getting|going)
    |i want (?!you|it)
    |just (?:give|tell|show|get|book|find|answer|do|send|make)|make it|what matters|ignore)\b
    |^\W*(?:and )?(?:book|find|get|give|order|use|try|send|ship
    |what(?! (?:else )?do you)|where|how)\b
""")
NEW_SUBJECT = rule(r"\W*(?:also|anyway|by the way|btw|(?:best |kind )?regards|my new)\b")
# All that may follow a plain "forget": courtesy, a reason, or another such wish.
STAYS_ON = rule(rf"""
    \W*(?:$|(?:please|thanks?|ok|okay|sorry|cheers|(?:will|would|can|could) you\W*$|if (?:you|poss)
    |because|since|cause|as|(?:it|that|they|those)(?:'s|'re| is| was| are| were| has)?
     (?:[\w']+ ){{0,2}}(?:wrong|old|outdated|out of date|private|personal|secret|sensitive|true
    |changed|mistake|business|incorrect|relevant|joke)
    |(?:i|we|he|she|they)(?:'m|'ve|'re|'d| am| have)? (?:just )?(?:moved|moving|changed|quit|stopped
    |left|sold|broke up|split|died|passed|no longer|live)
    |i(?:'m|'d| am| would)? (?:not|never|shouldn't|didn't mean|rather
    |don't (?:want (?:you|it|that)|live|work|use))
    |and (?:then |also )?(?:please )?(?:{FORGET}|{REMOVE}|stop|don't|never|pause|remember))\b
    |.* (?:any ?more|now)\W*$)
""")
REGRET = rule(r"\b(?:private|personal|secret|shouldn't have|didn't mean to|between us)\b")
REGRETTED = rule(rf"{FORGET} (?:it|{_THAT})|don't (?:remember|store|save|keep) (?:it|{_THAT})")


def forgetting_in(request: Request) -> Wish | None:
    command = request.command
    if not request.is_directive or KEEPS_IT.match(command):
        return None
    is_asked = request.manner is Manner.ASKED
    if not NAMES_MEMORY.search(command) and _waves_away(request):
        return None
    if WHOLE_CONVERSATION.fullmatch(command):
        return Wish(Action.FORGET, is_whole_conversation=True)
    if _is_latest(request):
        return Wish(Action.FORGET, is_latest=True)
    about = _named_as_a_memory(command) or _named_as_a_topic(command, is_asked=is_asked)
    if not about or POINTS_BACK.fullmatch(about) or QUALIFIED.search(about):
        return None
    return Wish(Action.FORGET, about)


def _waves_away(request: Request) -> bool:
    same, *later = SENTENCE_END.split(request.following, maxsplit=2)
    if MOVES_ON.search(request.following) or not STAYS_ON.match(same):
        return True
    # "Forget my age. Am I fit enough?"
    is_followed = request.manner is Manner.BARE and later
    return bool(is_followed and not (STAYS_ON.match(later[0]) or NEW_SUBJECT.match(later[0])))


def _is_latest(request: Request) -> bool:
    return bool(
        LATEST.fullmatch(request.command)
        or (request.manner is Manner.ASKED and LATEST_IF_ASKED.fullmatch(request.command))
        or (REGRETTED.fullmatch(request.command) and REGRET.search(request.preceding))
    )


def _named_as_a_memory(command: str) -> str:
    if match := A_MEMORY.fullmatch(command):
        return match["about"]
    if match := FROM_MEMORY.fullmatch(command):
        about = match["about"]
        if OWN_MEMORY.search(match["store"]):
            return about
        return about if is_personal(about) or is_name(about) else ""
    if (match := STORED_THING.fullmatch(command)) and not is_errand(match["about"]):
        return f"my {match['about']}"
    return ""


def _named_as_a_topic(command: str, *, is_asked: bool) -> str:
    if match := ALL_ON_A_TOPIC.fullmatch(command):
        about = match["about"]
        # "Forget everything you know about pizza" is how adverts begin.
        is_a_word = A_WORD.fullmatch(about) and (is_asked or "know" not in command.lower())
        if command.lower().startswith("don't remember") and not is_asked:
            return ""
        is_meant = is_personal(about) or is_name(about) or (is_a_word and not is_errand(about))
        return about if is_meant else ""
    if not (match := ONE_THING.fullmatch(command)) or (match["denied"] and not is_asked):
        return ""
    about = match["about"]
    if ONLY_TALK.fullmatch(about) or GOES_ON.fullmatch(about) or ELSEWHERE.search(command):
        return ""
    # "Forget Paris" drops a plan, so a name needs more than the bare verb.
    is_named = A_QUOTATION.fullmatch(about) or (is_asked and is_name(about))
    is_claim = match["that"] and ABOUT_SOMEONE.fullmatch(about)
    is_claim = is_claim and not (is_errand(about) or GOES_ON.fullmatch(f"my {about}"))
    return about if is_named or is_claim or is_personal(about) else ""
