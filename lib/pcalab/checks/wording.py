"""What the text on a figure refers to, however it is worded."""

import re
import unicodedata
from collections.abc import Sequence

_COUNTING = [
    r"first|one|i|一",
    r"second|two|ii|二",
    r"third|three|iii|三",
]
_BESIDE_THE_POINT = re.compile(
    r"""[\d.]+\s*\\?%             # a share of the variance
      | \d+\.\d+                  # an eigenvalue
      | (?<![a-z\d])[23]\s*-?d\b  # 2-D, W_3D
      | z_pca[23]?(?=\s*\[|\W+\w) # the name of the array, if more follows
      | \bof\s+\d+""",
    re.VERBOSE,
)
_FEATURE = re.compile(r"\W*(a|attr(ibute)?|feature)[\W_]*\d+\W*")


def component(label: str) -> int | None:
    """The number of the component that an axis label names, as in "PC 2 (19%)" or "second axis"."""
    text = unicodedata.normalize("NFKC", label).lower()
    if _FEATURE.fullmatch(text):
        return None
    if plain := re.search(r"(?<![a-z])pc[ _$}{-]*(\d)(?!\d|[\d.]*\s*\\?%)", text):
        return int(plain[1])
    text = _BESIDE_THE_POINT.sub(" ", text)
    mentions = [(found.start(), int(found[0])) for found in re.finditer(r"\d{1,6}", text)]
    for number, words in enumerate(_COUNTING, start=1):
        if found := re.search(rf"(?:(?<![a-z])|(?<=pc))(?:{words})(?![a-z])", text):
            mentions.append((found.start(), number))
    if mentions:
        return min(mentions)[1]
    return 1 if re.search(r"leading|largest|greatest|most|main|top|primary", text) else None


def named_class(text: str, classes: Sequence[object]) -> int | None:
    """The position in `classes` of the one that a legend entry names."""
    number = re.search(r"\d+(\.\d+)?", text)
    named = [
        position
        for position, name in enumerate(classes)
        if (
            name.lower() in text.lower()
            if isinstance(name, str)
            else number and name == float(number[0])
        )
    ]
    return max(named, key=lambda position: len(str(classes[position])), default=None)
