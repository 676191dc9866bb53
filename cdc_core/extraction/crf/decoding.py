"""Viterbi decoding, compiled."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from cdc_core.compiling import compiled
from cdc_core.extraction.crf.features import BEGIN, INSIDE, OUTSIDE


@partial(compiled, nogil=True)
def best_labels(
    words: NDArray[np.int32],
    lengths: NDArray[np.int64],
    scores: NDArray[np.float32],
    transitions: NDArray[np.float64],
) -> NDArray[np.int8]:
    """The label of each token of texts laid end to end. `scores` is by word, offset and label;
    word 0 is the edge of a text."""
    labels = np.zeros(len(words), np.int8)
    came_from = np.zeros((len(words), 3), np.int8)
    before, after = np.empty(3), np.empty(3)
    reach = scores.shape[1] // 2
    end = 0
    for length in lengths:
        start, end = end, end + length
        for at in range(start, end):
            for label in (OUTSIDE, BEGIN, INSIDE):
                if at == start:
                    total = -np.inf if label == INSIDE else 0.0
                else:
                    total = -np.inf
                    for previous in range(3):
                        if before[previous] + transitions[previous, label] > total:
                            total = before[previous] + transitions[previous, label]
                            came_from[at, label] = previous
                for offset in range(-reach, reach + 1):
                    word = words[at + offset] if start <= at + offset < end else 0
                    total += scores[word, offset + reach, label]
                after[label] = total
            before, after = after, before
        if length:
            labels[end - 1] = np.argmax(before)
            for at in range(end - 1, start, -1):
                labels[at - 1] = came_from[at, labels[at]]
    return labels
