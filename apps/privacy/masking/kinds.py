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

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Kind.EMAIL: "Email addresses",
    Kind.PHONE: "Phone numbers",
    Kind.ADDRESS: "Street addresses",
    Kind.SSN: "US Social Security numbers",
    Kind.CARD: "Card numbers",
    Kind.CARD_CODE: "Card security codes",
    Kind.CARD_EXPIRY: "Card expiry dates",
    Kind.IP: "IP addresses",
    Kind.PASSWORD: "Passwords",
    Kind.ACCESS_KEY: "Cloud access keys",
    Kind.SECRET_KEY: "Cloud secret keys",
    Kind.PASSPORT: "Passport numbers",
    Kind.DRIVER_LICENSE: "Driver’s license numbers",
    Kind.BANK_ACCOUNT: "Bank account numbers",
    Kind.IBAN: "IBANs",
    Kind.API_TOKEN: "API tokens",
    Kind.NATIONAL_ID: "Identity numbers",
    Kind.TAX_ID: "Tax numbers",
    Kind.HEALTH_ID: "Health numbers",
    Kind.OTHER_SECRET: "Other secrets that this service is set up to find",
}

CONTACT_KINDS = frozenset({Kind.EMAIL, Kind.PHONE, Kind.ADDRESS})
PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(kind.name for kind in Kind)})_\d{{1,6}}\]")
