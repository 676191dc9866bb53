"""Made-up documents full of ties, near names, odd characters and long texts."""

import random

from cdc_core.documents import Document, Span

FIRST = [
    "Roger",
    "roger",
    "ROGER",
    "Rog",
    "Jess",
    "Jessica",
    "José",
    "Jose\u0301",
    "Ｊｅｓｓ",
    "Иван",
    "李",
    "R",
    "aa",
]
LAST = [
    "",
    "",
    " Valdane",
    "  valdane",
    " Straße",
    " STRASSE",
    " 🚀",
    "aaaa",
    " Wolfeschlegelsteinhausenbergerdorff",
]
WORDS = [
    "the",
    "a",
    "Tennis",
    "tennis",
    "gig",
    "vote",
    "ﬁnal",
    "final",
    "x_1",
    "½",
    "İyi",
    "网球",
    "…",
    "𝐀ce",
    "\0",
    "É",
]


def awkward_stream(count, seed):
    rng = random.Random(seed)
    documents = []
    for number in range(count):
        if documents and rng.random() < 0.15:
            copied = rng.choice(documents)
            documents.append(Document(str(number), copied.text, mentions=copied.mentions))
            continue
        text, spans = "", []
        for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
            name = rng.choice(FIRST) + rng.choice(LAST)
            if rng.random() < 0.3:
                at = rng.randrange(len(name))
                name = name[:at] + rng.choice("abcdefghij -") + name[at + 1 :]
            spans.append(Span(len(text), len(text) + len(name), rng.choice(["PER"] * 5 + ["ORG"])))
            text += name + rng.choice([" ", ", ", "\n"])
        text += " ".join(rng.choices(WORDS, k=rng.randrange(6)))
        if rng.random() < 0.04:
            text += " " + " ".join(f"w{rng.randrange(600)}" for _ in range(rng.randrange(300, 900)))
        documents.append(Document(str(number), text or "nobody", mentions=spans))
    return documents
