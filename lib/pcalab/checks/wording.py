"""What the text on a figure refers to, however it is worded."""

import re
import unicodedata
from collections.abc import Sequence

_ORDINALS = [
    re.compile(rf"(?:(?<![a-z])|(?<=pc))(?:{words})(?![a-z])")
    for words in (
        r"first|one|i|一|primer\w*|primeir[ao]|prim[ao]|premi[eè]re?|erste\w?|1(?:st|nd|rd)",
        r"second[aeo]?|two|ii|二|segund[ao]|deuxi[eè]me|zweite\w?|2(?:st|nd|rd)",
        r"third|three|iii|三|tercer\w*|terceir[ao]|terz[ao]|troisi[eè]me|dritte\w?|3(?:st|nd|rd)",
    )
]
_BESIDE_THE_POINT = re.compile(
    r"""\d+([.,]\d+)?\s*\\?%      # a share of the variance
      | (?<!pc)(?<!pc\ )\d+\.\d+  # an eigenvalue
      | (?<![a-z\d])[23]\s*-?d\b  # 2-D, W_3D
      | z_pca[23]?(?=\s*\[|\W+\w) # the name of the array, if more follows
      | \bof\s+\d+""",
    re.VERBOSE,
)
_COUNTED = re.compile(r"(?:pca?|comp\w*?|dim\w*?|axis|score|vector)[ _$#{}-]*(\d{1,6})")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_SOMETHING_ELSE = re.compile(r"\W*(a|attr(ibute)?|feature|class|label|cultivar)[\W_]*\d")


def component(label: str) -> int | None:
    """The number of the component that an axis label names, as in "PC 2 (19%)" or "second axis"."""
    text = _BESIDE_THE_POINT.sub(" ", unicodedata.normalize("NFKC", label).lower())
    mentions = [(found.start(), int(found[1])) for found in _COUNTED.finditer(text)]
    for number, ordinal in enumerate(_ORDINALS, start=1):
        if found := ordinal.search(text):
            mentions.append((found.start(), number))
    if mentions:
        return min(mentions)[1]
    if _SOMETHING_ELSE.match(text):
        return None
    if found := re.search(r"\d{1,6}", text):
        return int(found[0])
    return 1 if re.search(r"leading|largest|greatest|most|main|top|primary", text) else None


def named_class(text: str, classes: Sequence[object], shift: int = 0) -> int | None:
    """The position in `classes` of the one that a legend entry names, counting `shift` up."""
    number = _NUMBER.search(text)
    named = [
        position
        for position, name in enumerate(classes)
        if (
            name.lower() in text.lower()
            if isinstance(name, str)
            else number and name == float(number[0]) - shift
        )
    ]
    return max(named, key=lambda position: len(str(classes[position])), default=None)
