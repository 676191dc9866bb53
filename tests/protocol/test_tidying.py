from tests.support.protocol import written


def rows(worker, name, words, count=6):
    return worker.add(*(f"[{name}] {words} item{number}x{worker.added}" for number in range(count)))


def test_duplicates_are_found_across_names_and_by_context(worker):
    worker.add_filler()
    for name, words in (
        ("Robert Valdane", "backhand volley"),
        ("Bob Valdane", "wins again"),
        ("Marta Valdane", "glacier survey"),
        ("Roger Quill", "cartoon jetpack"),
        ("Roger", "cartoon jetpack"),
        ("Roger Hall", "council budget"),
        ("Roger Hill", "guitar solo"),
    ):
        worker.person(name, rows(worker, name, words))
    pairs = {(p["a"]["name"], p["b"]["name"]): p["reason"] for p in worker.get("duplicates")["pairs"]}
    assert pairs == {
        ("Robert Valdane", "Bob Valdane"): "Robert and Bob are forms of one name",
        ("Roger Quill", "Roger"): "the same first name; they share cartoon, jetpack",
    }


def test_a_dismissed_pair_and_two_generations_are_no_duplicates(worker):
    names = "Roger Valdane", "Roger Valdane", "Ann Quill Jr", "Ann Quill Sr"
    one, other, *_ = (worker.person(name, rows(worker, name, "", 2)) for name in names)
    assert [pair["reason"] for pair in worker.get("duplicates")["pairs"]] == ["both are called Roger Valdane"]
    worker.decide("distinct", entity=other, other=one)
    assert worker.get("duplicates")["pairs"] == []


def test_one_full_name_ranks_above_posts_that_are_merely_alike(worker):
    worker.add_filler()
    people = [("Ann", "cartoon jetpack")] * 2 + [("Roger Valdane", "volley"), ("Roger Valdane", "glacier")]
    for name, words in people:
        worker.person(name, rows(worker, name, words))
    assert [pair["a"]["name"] for pair in worker.get("duplicates")["pairs"]] == ["Roger Valdane", "Ann"]


def test_an_empty_project_has_no_duplicates(worker):
    assert worker.get("duplicates") == {"pairs": []}


def test_labels_unlike_the_rest_are_pointed_out(worker):
    worker.add_filler()
    own = rows(worker, "Roger Valdane", "backhand volley", 20)
    odd = worker.add(
        "[Roger Quill] volley", "[Roger] stole a jetpack", "[Roger] backhand", "[Valdane] at lunch"
    )
    outliers = worker.get(f"entities/{worker.person('Roger Valdane', own + odd)}/hunt")["outliers"]
    assert [row["text"] for row in outliers] == ["Roger Quill volley", "Roger stole a jetpack"]
    assert (written(outliers[0]), outliers[0]["why"]) == ("Roger Quill", "a different full name")
