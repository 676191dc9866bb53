"""The trained scorer for one pair of mentions, in plain Python: nothing is compiled."""

import math

from cdc_core.resolvers.learned import names


def link_probability(model, name, known_name, context):
    """That a mention in a short post is someone known by one mention, if nobody else fits the name.

    `context` is the cosine of their contexts, without the names' own words.
    """
    one, other = names.describe_names([name, known_name])
    relation, rarity = names.relate(one, other, names.nickname_table())
    if relation < names.LOOSE:
        return 0.0
    spelling = 1.0 if relation == names.SAME else names.pair_cosine(one["pairs"], other["pairs"])
    signs = {
        "same_name": relation == names.SAME,
        "contained": relation == names.CONTAINED,
        "same_last_word": relation == names.SAME or names.last_word(one) == names.last_word(other),
        "spelling": spelling,
        "first_word_differs": relation == names.LOOSE and min(one["count"], other["count"]) > 1,
        "rarity": rarity,
        "one_word": one["count"] == 1,
        "best_context": math.sqrt(context),
        "mean_context": math.sqrt(context),
    }
    log_odds = model.weights["bias"] + sum(model.weights[sign] * value for sign, value in signs.items())
    return (1 + math.tanh(log_odds / 2)) / 2
