import pytest

from annotator.protocol.batches.families import find_families
from annotator.protocol.batches.occurrences import occurrences_in
from annotator.protocol.rows import Occurrence, fold_copies
from tests.support.protocol import post

LONG = "what a final that was from [Roger] this afternoon"
NEWS = "[Roger Valdane] wins the final in five sets"


def folded(*posts):
    occurrences = [Occurrence(each, span.start, span.end) for each in posts for span in each.mentions]
    return sorted("".join(each.document.id for each in row) for row in fold_copies(occurrences))


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        ("I love [Roger]", "RT @Ann: I love [Roger]", ["ab"]),
        ("I love [Roger]", "RT @cat: I love [Roger]", ["a", "b"]),
        ("I love [Roger]", "I love [Roger]", ["a", "b"]),
        (LONG, LONG, ["a", "b"]),
        (LONG, f"RT @cat: RT @ann: {LONG}", ["ab"]),
        (f"{NEWS} http://t.co/1", f"{NEWS} http://t.co/2", ["ab"]),
        ("[Roger] beat [Roger]", "RT @ann: [Roger] beat [Roger]", ["ab", "ab"]),
    ],
)
def test_only_what_must_be_one_person_is_folded(first, second, rows):
    assert folded(post("a", first, author="ann"), post("b", second, author="bob")) == rows


def test_a_retweet_goes_with_the_post_that_it_repeats():
    posts = post("a", LONG, author="ann"), post("b", LONG, author="bob"), post("c", LONG, retweet_of="b")
    assert folded(*posts) == ["a", "bc"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("👨‍👩‍👧 JOSÉ and [José Ibarrondo]", [("José Ibarrondo", False), ("JOSÉ", True)]),
        ("go #jose, not Josefa or #joseforever", [("jose", True)]),
        ("met Jose Garcia today, and jose said hi", [("Jose Garcia", True), ("jose", True)]),
    ],
)
def test_unmarked_occurrences_are_found_as_words(text, found):
    assert [(each.written, each.missed) for each in occurrences_in(post("a", text), "jose")] == found


def test_a_family_takes_in_slips_but_not_other_surnames():
    qualifiers = [("hall",)] * 9 + [("hill",)] * 2 + [("halll",), ("hall", "jr")]
    assert {words: head[0] for words, head in find_families(qualifiers).items()} == {
        ("hall",): "hall",
        ("hill",): "hill",
        ("halll",): "hall",
        ("hall", "jr"): "hall",
    }
