import time
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from pcalab_instructor.course.variables import names_of, parse

FORMS = ["{}({})", "{}[{}]", "[{}, *{}]", "({}).a + {}", "(b := {}) or {}"]
SCOPED = ["(lambda a={}: {})", "[{} for c in {}]"]
EXPRESSIONS = st.recursive(
    st.sampled_from("abcd"),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS + SCOPED), inner, inner),
    max_leaves=6,
)


class Garbage:
    """Hands over to another thread when it is collected, as it will be during a parse."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        time.sleep(0.001)


def test_threads_can_parse_at_once():
    def count(depth):
        if depth:
            return count(depth - 1)
        Garbage()
        return len(parse("x = f(g(1))\n" * 300).body)

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(count, range(40))) == {300}


@given(st.sampled_from(["", "a = ", "a, *d = ", "c.a = b[d] = "]), EXPRESSIONS)
def test_a_plain_statement_has_the_names_that_pythons_symbol_table_gives(target, expression):
    plain, nested = parse(f"{target}{expression}\nif 1: {target}{expression}").body
    assert names_of(plain) == names_of(nested)
