import math

import pytest

from cdc_core.documents import Document, Span
from cdc_core.resolvers.learned import names
from cdc_core.resolvers.learned.model import LearnedModel
from cdc_core.resolvers.learned.names import AGREEING, CLASH, CONTAINED, LOOSE, SAME, UNRELATED
from cdc_core.resolvers.learned.resolver import LearnedResolver
from tests.support.plain_learned import link_probability


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Roger Federer", "RogerFederer", SAME),
        ("Dr. José Mourinho's", "JOSE  mourinho", SAME),
        ("🐝", "🐝", SAME),
        ("Roger Federer", "Federer", CONTAINED),
        ("Иван Петров", "петров", CONTAINED),
        ("John F. Kennedy", "John Kennedy", CONTAINED),
        ("Bob Dylan", "Robert Dylan", AGREEING),
        ("R. Federer", "Roger Federer", AGREEING),
        ("Amy Whinehouse", "Amy Winehouse", AGREEING),
        ("Kun Aguero", "Sergio Aguero", LOOSE),
        ("Gervinho", "Gerviniho", LOOSE),
        ("Bill Clinton", "Hillary Clinton", CLASH),
        ("Roger Federer", "Roger Moore", CLASH),
        ("Daniel", "Danielle", UNRELATED),
        ("J", "J. Cole", UNRELATED),
        ("李娜", "王芳", UNRELATED),
    ],
)
def test_how_two_names_relate(first, second, expected):
    one, other = names.describe_names([first, second])
    assert names.relate(one, other, names.nickname_table())[0] == expected
    assert names.relate(other, one, names.nickname_table())[0] == expected


@pytest.mark.parametrize(
    "name", ["Roger Federer", "Federer", "R. Federer", "Fed Federer", "Roger Federrer", "Roger Moore"]
)
def test_the_plain_scorer_equals_the_compiled_one(name):
    model = LearnedModel(threshold=0.0, weights=LearnedModel.load().weights)
    resolver = LearnedResolver(model=model)
    resolver.resolve(Document("1", "Roger Federer wins tennis final"), Span(0, 13))
    found = resolver.explain(Document("2", f"{name} loves tennis"), Span(0, len(name)))
    plain = link_probability(model, name, "Roger Federer", found.context_similarity or 0.0)
    assert math.isclose(plain, found.score or 0.0)
