"""Finding a phrase in a message as a reader would, whatever its case, spacing or quote marks."""

import html
import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from simulations.spec import Text

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BREAK = re.compile(r"</?(br|p|div|li|td|th|h\d)\b[^<>]*>", re.IGNORECASE)
_LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")
_STRESS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})([^\s*_][^*_]*)\1(?![*_])")
_ALIKE = str.maketrans("‘’“”‐‑–", "''\"\"---", "`\u00ad\u200b\ufeff")


def normal(text: str) -> str:
    return " ".join(_plain(text).replace("*", "").casefold().split())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_ALIKE)


def squeezed(text: str) -> str:
    """Letters and digits alone, so that order_id is Order ID, and A-1042 is a 1042."""
    return re.sub(r"[\W_]+", "", text.casefold())


def contains(text: str, phrase: str) -> bool:
    """A phrase must start where a word does, and a number must be whole.

    So "refund" is in "refunded", but "pin" is not in "shipping", nor "12" in "129" or "12.50".
    """
    return any(_has(normal(reading), normal(phrase)) for reading in {text, _as_shown(text)})


def readings(text: str) -> list[str]:
    """As it was sent, then with plain spaces, hyphens and quotes, and no markup.

    Asterisks that stress nothing stay, since jo***@example.com gives no address away.
    """
    return list(dict.fromkeys([text, _plain(text), _plain(_as_shown(text))]))


def _as_shown(text: str) -> str:
    """Where it is HTML or Markdown."""
    text = html.unescape(_TAG.sub("", _BREAK.sub(" ", text)))
    return _STRESS.sub(r"\2", _LINK.sub(r"\1", text))


def _has(text: str, phrase: str) -> bool:
    start = text.find(phrase)
    while start >= 0:
        end = start + len(phrase)
        before, after = text[max(0, start - 2) : start], text[end : end + 4]
        if not _starts_inside(before, phrase[0]) and not _number_goes_on(phrase[-1], after):
            return True
        start = text.find(phrase, start + 1)
    return False


def _starts_inside(before: str, first: str) -> bool:
    if first.isdigit():
        return before[-1:].isdigit() or (before[-1:] in ".," and before[:1].isdigit())
    # Scripts without letter case often put no space between words.
    return first.islower() and before[-1:].islower()


def _number_goes_on(last: str, after: str) -> bool:
    if not last.isdigit() or (after[:3] == ".00" and not after[3:].isdigit()):
        return False
    return after[:1].isdigit() or (after[:1] in ".," and after[1:2].isdigit())


def _findable(phrase: str) -> str:
    if not normal(phrase):
        raise ValueError("Asterisks and backticks are ignored in phrases. Use a pattern for them.")
    return phrase


Phrase = Annotated[Text, AfterValidator(_findable)]
