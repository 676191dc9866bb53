"""Labels that look unlike the rest of their person."""

from collections import Counter

from annotator.protocol.hunts.forms import Forms, name_words
from annotator.protocol.hunts.profile import EXAMPLES, Profile
from annotator.protocol.rows import BATCH_ROWS, BatchRow, Occurrence, fold_copies, shown_row
from cdc_core.text.folding import plain

_FEWEST_LABELS = 5
_RARE = 0.1  # the share of a person's labels below which a spelling is not taken to be theirs
_USUALLY = 0.8


def outliers(profile: Profile) -> list[BatchRow]:
    """The most suspect first, each with the reason in `why`."""
    spellings = profile.forms.labelled
    if spellings.total() < _FEWEST_LABELS:
        return []
    usual = Counter(
        {each: count for each, count in spellings.items() if count > max(1, _RARE * spellings.total())}
    )
    forms = Forms(profile.forms.typed, usual)
    odd = {each for each in spellings if (form := forms.of(each, tagged=True)) is None or form.most < 0.05}
    suspects = profile.occurrences([m for m, text in profile.labels.items() if plain(text) in odd][:EXAMPLES])

    def fits(occurrence: Occurrence, counted: bool) -> bool:
        clues = profile.clues(occurrence)
        return any(profile.weights.get(clue, 0) > 1 and profile.sightings[clue] > counted for clue in clues)

    fitting = {each.mention: fits(each, False) for each in suspects}
    fitting |= {each.mention: fits(each, True) for each in profile.examples}
    context_tells = sum(fitting.values()) >= _USUALLY * len(fitting)
    found: list[tuple[int, BatchRow]] = []
    for row in fold_copies({each.mention: each for each in suspects + profile.examples}.values()):
        spelling, alone = row[0].spelling, not fitting[row[0].mention]
        full = len(name_words(spelling)) > 1
        if spelling in odd and full and forms.names:
            rank, why = 0, "a different full name"
        elif spelling in odd and alone:
            rank, why = 1, "neither the spelling nor the context is like their others"
        elif alone and context_tells and not full and spelling in forms.firsts:
            rank, why = 2, "only a first name, and no context in common with their others"
        else:
            continue
        found.append((rank, shown_row(row, "outlier", doubtful=True, why=why)))
    return [row for _, row in sorted(found, key=lambda item: item[0])[:BATCH_ROWS]]
