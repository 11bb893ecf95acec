import hashlib

import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from eba.core.hashing import LARGEST_INTEGER, digest

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-LARGEST_INTEGER, LARGEST_INTEGER)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@settings(max_examples=200)
@given(VALUES)
@example([1.0, -0.0, 1e-4, 0.1 + 0.2, 4503599627370495.5, '\x00\x1f\x7f\u2028"\\/\n\U0001f600'])
@example([9e-5])
@example([1e21, 1e16])
@example({"\uffff": 1, "\U0001f600": 2})
def test_a_digest_is_that_of_the_reference_librarys_bytes(value):
    assert digest(value) == hashlib.sha256(rfc8785.dumps(value)).hexdigest()


@pytest.mark.parametrize(
    "value", [float("nan"), float("inf"), LARGEST_INTEGER + 1, {1: 2}, "\ud800", {1}]
)
def test_what_has_no_canonical_form_is_refused(value):
    with pytest.raises(rfc8785.CanonicalizationError):
        digest([value])
