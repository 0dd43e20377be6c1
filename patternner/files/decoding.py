"""Decoding bytes to text, in a named encoding or in the likeliest one for the language."""

from typing import NamedTuple

from charset_normalizer import from_bytes

from patternner.errors import PatternnerError

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_MULTIBYTE = ("gb18030", "big5", "cp932", "euc_jp", "cp949")
_LEGACY_BY_LANGUAGE = {
    "": ["cp1252", "gb18030", "euc_jp"],
    "zh": ["gb18030", "big5"],
    "ja": ["cp932", "euc_jp"],
    "ko": ["cp949"],
    "el": ["cp1253"],
    "tr": ["cp1254"],
    "he": ["cp1255"],
    **{code: ["cp1250"] for code in ("cs", "hr", "hu", "pl", "ro", "sk", "sl")},
    **{code: ["cp1251"] for code in ("bg", "mk", "ru", "uk")},
    **{code: ["cp1256"] for code in ("ar", "fa")},
    **{code: ["cp1257"] for code in ("et", "lt", "lv")},
}


class DecodedText(NamedTuple):
    text: str
    guess: str | None = None
    """The encoding, if it is one of the legacy ones, which can only be guessed."""


class Undecodable(PatternnerError):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def decode(data: bytes, encoding: str | None = None, language: str | None = None) -> str:
    return decode_with_guess(data, encoding, language).text


def decode_with_guess(
    data: bytes, encoding: str | None = None, language: str | None = None, legacy: str | None = None
) -> DecodedText:
    """The text without its byte-order mark.

    `legacy` narrows the language's encodings to one, for a scrap too short to be judged alone.
    """
    if encoding:
        try:
            return DecodedText(data.decode(encoding).removeprefix("\ufeff"))
        except LookupError:
            raise PatternnerError(
                f"there is no encoding named {encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None
        except UnicodeError as error:
            cause = f"this is not {encoding} text ({error}). Change or leave out --encoding."
            raise Undecodable(cause, data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None
    usual = _LEGACY_BY_LANGUAGE.get((language or "")[:2].lower(), ["cp1252"])
    candidates = _UNICODE + ([legacy] if legacy else usual)
    # No threshold, and UTF-8 ahead of the ranking: odd-looking text is still text.
    matches = from_bytes(
        data, cp_isolation=candidates, threshold=float("inf"), preemptive_behaviour=False
    )
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None or best.encoding not in _UNICODE:
        _refuse_damaged_utf8(data, best.encoding if best else "ascii", legacy)
    if best is None:
        raise Undecodable(
            f"this is not text in any of {', '.join(candidates)}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        )
    return DecodedText(str(best), None if best.encoding in _UNICODE else best.encoding)


def _refuse_damaged_utf8(data: bytes, guess: str, legacy: str | None) -> None:
    """Refuse UTF-8 with a few stray bytes. Read as the `guess`, all its accents would be garbled.

    The library cannot tell: it drops UTF-8 at the first bad byte, and nearly any bytes are valid
    in a legacy encoding. This check only ever refuses. It never chooses an encoding.
    """
    sound = data.decode(errors="ignore")
    strays = len(data) - len(sound.encode())
    plain = len(sound.encode("ascii", "ignore"))
    # Bytes of other encodings pass for UTF-8 by chance, but seldom most of them, and hardly ever
    # as a letter of their own alphabet.
    is_mostly_utf8 = len(sound) - plain >= strays
    if guess in _MULTIBYTE:
        is_damaged = is_mostly_utf8 and not legacy
    else:
        # A majority alone would pass one UTF-8 é among pasted cp1252 quotes, and a single letter
        # would refuse a long cp1251 text for the one pair of its bytes that is UTF-8 by chance.
        is_damaged = is_mostly_utf8 or len(sound.encode(guess, "ignore")) - plain >= strays / 50
    if not is_damaged:
        return
    try:
        data.decode()
    except UnicodeDecodeError as error:
        raise Undecodable(
            f"this is UTF-8 but for {strays:,} stray byte{'s' * (strays > 1)}, such as "
            f"0x{data[error.start]:02X} on this line. Retype that character and save as UTF-8, "
            "or give --encoding if the file is in another.",
            data.count(b"\n", 0, error.start) + 1,
        ) from None
