"""Closed classes of English words, which are never a street's name or a password."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set("""
    a about above across after again against ago all almost along already also always am an and
    another any anymore are aren't around as at away back be because been before behind being
    below between both but by can can't cannot could couldn't did didn't do does doesn't don't down
    during each either ever every few for from get gets getting go goes going got had has hasn't
    have having he he's her here here's him his how however i i'd i'll i'm i've if in instead into
    is isn't it it's its just last least less let's like many maybe me might mine more most much
    must my near need needs never next no nor not nothing now of off on once only onto or other our
    ours out over per please pls quite rather really same she she's should since so some something
    soon still such than thank thanks that that's the their them then there there's these they
    they're this those though through till to today tomorrow tonight too toward towards under unless
    until up upon btw lol tho thx
    us very want was wasn't we we'll we're were what what's when where whether which while who why
    will with within without won't would yes yesterday yet you you're your yours
""")
CALENDAR_WORDS = word_set("""
    january february march april may june july august september october november december
    jan feb apr jun jul aug sep sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday
""")
MEASURES = word_set("""
    am pm o'clock second seconds sec minute minutes min mins hour hours hr hrs day days night nights
    week weeks month months year years time times mile miles km kilometer kilometers kilometre
    kilometres meter meters metre metres foot feet ft inch inches cm mm yard yards block blocks kg
    lb lbs gb tb mb percent dollar dollars buck bucks euro euros pound pounds cents hundred thousand
    million billion people person persons guests adults kids tickets seats rooms bed beds bedroom
    bedrooms bath baths star stars points wheel items units users customers followers
    visitors
""")
