"""The invented people of the made-up stream. Any likeness to a real person is chance."""

import random
from dataclasses import dataclass
from functools import lru_cache

from cdc_core.synthetic.topics import TOPICS
from cdc_core.text.folding import WORD


@dataclass(frozen=True)
class Character:
    id: str  # as it stands in the truth
    name: str
    description: str
    nickname: str
    topic: str
    place: str
    things: tuple[str, ...]
    fame: float = 1.0  # how often they are mentioned, against the rest of the cast

    @property
    def first_name(self) -> str:
        return self.name.split()[0]

    @property
    def surname(self) -> str:
        return self.name.split()[-1]


def _lead(name: str, role: str, nickname: str, topic: str, place: str, fame: float) -> Character:
    things = tuple(random.Random(name).sample(TOPICS[topic].things, 3))
    key = name.lower().replace(" ", "-")
    return Character(key, name, f"{role} (made up)", nickname, topic, place, things, fame)


CAST = (
    _lead("Roger Valdane", "Tennis champion", "Valdy", "tennis", "Larkfield", 10),
    _lead("Roger Quillfeather", "Cartoon alien", "Quilly", "cartoon", "Planet Zib", 4),
    _lead("Roger Brackwater", "Rock guitarist", "Bracko", "music", "Tinhall", 3),
    _lead("Roger Penhallick", "Candidate for mayor", "Rog", "politics", "Eastmere", 2),
    _lead("Jessica Marlowby", "Film actor", "Jess", "film", "Port Avalo", 7),
    _lead("Jessica Thornquist", "Pop singer", "JT", "music", "Glassdome", 5),
    _lead("Jessica Okonde", "Racing cyclist", "Jessie", "cycling", "Mont Serrel", 3),
    _lead("Jessica Fennimoor", "Crime novelist", "Fenny", "books", "Saltwick", 2),
    _lead("David Ashgrove-Lind", "Council leader", "Dave", "politics", "Northbay", 5),
    _lead("David Corrowin", "Footballer", "Corro", "football", "Redmoor United", 6),
    _lead("David Pellinghast", "Television chef", "Pelly", "cooking", "Cinder Lane", 3),
    _lead("Karen Voskuller", "Astronomer", "Kaz", "science", "Mount Ivel", 3),
    _lead("Karen Dunmarrow", "Baker and food writer", "Dunny", "cooking", "Millgate", 2),
    _lead("Marta Valdane", "Glacier scientist", "Marti", "science", "Cape Orrin", 1.5),
    _lead("José Ibarrondo", "Tennis player", "Pepe", "tennis", "Sandcourt", 4),
    _lead("Siobhan O'Tarrell", "Film director", "Shiv", "film", "Kilbrae", 2),
)

FIRST_NAMES = WORD.findall(
    "Roger Jessica David Karen Michael Sarah James Emma Daniel Laura Thomas Anna Peter Maria Robert Helen"
    " Andrew Lucy Simon Rachel Martin Julia Oliver Nina Samuel Clara Victor Alice Henry Sophie Omar Priya"
    " Carlos Elena Patrick Diana Felix Monica Edward Naomi"
)
_STEMS = WORD.findall(
    "Al Bar Cal Dor El Fal Gar Hal Il Jor Kel Lan Mor Nor Or Pem Quen Ros Sel Tam Ul Ver Wen Yar"
)
_MIDDLES = ["", *WORD.findall("a ber di en go ing le mi o per ra ten u ver")]
_ENDINGS = WORD.findall("by combe dale ford gate holt kin low mont nick ridge sby stead ton vick wold")


def invented_word(rng: random.Random) -> str:
    return rng.choice(_STEMS) + rng.choice(_MIDDLES) + rng.choice(_ENDINGS)


@lru_cache(maxsize=50_000)
def extra(seed: int, rank: int) -> Character:
    """One of the endless minor public figures. The same seed and rank give the same person."""
    rng = random.Random(f"{seed}/{rank}")
    surname, topic = invented_word(rng), rng.choice(list(TOPICS))
    name = f"{rng.choice(FIRST_NAMES)} {surname}"
    things = tuple(rng.sample(TOPICS[topic].things, 2))
    return Character(
        f"extra-{rank}",
        name,
        f"Known for {topic} (made up)",
        surname[:4] + "y",
        topic,
        invented_word(rng),
        things,
    )
