import re
from enum import StrEnum

from django.utils.translation import gettext_noop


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
    Kind.EMAIL: gettext_noop("Email addresses"),
    Kind.PHONE: gettext_noop("Phone numbers"),
    Kind.ADDRESS: gettext_noop("Street addresses"),
    Kind.SSN: gettext_noop("US Social Security numbers"),
    Kind.CARD: gettext_noop("Card numbers"),
    Kind.CARD_CODE: gettext_noop("Card security codes"),
    Kind.CARD_EXPIRY: gettext_noop("Card expiry dates"),
    Kind.IP: gettext_noop("IP addresses"),
    Kind.PASSWORD: gettext_noop("Passwords"),
    Kind.ACCESS_KEY: gettext_noop("Cloud access keys"),
    Kind.SECRET_KEY: gettext_noop("Cloud secret keys"),
    Kind.PASSPORT: gettext_noop("Passport numbers"),
    Kind.DRIVER_LICENSE: gettext_noop("Driver’s license numbers"),
    Kind.BANK_ACCOUNT: gettext_noop("Bank account numbers"),
    Kind.IBAN: gettext_noop("IBANs"),
    Kind.API_TOKEN: gettext_noop("API tokens"),
    Kind.NATIONAL_ID: gettext_noop("Identity numbers"),
    Kind.TAX_ID: gettext_noop("Tax numbers"),
    Kind.HEALTH_ID: gettext_noop("Health numbers"),
    Kind.OTHER_SECRET: gettext_noop("Other secrets that this service is set up to find"),
}

CONTACT_KINDS = frozenset({Kind.EMAIL, Kind.PHONE, Kind.ADDRESS})
PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(kind.name for kind in Kind)})_\d{{1,6}}\]")
