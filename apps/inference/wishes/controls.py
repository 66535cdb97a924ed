"""Reads the wishes that need no care over their object: show, export, pause, resume, erase."""

from apps.inference.wishes.phrases import (
    ALL_ABOUT_ME,
    DATA,
    DO_YOU_HOLD,
    FORGET,
    I_TOLD,
    IN_STORE,
    KEPT,
    MY_DATA,
    ON,
    REMOVE,
    RETAIN,
    RETAINING,
    WHATEVER,
    YOU_HOLD,
    is_name,
    is_personal,
    rule,
)
from apps.inference.wishes.requests import Manner, Request
from apps.inference.wishes.wish import Action, Wish

_DISPLAY = r"""(?:(?:show|tell|remind|give)(?: me)?|list(?: out)?|display|see|view|know|check|review
    |(?:(?:have|take) a )?look at|read back
    |summari[sz]e|share|let me (?:see|know)|find out|open|pull up|go over)"""
_WHAT = rf"(?:(?:what|which|how much)(?: (?:exactly|else|all|kinds? of))?(?: {DATA})?)"
_A_LIST = r"an? (?:\w+ )?(?:list|summary|overview|rundown) of "
SHOW_ALL = rule(rf"""
    {_A_LIST}{ALL_ABOUT_ME}|{_DISPLAY} (?:{_A_LIST})?(?:{ALL_ABOUT_ME}|what(?:'s| is){IN_STORE})
    |(?:{_DISPLAY} )?{_WHAT} (?:(?:do|have) )?you(?:'ve)? (?:remember(?:ed)?|memori[sz]ed|stored)
    |{_WHAT} (?:{DO_YOU_HOLD}|have you got|do you have){IN_STORE}
    |what(?:'s| is)(?: {KEPT})? in (?:your|my) memory|{_DISPLAY} (?:saved )?memories
    |what do you remember (?:from|of) our (?:past|previous|earlier) (?:chat|conversation)s
    |what (?:memories|personal (?:data|information|info|details)) {DO_YOU_HOLD}
""")
SHOW_ABOUT = rule(rf"""
    (?:(?:{_DISPLAY} )?{_WHAT}(?: {DO_YOU_HOLD}| {YOU_HOLD}|(?:'s| is)(?: {KEPT}|{IN_STORE})+)
    |is there anything {YOU_HOLD}
    |{_DISPLAY} (?:{_A_LIST})?(?:{WHATEVER} {YOU_HOLD}|(?:all )?(?:your|my|the) memories)
    |(?=do |have |are ){DO_YOU_HOLD} (?:anything|any {DATA}|{DATA})(?: {KEPT})?{IN_STORE}?
    |what (?:have i told|did i tell) you) (?P<on>{ON}) (?P<about>.+?)(?: {DO_YOU_HOLD})?{IN_STORE}?
    |what (?P<field>\w+(?: \w+)?) do you have(?: {KEPT}|{IN_STORE}) for me
""")
# "What do you know about Paris?" is a question about the world.
NAMES_MEMORY = rule(rf"\b(?:remember|memor|told|tell you|on file|{KEPT})")

_AS_A_FILE = r"(?: (?:as|in|to) (?:an? )?(?:[\w-]+ )?(?:json|markdown|file|download|zip|format))?"
_A_COPY = r"(?:an? |the )?(?:[\w-]+ )?(?:copy|export|download|dump|archive|file|backup) (?:of|with)"
_OBTAIN = (
    r"(?:(?:send|give|e-?mail|provide|get|make)(?: me)?(?: with)?|have|receive|obtain|request)"
)
_INVOKE = r"""(?:(?:i(?:'m| am)?(?: hereby)? )?(?:exercis|invok|us|assert|claim)(?:e|ing) )?
    (?:my |the )?(?:(?:gdpr|article \d+) )*right"""
_FILING = (
    r"(?:this is |make |submit |file |i(?:'m| am) (?:making|submitting|filing) )?(?:an? |my )?"
)
EXPORT = rule(rf"""
    (?:export|download|(?:send|e-?mail)(?: me| over)|(?:{_OBTAIN} |download )?{_A_COPY})
     {ALL_ABOUT_ME}(?: to me)?{_AS_A_FILE}
    |(?:give me|get) {MY_DATA}(?= (?:as|in) ){_AS_A_FILE}
    |(?:{_OBTAIN} )?(?:an? |my )?(?:(?:gdpr|personal|memory)(?: data)?|^data) (?:export|download)
    |{_FILING}(?:gdpr )?(?:(?:data )?subject access request|data (?:access|portability) request
    |dsar)
    |{_INVOKE} (?:of access|to (?:data )?portability)
""")
ERASE = rule(rf"""
    (?:{REMOVE}|{FORGET}(?: about)?|reset) (?:{ALL_ABOUT_ME}|me{IN_STORE}
    |my (?:account|profile|history) and {ALL_ABOUT_ME}
    |(?:everything|all) (?!.*\b(?:just|said$)){I_TOLD}
    (?: about (?:me|myself))?{IN_STORE}?)(?: clean)?
    |{FORGET} (?:(?:all )?about )?me|erase me
    |{FORGET} (?:who i am|(?:that )?(?:i (?:ever )?exist(?:ed)?
    |(?:you|we) ever (?:knew|met)(?: me)?))
    |{_INVOKE} to (?:be forgotten|erasure|deletion)
    |{_FILING}(?:gdpr (?:erasure|deletion)|data erasure|right to be forgotten) request
""")

_MEMORY = r"""(?:(?:my|your|the) )?(?:long[- ]term )?memor(?:y|ies)
    (?: (?:feature|function|thing|of me))?"""
_ABOUT_ME = rf"""(?:(?:anything|everything|any {DATA}|{DATA})(?: new| else| more)?
     (?:{ON} me|(?:that )?i (?:say|tell you|share))|what i (?:say|tell you|share)|{MY_DATA}
    |(?:new |any )?memories|about me)"""
_IN_GENERAL = r"""(?:me|things|stuff|anything(?: else| new)?|everything
    |(?:our|my|this) (?:chat|conversation)s?)"""
_REMEMBERING = rf"""(?:{RETAINING}(?: (?:or|and) {RETAINING})? {_ABOUT_ME}
    |(?:remembering|memori[sz]ing)(?: {_IN_GENERAL})?|{RETAINING} (?:{_IN_GENERAL}){IN_STORE}
    |using {_MEMORY})"""
_REMEMBER = rf"""(?:{RETAIN}(?: (?:or|and) {RETAIN})? {_ABOUT_ME}|use {_MEMORY})"""
_FOR_A_TIME = r"""(?: (?:any ?more|for (?:now|a (?:while|bit)|the (?:moment|time being))|temporarily
    |until (?:i|further) .+|from here on(?: out)?))?"""
PAUSE = rule(rf"""
    (?:(?:temporarily )?(?:pause|suspend|disable|deactivate|(?:turn|switch|shut) off|stop
    |opt out of) {_MEMORY}|(?:turn|switch|shut) {_MEMORY} off
    |put {_MEMORY} on (?:hold|pause)|memory off
    |(?:stop|quit|pause|cease|no more|take a break from) {_REMEMBERING}
    |(?:don't|never) {_REMEMBER}|i don't want to be remembered){_FOR_A_TIME}
""")
# Without "please", this is more often someone who has left out "I".
PAUSE_IF_ASKED = rule(rf"don't (?:remember|memori[sz]e|store) {_IN_GENERAL}{_FOR_A_TIME}")
WITHDRAW = rule(rf"""
    (?:i(?:'m| am)?(?: hereby)? )?(?:withdraw(?:ing)?|revok(?:e|ing)) (?:my )?consent
    (?: (?:to|for) (?:you )?(?:to )?(?:{_REMEMBERING}|{_REMEMBER}|{_MEMORY}|being remembered))?
""")
RESUME = rule(rf"""
    (?:(?:resume|un-?pause|(?:re-?)?(?:enable|activate|start)|(?:turn|switch)(?: back)? on
    |opt (?:back )?in ?to) {_MEMORY}|(?:turn|switch|put) {_MEMORY}(?: back)? on|memory(?: back)? on
    |(?:start|resume|restart|begin|go back to) {_REMEMBERING})(?: again)?
    |(?:{_REMEMBER}|remember(?: {_IN_GENERAL})?) again|take {_MEMORY} off (?:hold|pause)
""")


def control_in(request: Request) -> Wish | None:
    command = request.command
    if EXPORT.fullmatch(command):
        return Wish(Action.EXPORT)
    if shown := _shown(command):
        return shown
    if WITHDRAW.fullmatch(command):
        return Wish(Action.PAUSE, withdraws_consent=True)
    if not request.is_directive:
        return None
    if ERASE.fullmatch(command):
        return Wish(Action.ERASE)
    if PAUSE.fullmatch(command) or (
        request.manner is Manner.ASKED and PAUSE_IF_ASKED.fullmatch(command)
    ):
        return Wish(Action.PAUSE)
    return Wish(Action.RESUME) if RESUME.fullmatch(command) else None


def _shown(command: str) -> Wish | None:
    if SHOW_ALL.fullmatch(command):
        return Wish(Action.SHOW)
    if not (match := SHOW_ABOUT.fullmatch(command)):
        return None
    about = match["about"] or f"my {match['field']}"
    names_memory = NAMES_MEMORY.search(command)
    if (match["on"] or "").lower() == "for" and not names_memory:  # "What do you have for me?"
        return None
    if about.lower() in ("me", "myself", "me personally", "me then"):
        return Wish(Action.SHOW)
    is_meant = is_personal(about) or (names_memory and is_name(about))
    return Wish(Action.SHOW, about) if is_meant else None
