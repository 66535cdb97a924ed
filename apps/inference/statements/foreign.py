"""Lasting statements in other languages, known by how they open and kept word for word."""

from apps.inference.extraction.words import pattern
from apps.inference.statements.lasting import FACT, PREFERENCE

LIKING = pattern(r"""
    (?:(?:no )?me (?:gustan?|encantan?)|(?:yo )?(?:prefiero|odio)|j'(?:aime|adore)(?! bien ça)
    |je (?:préfère|déteste|n'aime pas)|ich (?:mag|liebe|hasse|bevorzuge)|(?:eu )?(?:não )?gosto de
    |(?:eu )?(?:prefiro|adoro)|(?:non )?mi piac(?:e|ciono)|preferisco|ik hou (?:niet )?van
    |я (?:не )?(?:люблю|предпочитаю)) \w
    |我(?:很|不|最|也)?(?:喜欢|喜歡|讨厌|爱吃)[^你这那它]|私は.+が(?:大?好き|嫌い)
""")
BEING = pattern(r"""
    (?:(?:yo )?(?:vivo en|trabajo (?:en|como|de)|me llamo|soy (?:alérgic|vegan|vegetarian)\w+|hablo)
    |j'habite|je (?:vis|travaille|m'appelle|parle|suis (?:allergique|végé\w+))
    |ich (?:wohne|lebe|arbeite|heiße|spreche|bin (?:allergisch|vegan|vegetarier)\w*)
    |(?:eu )?(?:moro|vivo|trabalho|falo|sou (?:alérgic|vegan|vegetarian)\w+)|(?:o )?meu nome é
    |abito|lavoro (?:a|come|per)|mi chiamo|parlo|sono (?:allergic|vegan|vegetarian)\w+
    |ik (?:woon|werk|heet|spreek|ben allergisch)|я (?:живу|работаю)|меня зовут)\b
    |我(?:现在)?(?:住在|叫|每|对.+过敏|在.+工作)|私は.+(?:住んで|働いて)
""")
UNSETTLED = pattern(r"[?？¿]|吗|か。?$|\b(?:eso|esto|ça|cela|das|isso|questo|dat|это|dich|te)\b")


def foreign_kind(sentence: str) -> str | None:
    if UNSETTLED.search(sentence):
        return None
    return PREFERENCE if LIKING.match(sentence) else FACT if BEING.match(sentence) else None
