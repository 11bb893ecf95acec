"""A different topic, person and length for each prompt. Left alone, a model repeats itself."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import TypedDict

TOPICS = (
    "a job or career",
    "running a small business",
    "saving and spending",
    "debt or insurance",
    "retirement",
    "buying or renting a home",
    "repairs and tools",
    "moving to another country",
    "holidays and travel",
    "cars, bicycles or public transport",
    "cooking and eating",
    "clothes and appearance",
    "gardens and farms",
    "pets and wild animals",
    "weather and the seasons",
    "the sea, rivers or mountains",
    "sport and exercise",
    "routine health care",
    "sleep and daily routine",
    "dating and marriage",
    "raising children",
    "ageing parents",
    "brothers, sisters and cousins",
    "friends and neighbours",
    "gifts and celebrations",
    "heirlooms and inheritance",
    "school",
    "university or an apprenticeship",
    "languages",
    "mathematics",
    "physics or astronomy",
    "chemistry or biology",
    "history and old buildings",
    "maps and places",
    "programming",
    "phones and household gadgets",
    "social media and messaging",
    "music",
    "books and writing",
    "film or theatre",
    "painting, photography or crafts",
    "games and puzzles",
    "collecting things",
    "clubs and volunteering",
    "contracts and paperwork",
)
PEOPLE = (
    "a first-year student in Manchester who types in lower case",
    "a retired railway clerk in Pune, formal and courteous",
    "a night-shift nurse in Manila, tired and brief",
    "a cattle farmer in Queensland, dry and blunt",
    "a software tester in Kraków who likes exact figures",
    "a market trader in Lagos, quick and confident",
    "a single father in Ohio, typing between chores",
    "a hairdresser in Glasgow, chatty",
    "an accountant in Osaka, careful and apologetic",
    "a delivery rider in Bogotá whose English is basic",
    "a widow in her eighties in Nova Scotia, new to computers",
    "a chef in Marseille, impatient",
    "a primary teacher in Nairobi, warm and orderly",
    "a lorry driver in Romania who dictates messages",
    "an architect in Cairo, in her forties and precise",
    "an apprentice plumber in Dublin who jokes a lot",
    "a civil servant in Wellington who over-explains",
    "a shop owner in Istanbul, proud and practical",
    "a doctoral student in São Paulo, anxious",
    "a former soldier in Texas, terse",
    "a grandmother in Kingston, Jamaica, who tells stories",
    "a sales manager in Dubai who writes like a memo",
    "a fisherman in northern Norway, of few words",
    "a musician in Cape Town, in her twenties and enthusiastic",
    "a pharmacist in Toronto, sceptical",
    "a factory supervisor in Hanoi, polite and direct",
    "a librarian in Buenos Aires, in his sixties and wry",
    "a new mother in Jakarta, hurried and with a few typos",
    "a lawyer in Singapore who is used to giving instructions",
    "a man of fifty in Leipzig, between jobs and reflective",
    "a hotel receptionist in Suva, easy-going",
)
LENGTHS = (
    "one or two sentences",
    "two or three sentences",
    "three or four sentences",
    "five or six sentences",
)
PARAGRAPH = "a paragraph of four to seven sentences"


class Idea(TypedDict):
    topic: str
    person: str
    length: str


def idea(seed: int, dimension: str, number: int, *, paragraph: bool) -> Idea:
    """An idea does not depend on the plan's size, so a larger plan reuses a smaller one's calls."""

    def drawn(choices: tuple[str, ...]) -> str:
        """Each choice is used once before any is used again."""
        cycle, place = divmod(number, len(choices))
        return _shuffled(choices, f"{seed} {dimension} {cycle}")[place]

    length = PARAGRAPH if paragraph else drawn(LENGTHS)
    return Idea(topic=drawn(TOPICS), person=drawn(PEOPLE), length=length)


@lru_cache(maxsize=16)
def _shuffled(choices: tuple[str, ...], key: str) -> Sequence[str]:
    # By hash: a library's shuffle may change with its version, and the cache would then miss.
    return sorted(choices, key=lambda each: hashlib.sha256(f"{key} {each}".encode()).digest())
