import re
from enum import StrEnum


class Kind(StrEnum):
    """What a placeholder stands for. The member's name is the placeholder's: `[PHONE_1]`."""

    EMAIL = "email"
    PHONE = "phone"
    ADDRESS = "address"
    SSN = "ssn"
    CARD = "card"
    CARD_CODE = "card_code"
    CARD_EXPIRY = "card_expiry"
    IP = "ip"
    PASSWORD = "password"
    ACCESS_KEY = "access_key"
    SECRET_KEY = "secret_key"
    PASSPORT = "passport"
    DRIVER_LICENSE = "driver_license"
    BANK_ACCOUNT = "bank_account"
    IBAN = "iban"
    API_TOKEN = "api_token"
    NATIONAL_ID = "national_id"
    TAX_ID = "tax_id"
    HEALTH_ID = "health_id"
    OTHER_SECRET = "other_secret"


CONTACT_KINDS = frozenset({Kind.EMAIL, Kind.PHONE, Kind.ADDRESS})
PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(kind.name for kind in Kind)})_\d{{1,6}}\]")
