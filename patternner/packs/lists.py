"""A language's word lists, from the Unicode CLDR."""

from collections.abc import Iterable

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name

_CLDR = "the Unicode CLDR, Unicode License v3"
_MAJOR_CURRENCIES = ("USD", "GBP", "JPY", "CNY", "CHF", "RUB", "INR", "MXN", "SEK", "DZD", "BRL")
_NOT_PLACES = ("ZZ", "XA", "XB", "QO", "UN", "001")


def locale_lists(language: str) -> dict[str, str]:
    """The text of each list, by name. There are none for a language that the CLDR lacks."""
    try:
        locale = Locale.parse(language)
    except UnknownLocaleError:
        return {}
    lists = {
        "country": [name for code, name in locale.territories.items() if code not in _NOT_PLACES],
        "month": _calendar_names(locale.months),
        "weekday": _calendar_names(locale.days),
        "currency": _currencies(locale),
        "language": [name for code, name in locale.languages.items() if len(code) == 2],
    }
    return {name: list_text(_CLDR, entries) for name, entries in lists.items() if entries}


def list_text(source: str, entries: Iterable[str]) -> str:
    lines = sorted({entry.strip() for entry in entries if not set(entry) & set("(/[")})
    return "\n".join([f"# From {source}. See NOTICE.", *lines, ""])


def _calendar_names(names: dict) -> list[str]:
    """Some languages inflect a month in a date."""
    return [name for use in ("format", "stand-alone") for name in names[use]["wide"].values()]


def _currencies(locale: Locale) -> list[str]:
    """Full names in both numbers, and the bare nouns of the major ones: US dollars, dollars."""

    def names(*codes: str) -> list[str]:
        return [get_currency_name(code, n, locale).lower() for code in codes for n in (1, 2)]

    # The noun is the word that the Canadian and the Australian dollar share.
    noun = 0 if names("CAD")[0].split()[0] == names("AUD")[0].split()[0] else -1
    # A currency that has no name in the language goes by its code.
    full = [name for name in names(*locale.currencies) if len(name) > 3 or not name.isascii()]
    return [*full, *(name.split()[noun] for name in names(*_MAJOR_CURRENCIES)), *"$€£¥"]
