"""What made-up posts say. `{}` is the person, `{thing}` and `{place}` are particular to that person."""

from typing import NamedTuple


class Topic(NamedTuple):
    tag: str
    lines: tuple[str, ...]
    things: tuple[str, ...]


def _topic(tag: str, lines: str, things: str) -> Topic:
    return Topic(tag, tuple(lines.split(" | ")), tuple(things.split(", ")))


TOPICS = {
    "tennis": _topic(
        "#tennis",
        "match point for {} at {place} | what a {thing} from {}, best tennis all year"
        " | {} takes the second set with that {thing} | come on {}, hold your serve"
        " | {} is through to the {place} semi final | nobody on court has a {thing} like {}"
        " | five sets and {} still wins the tiebreak | rain stops play at {place} with {} a set up",
        "backhand, forehand, volley, drop shot, ace, lob, slice, return",
    ),
    "music": _topic(
        "#nowplaying",
        "the new album by {} is all {thing} and I love it | got tickets to see {} live at {place}"
        " | {} singing that {thing} gives me chills | this song by {} has been on repeat all day"
        " | {} announces a tour, first gig at {place} | the encore from {} was one long {thing}"
        " | learning the chords to that {thing} by {} | front row at {place}, {} is on stage",
        "ballad, chorus, guitar solo, duet, acoustic set, remix, piano intro, lullaby",
    ),
    "politics": _topic(
        "#council",
        "{} promises a vote on the {thing} | mayor's debate tonight: {} on the {thing}"
        " | the council backs {} over the {thing} | {} is campaigning in {place} before the election"
        " | new poll puts {} ahead in {place} | I will not vote for {} after that {thing} speech"
        " | {} says the budget will pay for the {thing} | voters in {place} want answers from {}",
        "tram line, housing bill, parking tax, flood wall, school budget, bypass, library cuts",
    ),
    "cooking": _topic(
        "#recipe",
        "made the {thing} recipe by {} for dinner | chef {} opens a restaurant in {place}"
        " | {} puts far too much butter in the {thing} | my {thing} never tastes like the one {} cooks"
        " | the new cookbook from {} is worth it for the {thing} | dinner at {place}, {} in the kitchen"
        " | {} says to leave the {thing} in the oven overnight",
        "risotto, sourdough, plum tart, dumplings, fish stew, lasagne, pavlova, curry",
    ),
    "cartoon": _topic(
        "#cartoons",
        "only watching this cartoon for {} | the episode where {} steals the {thing} is the funniest"
        " | {} and the {thing}, best cartoon scene ever | new episode tonight, {} goes to {place}"
        " | my kids keep doing the voice of {} | drew {} with the {thing} for the fan art contest"
        " | season finale: will {} ever leave {place}?",
        "spaceship, moon cheese, jetpack, time machine, robot butler, ray gun",
    ),
    "football": _topic(
        "#football",
        "GOAL! {} scores for {place} | {} with a {thing} in the last minute of the derby"
        " | {place} would be bottom of the league without {} | how did the referee book {} for that {thing}"
        " | transfer rumour: {} to leave {place} | {} is back in the squad for the cup tie"
        " | the keeper had no chance with that {thing} from {}",
        "header, free kick, penalty, tackle, hat trick, long pass, overhead kick",
    ),
    "science": _topic(
        "#science",
        "great lecture by {} on {thing} | {} publishes new research on {thing}"
        " | professor {} explains {thing} so clearly | the lab at {place} led by {} wins a grant"
        " | reading the paper on {thing} by {} | {} is back from fieldwork at {place} with new data"
        " | science podcast with {} all about {thing}",
        "comets, glaciers, coral reefs, volcanoes, black holes, bird migration, fossils",
    ),
    "film": _topic(
        "#film",
        "{} is brilliant in that {thing} | just saw the trailer, {} deserves an award for this film"
        " | {} on the red carpet at the {place} premiere | cinema tonight for the {thing} starring {}"
        " | {} is filming a {thing} in {place} | that final scene with {} had the whole cinema crying"
        " | casting {} in the sequel was a great call",
        "thriller, western, comedy, heist movie, costume drama, musical, horror film",
    ),
    "books": _topic(
        "#amreading",
        "could not put down the new novel by {} | {} is signing books in {place} on Saturday"
        " | the {thing} in chapter nine! how could you, {} | our book club is reading {} this month"
        " | nobody writes a {thing} like {} | the author {} sets another novel in {place}"
        " | {} makes the prize shortlist with that {thing}",
        "plot twist, detective, ghost story, villain, love letter, shipwreck, cliffhanger",
    ),
    "cycling": _topic(
        "#cycling",
        "{} attacks on the climb to {place} | stage win for {} after a long {thing}"
        " | {} keeps the leader's jersey | the peloton cannot catch {} in this {thing}"
        " | puncture for {} two miles from {place} | {} rides the {thing} of the season",
        "sprint, breakaway, time trial, descent, mountain stage, chase",
    ),
}

# Said of anyone, so that the text alone does not always tell who is meant.
VAGUE = (
    "I love {}",
    "{} again!",
    "can't stop thinking about {}",
    "well done {}",
    "is {} on tonight?",
)
PRIVATE = (
    "happy birthday to my cousin {}",
    "lunch with {} from the office",
    "thanks for the lift home, {}",
    "my neighbour {} has lost the cat again",
    "congratulations to {} on the new baby",
    "{} from school just got married",
    "my dentist {} is retiring",
)
CHATTER = (
    "the bus is late again",
    "coffee first, then emails",
    "what a sunset over the harbour",
    "anyone know a good plumber?",
    "three days of rain and counting",
    "finally cleaned the garage",
    "my phone is at two percent",
    "the garden is full of snails",
    "roger that, see you at eight",
    "watching the tennis with a cup of tea",
    "this queue has not moved for an hour",
    "new shoes, instant blisters",
)
OPENERS = ("wow", "honestly", "ok so", "omg", "right,", "just in:", "well,", "yes!", "hmm,", "look,")
CLOSERS = ("lol", "!!", "what a day", "so good", "no joke", "at last", "haha", "I mean it", "again", "today")
EMOJI = ("🚀", "🔥", "👏", "❤️", "👨‍👩‍👧", "🎉")
