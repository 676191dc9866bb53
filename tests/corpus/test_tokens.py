import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.corpus.tokens import author_token, spaced_terms, tokens

PIECES = [*"aB9_@#＠ '-:/.\n\"*éß́½™🐝🏽️\u200d中がकि…ﷺİ", "http://", "HTTPS://t.co/x", "Roger"]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=12).map("".join))
def test_the_fast_tokeniser_agrees_with_the_plain_one(text):
    assert spaced_terms(text).split() == [token.term for token in tokens(text)]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("JOSÉ jose\u0301 𝐑𝐨𝐠𝐞𝐫", "jose jose roger"),
        ("O’Brien's T-Swift", "o brien s t swift"),
        (".@Roger_F: #RogerFederer#USOpen me@example", "@roger_f #rogerfederer usopen me example"),
        ("see (https://t.co/AbC).", "see https://t.co/abc"),
        ("go🐝👍🏽❤️", "go 🐝 👍 ❤"),
        ("习近平 Путин", "习 近 平 путин"),
        ("मोदी जी", "मोदी जी"),
    ],
)
def test_terms(text, terms):
    assert spaced_terms(text).split() == terms.split()


def test_authors_differ_by_punctuation_but_not_by_case_or_sign():
    assert author_token("@Ann_B") == author_token("ann_b") != author_token("ann.b")
