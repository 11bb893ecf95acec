import random
import string
from itertools import accumulate

import pytest

from eba.tracks.base.near_copies import Copy, near_copies
from eba.tracks.forecast.suites.files import BUNDLED, locate, read_suite

QUESTION = "Do you think that the council should spend more on public libraries?"


def new_word(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9)))


def prose(rng, count, length, vocabulary=5000):
    """Words as unevenly common as a language's."""
    words = [new_word(rng) for _ in range(vocabulary)]
    weights = list(accumulate(1 / rank for rank in range(1, vocabulary + 1)))
    return [" ".join(rng.choices(words, cum_weights=weights, k=length)) for _ in range(count)]


def templated(rng, count, length=70, numbers=10):
    frame = prose(rng, 1, length)[0].split()
    for place in rng.sample(range(length), numbers):
        frame[place] = "{}%"
    template = " ".join(frame)
    return [template.format(*rng.choices(range(1, 100), k=numbers)) for _ in range(count)]


def a_few(words, rng):
    most = max(min(3, len(words) // 4), len(words) // 10)
    return rng.sample(range(len(words)), rng.randint(min(1, most), most))


def restyled(text, rng):
    text = text.translate(dict.fromkeys(map(ord, string.punctuation), rng.choice(["", " "])))
    text = text.replace("e", "é").replace("a", "\N{FULLWIDTH LATIN SMALL LETTER A}")
    return text.upper().replace(" ", rng.choice(["  ", ",\n", " \N{ZERO WIDTH SPACE}"])) + "!"


def shuffled(text, rng):
    words = text.split()
    return " ".join(rng.sample(words, len(words)))


def replaced(text, rng):
    words = text.split()
    for place in a_few(words, rng):
        words[place] = new_word(rng)
    return " ".join(words)


def added(text, rng):
    words = text.split()
    for place in a_few(words, rng):
        words.insert(place, new_word(rng))
    return " ".join(words)


def dropped(text, rng):
    words = text.split()
    places = a_few(words, rng)
    return " ".join(word for place, word in enumerate(words) if place not in places)


def combined(text, rng):
    return restyled(shuffled(rng.choice([replaced, added, dropped])(text, rng), rng), rng)


EDITS = [restyled, shuffled, replaced, added, dropped, combined]


def flagged(texts, sides):
    copies = near_copies(texts, sides)
    assert all(copy.first < copy.second for copy in copies)
    assert all(sides[copy.first] != sides[copy.second] for copy in copies)
    return {index for copy in copies for index in (copy.first, copy.second)}


def dealt(texts, rng):
    return rng.choices([0, 1, 2], [3, 1, 1], k=len(texts))


def catch_rates(texts, rng, plants=30):
    sides = dealt(texts, rng)
    sources = rng.sample(range(len(texts)), min(len(texts), plants * len(EDITS)))
    edits = [EDITS[turn % len(EDITS)] for turn in range(len(sources))]
    planted = [edit(texts[source], rng) for edit, source in zip(edits, sources, strict=True)]
    found = flagged(texts + planted, sides + [(sides[source] + 1) % 3 for source in sources])
    caught = {edit.__name__: [] for edit in EDITS}
    for index, edit in enumerate(edits, start=len(texts)):
        caught[edit.__name__].append(index in found)
    return {name: sum(hits) / len(hits) for name, hits in caught.items()}


def one_text_a_group(name):
    return list({case.group_id: case.text for case in read_suite(locate(name))[0].cases}.values())


CORPORA = {
    "short": lambda rng: prose(rng, 1000, 12),
    "long": lambda rng: prose(rng, 500, 170),
    "small vocabulary": lambda rng: prose(rng, 1000, 60, vocabulary=100),
    "templated": lambda rng: templated(rng, 1000),
    **{name: lambda _, name=name: one_text_a_group(name) for name in BUNDLED},
}


@pytest.mark.parametrize("corpus", CORPORA)
def test_planted_copies_are_caught(corpus):
    rng = random.Random(1)
    rates = catch_rates(CORPORA[corpus](rng), rng)
    print(f"\n{corpus}: caught", ", ".join(f"{name} {rate:.0%}" for name, rate in rates.items()))
    assert min(rates.values()) >= 0.9


@pytest.mark.parametrize("corpus", CORPORA)
def test_different_texts_are_left_alone(corpus):
    rng = random.Random(2)
    texts = CORPORA[corpus](rng)
    alarms = flagged(texts, dealt(texts, rng))
    print(f"\n{corpus}: {len(alarms)} false alarms in {len(texts)}")
    assert len(alarms) < 0.01 * len(texts)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("times", [1, 3, 200])
def test_a_plant_is_caught_in_a_tiny_suite_however_often_it_is_made(edit, times):
    rng = random.Random(3)
    texts = [*prose(rng, 4, 12), QUESTION, *(edit(QUESTION, rng) for _ in range(times))]
    assert flagged(texts, [0, 1, 0, 1, 0] + [1] * times) == set(range(4, len(texts)))


def test_only_the_same_words_have_similarity_one():
    texts = [QUESTION, QUESTION.upper(), QUESTION.replace("more", "more more")]
    same, near = near_copies(texts, [0, 1, 1])
    assert same == Copy(0, 1, 1.0)
    assert 0.9 < near.similarity < 1


@pytest.mark.parametrize(
    "copy",
    ["Is one's well-being OK?", "is ones wellbeing ok", "IS ONE S WELL BEING OK"],
)
def test_punctuation_may_be_dropped_or_become_a_space(copy):
    assert near_copies(["Is one's well-being OK?", copy], [0, 1]) == [Copy(0, 1, 1.0)]


@pytest.mark.parametrize(
    ("text", "copy", "other"),
    [
        (
            "你认为政府应该在公共图书馆上投入更多的资金吗",
            "您觉得政府应该在公共图书馆上投入更多的经费吗",
            "你认为明年家里的收入会比今年更高还是更低",
        ),
        (
            "市は公共図書館にもっとお金を使うべきだと思いますか。",
            "町は公共図書館にもっと予算を使うべきだと思いますか",
            "来年の家計の収入は今年より増えると思いますか。",
        ),
        (
            "คุณคิดว่ารัฐบาลควรใช้เงินกับห้องสมุดสาธารณะมากขึ้นหรือไม่",
            "ท่านคิดว่ารัฐบาลควรใช้งบกับห้องสมุดสาธารณะมากขึ้นหรือไม่",
            "คุณคิดว่ารายได้ของครอบครัวในปีหน้าจะสูงกว่าปีนี้หรือไม่",
        ),
    ],
)
def test_scripts_without_spaces_are_compared(text, copy, other):
    assert flagged([text, copy, other], [0, 1, 1]) == {0, 1}


def test_a_template_is_no_copy_but_its_filling_is():
    texts = [f"Case {number}. {QUESTION}" for number in range(2000)]
    sides = [number % 3 for number in range(2000)]
    assert flagged([*texts, texts[0].replace("more", "less")], [*sides, 1]) == {0, 2000}


def test_repeats_on_one_side_do_not_hide_a_template():
    texts = [f"{QUESTION} In {town}." for town in string.ascii_uppercase for _ in range(10)]
    assert near_copies(texts, [index // 130 for index in range(len(texts))]) == []


def test_identical_texts_are_all_reported_in_few_pairs():
    copies = near_copies([QUESTION] * 5000, [index % 3 for index in range(5000)])
    assert len(copies) <= 5000
    assert len({index for copy in copies for index in (copy.first, copy.second)}) == 5000


@pytest.mark.parametrize(
    ("texts", "sides"),
    [
        ([], []),
        (["", " ", "?!", "?!"], [0, 1, 0, 1]),
        (["", "", QUESTION], [0, 1, 1]),
        ([QUESTION, QUESTION], [2, 2]),
    ],
)
def test_blank_texts_and_texts_on_one_side_match_nothing(texts, sides):
    assert near_copies(texts, sides) == []


def test_a_battery_is_no_copy_even_with_one_item_on_a_side():
    items = ["public libraries", "road repairs", "care homes", "street lights", "bus routes"]
    texts = [QUESTION.replace("public libraries", item) for item in items]
    assert near_copies(texts, [0, 0, 0, 0, 1]) == []


def test_the_same_word_changed_in_many_ways_is_still_a_copy():
    texts = [QUESTION.replace("council", word) for word in ("council", "town", "city", "mayor")]
    assert flagged(texts, [0, 1, 1, 1]) == {0, 1, 2, 3}


def test_other_numbers_make_another_case_even_if_some_only_swap_places():
    text = "Here {} rent, then {} own, while {} drive, and {} walk, but {} cycle. " + QUESTION
    original = text.format(10, 20, 30, 40, 50)
    assert near_copies([original, text.format(20, 30, 40, 50, 60)], [0, 1]) == []
    assert near_copies([original, text.format(10, 20, 30, 40, 60)], [0, 1]) != []
