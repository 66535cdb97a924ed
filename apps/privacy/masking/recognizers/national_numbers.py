"""Identity, tax and health numbers that need no label, since their form and checksum tell.

One random number in ten passes a single check digit. So a form of bare digits is listed only when
it has two check digits, or a birth date inside as well.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from presidio_analyzer import predefined_recognizers as presidio
from stdnum import get_cc_module, luhn

from apps.privacy.masking.hits import LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import Harmless

Check = Callable[[str], object]


class Form(NamedTuple):
    kind: Kind
    pattern: str
    check: Check | None = None


def _stdnum(country: str, name: str) -> Check:
    module = get_cc_module(country, name)
    if module is None:
        raise ImportError(f"python-stdnum has no {country}.{name}")
    check: Check = module.is_valid
    return check


def _passes_luhn(number: str) -> bool:
    return luhn.is_valid(re.sub(r"\D", "", number))


_DATE = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_ID, _TAX, _HEALTH = Kind.NATIONAL_ID, Kind.TAX_ID, Kind.HEALTH_ID
_FORMS = {
    "UK national insurance": Form(
        _ID, r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]"
    ),
    "Canadian SIN": Form(_ID, r"\d{3}-\d{3}-\d{3}", _stdnum("ca", "sin")),
    "Australian Medicare": Form(
        _HEALTH, r"[2-6]\d{3} \d{5} \d", presidio.AuMedicareRecognizer().validate_result
    ),
    "Irish PPS": Form(_ID, r"\d{7}[A-W][ABHW]?", _stdnum("ie", "pps")),
    "Indian Aadhaar": Form(_ID, r"[2-9]\d{3}[ -]\d{4}[ -]\d{4}", _stdnum("in", "aadhaar")),
    "Indian PAN": Form(_TAX, r"[A-Z]{5}\d{4}[A-Z]", _stdnum("in", "pan")),
    "German tax ID": Form(_TAX, r"\d\d ?\d{3} ?\d{3} ?\d{3}", _stdnum("de", "idnr")),
    "German pension": Form(_ID, r"\d\d ?[0-3]\d[01]\d{3} ?[A-Z] ?\d{3}"),
    "Austrian insurance": Form(_HEALTH, r"\d{4} [0-3]\d[01]\d{3}", _stdnum("at", "vnr")),
    "Swiss AHV": Form(_ID, r"756\.?\d{4}\.?\d{4}\.?\d\d", _stdnum("ch", "ssn")),
    "French NIR": Form(
        _ID, r"[12] ?\d\d ?\d\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d", _stdnum("fr", "nir")
    ),
    "Belgian register": Form(_ID, r"\d\d\.?\d\d\.?\d\d-?\d{3}\.?\d\d", _stdnum("be", "nn")),
    "Spanish DNI": Form(_ID, r"\d\d\.?\d{3}\.?\d{3}-?[A-Z]", _stdnum("es", "dni")),
    "Spanish NIE": Form(_ID, r"[XYZ]-?\d{7}-?[A-Z]", _stdnum("es", "nie")),
    "Mexican CURP": Form(_ID, rf"[A-Z]{{4}}{_DATE}[HMX][A-Z]{{5}}[A-Z\d]\d"),
    "Mexican RFC": Form(_TAX, rf"[A-Z][AEIOUX][A-Z]{{2}}{_DATE}[A-Z\d]{{2}}[\dA]"),
    "Argentine CUIT": Form(_TAX, r"[23]\d-\d{8}-\d", _stdnum("ar", "cuit")),
    "Chilean RUT": Form(_ID, r"\d\d?\.?\d{3}\.?\d{3}-[\dK]", _stdnum("cl", "rut")),
    "Colombian NIT": Form(_TAX, r"\d{3}\.\d{3}\.\d{3}-\d", _stdnum("co", "nit")),
    "Portuguese card": Form(_ID, r"\d{8} ?\d ?[A-Z]{2}\d", _stdnum("pt", "cc")),
    "Brazilian CPF, printed": Form(_TAX, r"\d{3}\.\d{3}\.\d{3}-\d\d"),
    "Brazilian CPF": Form(_TAX, r"\d{9}-?\d\d", _stdnum("br", "cpf")),
    "Italian fiscal code": Form(_TAX, r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]"),
    "Dutch BSN": Form(_ID, r"\d{4}\.\d\d\.\d{3}", _stdnum("nl", "bsn")),
    "Polish PESEL": Form(_ID, r"\d{11}", _stdnum("pl", "pesel")),
    "Russian SNILS": Form(_ID, r"\d{3}-\d{3}-\d{3}[ -]\d\d"),
    "Russian passport": Form(Kind.PASSPORT, r"(?<=ери[яи] )\d\d ?\d\d,? (?:номер|№) ?\d{6}"),
    "Pakistani CNIC": Form(_ID, r"[1-7]\d{4}-\d{7}-\d"),
    "Russian INN": Form(_TAX, r"\d{12}", _stdnum("ru", "inn")),
    "Turkish identity": Form(_ID, r"\d{11}", _stdnum("tr", "tckimlik")),
    "Indonesian NIK": Form(_ID, r"\d{16}", _stdnum("id", "nik")),
    "Indonesian NPWP": Form(_TAX, r"\d\d\.\d{3}\.\d{3}\.\d-\d{3}\.\d{3}"),
    "Chinese resident": Form(_ID, rf"[1-8]\d{{5}}(?:19|20){_DATE}\d{{3}}[\dX]"),
    "Hong Kong identity": Form(_ID, r"[A-Z]{1,2}\d{6} ?\([\dA]\)"),
    "Singapore NRIC": Form(_ID, r"[STFGM]\d{7}[A-Z]"),
    "Japanese My Number": Form(_ID, r"\d{4}[ -]\d{4}[ -]\d{4}", _stdnum("jp", "in_")),
    "Korean resident": Form(_ID, rf"{_DATE}-[1-8]\d{{6}}"),
    "Emirates ID": Form(_ID, r"784-?(?:19|20)\d\d-?\d{7}-?\d", _passes_luhn),
    "Emirates ID, printed": Form(_ID, r"784-(?:19|20)\d\d-\d{7}-\d"),
    "Egyptian identity": Form(_ID, rf"[23]{_DATE}(?:[0-2]\d|3[1-5]|88)\d{{5}}"),
}
KINDS = tuple(dict.fromkeys(form.kind for form in _FORMS.values()))
_FLAGS = re.IGNORECASE | re.ASCII
_ALONE = r"(?<![0-9A-Za-z+#])(?<!\d[-. ])(?:{})(?![0-9A-Za-z]|[-. ]\d)"
_PATTERNS = [(form, re.compile(_ALONE.format(form.pattern), _FLAGS)) for form in _FORMS.values()]
_ANY_FORM = re.compile(_ALONE.format("|".join(form.pattern for form in _FORMS.values())), _FLAGS)
_FOUR_DIGITS = re.compile(r"\d(?:[ .]?\d){3}|\d{3}-\d|\d\d[A-Z]\d\d", re.IGNORECASE)
_REACH_OF_A_REFERENCE = 40


def find_national_numbers(scan: Scan) -> Iterator[Hit]:
    if not scan.has_digits or not _FOUR_DIGITS.search(scan.text):
        return
    text = scan.without_everyday_numbers
    for candidate in _ANY_FORM.finditer(text):
        for form, pattern in _PATTERNS:
            match = pattern.match(text, candidate.start())
            if not match or (form.check and not form.check(match[0].upper())):
                continue
            if not _is_called_something_else(scan, match):
                yield Hit(*match.span(), form.kind, LIKELY + 0.1)
                break


def _is_called_something_else(scan: Scan, match: re.Match[str]) -> bool:
    label = scan.labels.attached(*match.span())
    if isinstance(label, Harmless) or label is Kind.PHONE or scan.is_quantity(match.end()):
        return True
    return match[0].replace(" ", "").isdigit() and scan.labels.mentioned_near(
        Harmless.REFERENCE, match.start(), within=_REACH_OF_A_REFERENCE
    )
