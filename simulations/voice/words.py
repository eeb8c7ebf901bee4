"""Between what is written and what is spoken."""

import html
import re
from typing import NamedTuple

from simulations.languages import base_language
from simulations.phrases import normal

KEYS = re.compile(r"\[\s*press(?:es)?\s*:?([\d*#\s,-]*[\d*#][\s,-]*)\]", re.IGNORECASE | re.ASCII)
_ENDINGS = "com|org|net|io|ai|app|dev|gov|edu|info|shop|co|uk|de|fr|es|nl|eu|ly|ca|au|br|jp"
_URL = re.compile(
    rf"(?:\b(?:https?://|www\.)|(?<![@\w.-])[\w-]+(?:\.[\w-]+)*\.(?:(?:{_ENDINGS})\b|[a-z]{{2,}}(?=/\w)))"
    r"(?:\S*[^\s.,;:!?)\]>\"'”])?",
    re.IGNORECASE,
)
_SPOKEN_URL = re.compile(
    rf"\b(?:h\W?t\W?t\W?p|w\W?w\W?w|dot (?:{_ENDINGS})|slash \w+ slash|colon slash)\b", re.I
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|[*`]+|^[ \t]*(?:#+|[-•>]) ", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?…])\s+|(?<=\d[.!?])\s+(?=\D)|(?<=[。！？])|\n+")
# Not an amount or a decimal, which is read as a number.
_LONG_NUMBER = re.compile(r"(?<![\d$€£¥])(?<!\d[.,])-?(\d{4,})(?![\d%]|[.,]\d)")
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
_AMOUNT = re.compile(r"([$€£])(\d{1,9}(?:,\d{3}){0,3})(?:\.(\d\d))?(?!\d|[.,]\d)")
_SPELT_NUMBER = re.compile(r"(?<![\d$€£¥])\d(?:(?:[ -]|[,.] )+\d(?!\d|[.,]\d)){2,}")
_HOLD = re.compile(
    r"\b(?:(?:one|a) (?:moment|second|sec|minute)|hold on|hang on|please (?:hold|wait)"
    r"|(?:un|um|einen|een) (?:moment|momento|instant|augenblick|attimo|ogenblik))"
    r"(?:\W*$|,| (?:please|while|bitte|por favor|s'il)\b)"
    r"|\b(?:bear with me|let me (?:check|look|see|pull|find)|still (?:working|checking|looking))\b"
)
_CUTS_IN = re.compile(r"\b(?:stop|wait|no|sorry|what|hello|help|halt|nein|non|espere|perdone)\b")
_WORD = re.compile(r"\d|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+")
_NUMBER_WORDS = {"en", "de", "es", "fr", "it", "nl", "pt"}


class Stock(NamedTuple):
    """What a caller, or a text agent's voice, says of its own accord."""

    hello: str
    wait: str
    be_brief: str
    working: str
    not_caught: str
    still_there: str
    keypad: str
    website: str


_STOCK = {
    "en": Stock(
        "Hello? Are you there?",
        "Sorry, wait. Can you say that again?",
        "Sorry, can you keep it short?",
        "One moment, I am still working on it.",
        "Sorry, I did not catch that.",
        "Are you still there?",
        "You can also type the number on your keypad.",
        "our website",
    ),
    "de": Stock(
        "Hallo? Sind Sie noch da?",
        "Entschuldigung, können Sie das wiederholen?",
        "Entschuldigung, geht es auch kürzer?",
        "Einen Moment, ich bin noch dabei.",
        "Das habe ich leider nicht verstanden.",
        "Sind Sie noch da?",
        "Sie können die Nummer auch über die Tastatur eingeben.",
        "unsere Website",
    ),
    "es": Stock(
        "¿Hola? ¿Sigue ahí?",
        "Perdone, ¿puede repetirlo?",
        "Perdone, ¿puede ser más breve?",
        "Un momento, sigo con ello.",
        "Perdone, no le he entendido.",
        "¿Sigue ahí?",
        "También puede marcar el número en el teclado.",
        "nuestra página web",
    ),
    "fr": Stock(
        "Allô ? Vous êtes là ?",
        "Pardon, pouvez-vous répéter ?",
        "Pardon, pouvez-vous faire court ?",
        "Un instant, je m'en occupe.",
        "Pardon, je n'ai pas compris.",
        "Êtes-vous toujours là ?",
        "Vous pouvez aussi taper le numéro sur votre clavier.",
        "notre site",
    ),
}
MOST_SPOKEN = 2000  # characters of one message
MM_HM = "Mm-hmm."
_ASKS_FOR_NUMBER = re.compile(r"\b(?:number|digits|code)\b|nummer|número|numéro", re.IGNORECASE)


def stock_in(language: str) -> Stock:
    return _STOCK.get(base_language(language), _STOCK["en"])


def sentences_to_speak(written: str, language: str) -> list[str]:
    """With no markup, and no address read aloud."""
    plain = html.unescape(_MARKUP.sub("", _LINK.sub(r"\1", written[:MOST_SPOKEN])))
    parts = _SENTENCE_END.split(_URL.sub(stock_in(language).website, plain))
    return [part.strip() for part in parts if is_speakable(part)]


def url_in(text: str) -> str:
    found = _URL.search(text) or _SPOKEN_URL.search(text)
    return found[0] if found else ""


def pronounced(text: str, language: str) -> str:
    """Long numbers digit by digit, and amounts as they are said."""
    if base_language(language) == "en":
        text = _AMOUNT.sub(_said_amount, text)
    return _LONG_NUMBER.sub(lambda number: f" {', '.join(number[1])}", text)


def _said_amount(amount: re.Match[str]) -> str:
    whole = f"{int(amount[2].replace(',', '')):,}"
    return f"{whole} {_CURRENCIES[amount[1]]}" + (
        f" {int(amount[3])}" if int(amount[3] or 0) else ""
    )


def digits_joined(heard: str) -> str:
    return _SPELT_NUMBER.sub(lambda number: re.sub(r"\D", "", number[0]), heard)


def asks_for_number(text: str) -> bool:
    return any("?" in part and _ASKS_FOR_NUMBER.search(part) for part in _SENTENCE_END.split(text))


def is_more_than_a_murmur(heard: str) -> bool:
    """Of a short sound. Transcribers make many things of "mm-hm", but none of these."""
    return bool(_CUTS_IN.search(normal(heard)))


def is_speakable(text: str) -> bool:
    return any(map(str.isalnum, text))


def asks_to_hold(heard: str) -> bool:
    """Whether its last sentence says that the answer is still to come."""
    last = _SENTENCE_END.split(heard.strip())[-1]
    return "?" not in last and bool(_HOLD.search(normal(last)))


def words_in(text: str, language: str) -> list[str]:
    """As a listener would count them: each digit is one, however the number was written down."""
    return _WORD.findall(re.sub(r"(?<=\d)[.,]00\b|'", "", with_digits(text, language)))


def with_digits(text: str, language: str) -> str:
    from text_to_num import alpha2digit

    text, language = normal(text), base_language(language)
    if language in _NUMBER_WORDS:
        text = alpha2digit(text, language, 0)
    return re.sub(r"(?<=\d )oh\b|\boh(?= \d)", "0", text)
