"""Addresses that are a chain of marked parts (district, street, house, flat), country by country.

`addresses.py` reads the Western forms, where capitals and a street word are the evidence.
"""

import re
from collections.abc import Iterator

from apps.privacy.masking.grammar import ONLY_LINKS
from apps.privacy.masking.hits import LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan

_HAN = r"[\u4e00-\u9fffヶケ々]"
_COUNT = r"[\d一二三四五六七八九十]{1,5}"
_CHINESE = rf"""
    {_HAN}{{1,24}}? (?:[路街巷道]|胡同|小区|花园|大厦|大廈|村) (?:{_COUNT}段)?
    (?:\ ?\d{{1,4}}[巷弄]){{0,2}}
    \ ?{_COUNT}(?:-\d{{1,3}})?\ ?(?:[号號](?![线線])[楼樓院]?|[栋幢弄])(?:之\d)?
    (?:{_HAN}{{0,10}}?\ ?[A-Z]?(?:{_COUNT}|[A-Z])
       \ ?(?:单元|[号號][楼樓]?|[室楼樓栋幢座层層])(?:之\d)?){{0,5}}
    (?:(?<=[元楼栋幢座层])\d{{3,4}})?
"""
_JAPANESE = rf"""
    (?:〒?\ ?\d{{3}}-\d{{4}}\s?)?
    (?: {_HAN}{{1,12}}[市区町村郡]\ ?
        (?:{_HAN}|[ァ-ー]|[のがつ](?={_HAN})|[ぁ-ん]{{3,6}}(?=\d)){{1,14}}\ ?
        (?:\d{{1,2}}条{_HAN}?)?
        (?:\d{{1,4}}(?:-\d{{1,4}}){{1,3}}(?![\d時日月人])|\d{{1,4}}番地?(?![線目])(?:\d{{1,4}}号?)?)
      | {_HAN}{{1,12}}(?:[のがつ]?{_HAN}{{0,8}})(?:\d{{1,2}}条{_HAN}?)?{_COUNT}丁目\ ?
        {_COUNT}(?:(?:番地?|-)\d{{0,4}}号?){{0,2}}
    )
    (?:\ ?(?:{_HAN}|[ァ-ーA-Za-z]){{0,20}}\ ?\d{{1,4}}(?:号室|号|階|F)
      |\ ?[ァ-ー]{{3,20}}{_HAN}{{0,6}}\ ?\d{{3,4}})?
"""
_KOREAN = r"""
    (?<![가-힣])
    (?:(?:[가-힣]{1,8}[시도군구읍면]|서울|부산|대구|인천|광주|대전|울산|세종|경기|제주)\ ){0,4}
    (?: [가-힣][가-힣\d]{1,10}(?<!으)(?:로|길)(?:\ ?\d{1,4}번?[가-힣]?길)?
      | (?<=[시군구읍면]\ )[가-힣\d]{1,8}[동리가] )
    \ ?\d{1,4}(?:-\d{1,4})?(?:번지)?
    (?=$|[^\d가-힣:%]|[이입예에으로인을를]|번지)(?![.,]\d)
    (?:,?\ (?:[가-힣A-Za-z]{2,14}\ )?\d{1,4}[동층호]){0,3}(?:\ ?\([가-힣, ]{2,24}\))?
"""
_RU_NAME = r"(?:\d{1,3}(?:-?[а-я]{1,2})?\ )?[а-яё][а-яё.-]{1,24}(?:\ [а-яё][а-яё-]{1,24}){0,2}?"
_RU_STREET = r"""(?:(?:улиц|площад|набережн|алле)[а-я]{1,2}|(?:проспект|бульвар|проезд)[а-я]{0,2}
    |переул[а-я]{2,3}|шоссе|микрорайон[а-я]?|ул|пр-к?т|просп|пр|пер|наб|б-р|пл|мкр)\b\.?"""
_RUSSIAN = rf"""
    \b(?:\d{{6}},\ )?(?:(?:г\.\ ?|город\ )[а-яё-]{{2,24}},?\ |(?-i:[А-Я][А-Яа-яё-]{{2,24}}),\ )?
    (?:{_RU_STREET}\ ?{_RU_NAME}|[а-яё-]{{2,24}}(?:ая|ий|ый|ой|ом|ое|ую)\ {_RU_STREET})
    ,?\ (?:(?:дом|д)\.?\ ?)?\d{{1,4}}[а-я]?(?:[/-]\d{{1,3}})?\b
    (?:,?\ ?(?:корпус|корп|к|строение|стр|квартира|кв|офис|оф|подъезд|этаж)\.?\ ?\d{{1,4}}){{0,4}}
    (?:,\ (?:г\.\ ?)?(?-i:[А-Я][А-Яа-яё-]{{2,24}}))?(?:,?\ \d{{6}})?
"""
_AR_WORD = r"[\u0621-\u064a]{2,16}"
_AR_NUMBERED = r"(?:ال)?(?:مبنى|عمارة|بناية|شقة|فيلا|منزل|طابق|دور|رقم)(?:\ رقم)?\ \d{1,5}"
_AR_NAMED = rf"(?:شارع|طريق|جادة|حي|ميدان)(?:\ \d{{1,3}})?(?:\ {_AR_WORD}){{1,4}}?"
_AR_TOWN = rf"(?:(?:,|\ -)\ ?(?:(?:حي|مدينة)\ {_AR_WORD}|ال{_AR_WORD}|جدة|دبي|[أا]بو\ ?ظبي|مكة))"
_ARABIC = rf"""
    \b(?: (?:(?:{_AR_NUMBERED}|\d{{1,5}}),?\ ){{1,3}}{_AR_NAMED}(?=\ ?[,.\n?-]|$|\ (?:في|و|حي)|\ \d)
        | (?:{_AR_NAMED},?\ ){{1,2}}(?:{_AR_NUMBERED}|\d{{1,5}}\b(?=\ ?[,.\n-]|$))
        | ص\.?\ ?ب\.?:?\ ?\d{{3,6}} )
    (?:,?\ {_AR_NUMBERED}|{_AR_TOWN}|\ \d{{5}}\b){{0,6}}
"""
_HI_WORD = r"[\u0900-\u0963]{1,16}"
_HI_PLACE = r"(?:रोड|मार्ग|नगर|कॉलोनी|विहार|गली|सेक्टर|चौक|बाग|अपार्टमेंट|सोसाइटी|पुरी|एन्क्लेव)"
_HINDI = rf"""
    (?:(?:मकान|फ्लैट|प्लॉट|हाउस|घर)\ (?:(?:नंबर|नं\.?|संख्या)\ ?)?)?
    (?<![\w-])(?:[A-Z]-?|(?:ए|बी|सी|डी)-)?\d{{1,4}}[A-Z]?(?:/\d{{1,4}})?
    (?:,?\ (?:{_HI_WORD}\ ){{0,3}}{_HI_PLACE}(?![\u0900-\u0963])(?:\ (?:नंबर\ )?\d{{1,3}}\b)?){{1,4}}
    (?:(?:,\ {_HI_WORD}(?:\ {_HI_WORD})?){{1,3}}[ ,-]{{1,3}}\d{{6}}|,\ (?:नई\ )?{_HI_WORD})?
"""
_TOWN = r"(?-i:[A-ZÇİÖŞÜ][^\W\d]{1,20})"
_INDIAN = rf"""
    \b(?:(?:flat|house|plot|makan|h)\.?\ ?(?:no\.?|number)?\ ?)?
    (?:[a-z]-)?\d{{1,4}}[a-z]?(?:/\d{{1,4}})?
    (?:,?\ (?:[a-z]{{2,16}}\ ){{0,2}}
       (?:(?:nagar|vihar|marg|bagh|chowk|enclave)\b
         |(?<=,\ )(?:sector|gali)[ -](?:no\.?\ )?\d{{1,3}})
    ){{1,3}}
    (?:,\ {_TOWN}(?:\ {_TOWN})?){{0,3}}(?:[ ,-]{{1,3}}\d{{6}})?
"""
_TR_NAME = rf"(?:\d{{1,4}}\.?\ ?|(?:{_TOWN}\ ){{1,3}}|[^\W\d]{{2,20}}\ )"
_TURKISH = rf"""
    \b(?:{_TR_NAME}
       (?:mahallesi|mah|mh|caddesi|cadde|cad|cd|soka[kğg][ıi]?|sok|sk|bulvar[ıi]?|blv)\b
       \.?,?\ ?){{1,3}}
    (?:{_TR_NAME}(?:apartman[ıi]|apt|sitesi)\.?\ )?
    (?:(?:no|numara)[.:]?\ ?:?\ ?)?\d{{1,4}}[a-z]?(?:/\w{{1,3}})?\b
    (?:,?\ (?:kat|k|daire|d|blok)[.:]?\ ?\d{{1,3}}){{0,3}}
    (?:,?\ \d{{5}})?(?:(?:,?\ |\ ?/\ ?){_TOWN}){{0,3}}
"""
_INDONESIAN = rf"""
    \b(?:jalan|jln?|gang|gg|perumahan|perum|komplek)\b\.?\ ?(?:[a-z][\w.]{{0,20}}\ ){{1,5}}?
    (?:(?:no|nomor|kav|blok)\.?\ ?[a-z]?\d{{1,4}}[a-z]?\b(?:[/-]\d{{1,3}})?\ ?){{1,2}}(?<!\ )
    (?:[,\ /]{{1,2}}r[tw]\.?\ ?\d{{1,3}}(?:/\d{{1,3}})?){{0,2}}
    (?:,?\ (?:(?:kel|kec|kab)\.\ ?)?{_TOWN}){{0,8}}(?:,?\ \d{{5}})?
"""
_COLOMBIAN = rf"""
    \b(?:calle|carrera|cra|cl|kr|avenida|av|diagonal|transversal)\.?
    \ \d{{1,3}}\ ?[a-z]?(?:\ (?:bis|sur))?
    \ ?(?:\#|no\.?)\ ?\d{{1,3}}[a-z]?\ ?-\ ?\d{{1,3}}(?:,?\ (?:apto|apartamento)\.?\ \d{{1,4}})?
    (?:,\ {_TOWN}){{0,2}}
"""
# Each form runs only on a text that shows its sign, which is much cheaper to look for.
_FORMS = [
    (re.compile(sign), re.compile(form, re.VERBOSE | re.IGNORECASE))
    for sign, form in {
        r"[号號栋幢弄]": _CHINESE,
        r"[市区町村郡丁]": _JAPANESE,
        r"[로길동리가] ?\d": _KOREAN,
        r"[а-я]": _RUSSIAN,
        r"شارع|طريق|جاده|حي |ميدان|ص\.? ?ب": _ARABIC,
        _HI_PLACE: _HINDI,
        r"nagar|vihar|marg|bagh|chowk|enclave|sector|gali": _INDIAN,
        r" (?:mah|mh|cad|cd|sok|sk\b|bulv|blv)": _TURKISH,
        r"jalan|jl|gang|gg\b|perum|komplek": _INDONESIAN,
        r"(?:#|no\.?) ?\w{1,4} ?- ?\d": _COLOMBIAN,
    }.items()
]
_TWO_KOREAN_PARTS = re.compile(r"\S+ \S+ \S|\d[동층호]|번?길|대로")
_REACH_OF_A_LEAD_IN = 20


def find_local_addresses(scan: Scan) -> Iterator[Hit]:
    for sign, form in _FORMS if scan.has_digits else ():
        if not sign.search(scan.simple):
            continue
        for match in form.finditer(scan.without_everyday_numbers):
            start = _after_lead_in(scan, *match.span())
            # "로" also means "by" or "to", so a Korean road and number alone prove little.
            is_weak = form.pattern is _KOREAN and not _TWO_KOREAN_PARTS.search(match[0])
            if is_weak and not follows_lead_in(scan, start):
                continue
            if not (match[0][-1].isdigit() and scan.is_quantity(match.end())):
                yield Hit(start, match.end(), Kind.ADDRESS, LIKELY)


def follows_lead_in(scan: Scan, start: int) -> bool:
    """Whether words such as "mi dirección es" come just before this position."""
    return any(
        Kind.ADDRESS in term.meanings and ONLY_LINKS.fullmatch(scan.simple, term.end, start)
        for term in scan.terms.between(start - 2 * _REACH_OF_A_LEAD_IN, start)
    )


def _after_lead_in(scan: Scan, start: int, end: int) -> int:
    """With no spaces to go by, a match also takes in the "I live at" before the address."""
    for term in scan.terms.between(start, min(start + _REACH_OF_A_LEAD_IN, end - 4)):
        if Kind.ADDRESS in term.meanings:
            start = term.end + (scan.text[term.end] in "是为為在: ")
    return start
