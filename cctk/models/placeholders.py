"""Web addresses, e-mail addresses and dates as one token each, so that a model can generalise."""

import re

import pandas as pd

from cctk.models.config import RunConfig

_PATTERNS = {
    "URL": r"(?:https?://|www\.)\S*[\w/]",
    "EMAIL": r"\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+",
    "DATE": r"\d{4}-\d\d?-\d\d?\b|\d\d?(?P<gap>[/.-])\d\d?(?P=gap)(?:\d{4}|\d\d)\b",
}
_ANY = re.compile(
    "|".join(rf"\b(?P<{token}>{pattern})" for token, pattern in _PATTERNS.items()), re.IGNORECASE
)


def with_placeholders(text: str) -> str:
    """Dates are those in figures, which read alike in every language.

    >>> with_placeholders("See https://example.org/a?b=1, or ask ana@example.org by 3/12/2020.")
    'See URL, or ask EMAIL by DATE.'
    """
    return _ANY.sub(lambda match: str(match.lastgroup), text)


def prepared(comments: pd.DataFrame, config: RunConfig) -> pd.DataFrame:
    """The comments as this run's model reads them, in training and ever after."""
    if not config.placeholders:
        return comments
    texts = comments.filter(["text", "parent"])
    return comments.assign(**{name: texts[name].map(with_placeholders) for name in texts})
