"""Self-contained HTML pages. Whatever is put into one is escaped."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from pcalab_instructor.course.results import number
from pcalab_instructor.pages import prose

TEMPLATES = Path(__file__).parent / "templates"
LONGEST_COLOURED = 5_000  # Colouring takes more than linear time on some texts.
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)
# IPython's `!` and `?` are no errors, though they are not Python.
_COLOURS = _FORMATTER.get_style_defs(".code") + "\n.code .err { border: none }"


@lru_cache(maxsize=4_096)
def coloured(code: str) -> str:
    return code if len(code) > LONGEST_COLOURED else Markup(highlight(code, _LEXER, _FORMATTER))


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters.update(number=number, coloured=coloured)
_ENVIRONMENT.globals.update(prose=prose, code_colours=Markup(_COLOURS))


def load(*templates: str) -> None:
    for name in templates:
        _ENVIRONMENT.get_template(name)


def render(template: str, **values: Any) -> bytes:
    return _ENVIRONMENT.get_template(template).render(values).encode(errors="replace")
