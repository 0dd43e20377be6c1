"""The training documents of the French rule book.

They are WiNER's Wikinews articles (Yoann Dupont; texts CC BY 2.5, annotations CC BY 4.0), fitted
by rule to the conventions in grammars/fr/main.rules, and altered copies that stand in for speech
and fiction. A few model-written, model-labelled frames, filled with WiNER's names, add what news
lacks: dialogue, questions and talk. Dates, amounts and functions are left to the grammar.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from patternner import Document, Entity, load_grammar, read
from patternner.document import outermost

TYPES = {
    "Person": "pers",
    "Location": "loc",
    "Organization": "org",
    "Product": "prod",
    "Event": "event",
    "Date": "",  # absolute only, and without their prepositions
    "Hour": "",
}
LEARNED = set(TYPES.values()) - {""}
HELD_OUT_MONTH = "2018_03"  # FENEC, the test corpus, has an article from it
PUNCTUATION = re.compile(r"[,;:«»“”\"()]")
FULL_NAME = re.compile(r"(?:M\.|Mme) (.+)|([A-ZÉ][a-zà-ÿ-]{2,}) [A-ZÉ].+")

TITLES = ("madame ", "monsieur ", "mademoiselle ", "M. ", "Mme ", "maître ", "", "", "", "", "", "")
ROUNDS = 12

# A capital in braces is a slot: {P} one name, often with a title, {S} a surname, {N} a full name,
# {L} a place, {O} an organisation. Other braces hold a type and the entity itself.
# Each paragraph is a document.
FRAMES = """\
{P} haussa les épaules et referma la fenêtre. Dehors, la pluie tombait toujours.
— Tiens ! s'écria {P}, vous voilà donc revenu de {L} ?
— Allons, {P}, ne pleure pas. Viens plutôt te chauffer.
Alors {P}, très pâle, posa la lampe sur la table. Personne n'osait parler.
Elle attendait {P} depuis l'aube ; mais {P} ne rentrait pas.
— Hein ? Quoi ? Parbleu, je le savais bien ! grogna {P}.
On dînait chez {P}, derrière la {loc:place Saint-Roch}, quand {P} entra.
La voix de {P} tremblait. Lentement, il se tourna vers {P}.
Cependant, {P} et {P} s'étaient assis près du poêle.
Il n'avait rien dit à {P}, qui le regardait en riant. Dame ! chacun ses affaires.
Le {pers:père Mathias} jurait, tandis que la {pers:mère Aubry} comptait son linge.
— Pauvre {P} ! murmura-t-elle. Mon enfant, qu'as-tu fait ?
C'était {P}. Derrière lui venait {P}, les mains dans les poches.

{P} descendit dans la cour. Il faisait froid. {P} sourit. {P} se taisait.
{P} songeait à {P}, et ne répondait plus à {P}. Jamais elle ne pardonnerait.
— Assez ! dit {P}. {pers:Dieu} m'est témoin que je n'ai rien pris.
{P} reprit son ouvrage. Longtemps, on n'entendit que l'horloge. {P} toussa.
Quand {P} fut partie, {P} demanda à {P} ce qu'elle voulait.
— Voyons, {P} ! Dépêche-toi ! Tais-toi donc ! Écoutez, je ne suis pas riche.
Chez les {S}, on se couchait tôt. Le vieux {S} ronflait. On appela la {S}.

Ô Nuit, tes longs Soupirs endorment la Nature,
Et l'Amour, vieux semeur, s'éloigne avec le Jour ;
Pâles, nous écoutons la Douleur qui murmure,
Tandis que {P} rêve, et que {L} s'endort.
Adieu, Beauté ! Salut, Silence ! Hélas, la Mort
Berce au fond du Ciel noir l'Espérance et le Sort.

Qui est {N} ? Où est né {P} ? Quand {N} est-il mort ?
Quelle est la population de {L} ? Combien de ponts y a-t-il à {L} ?
Quel fleuve traverse {L} ? Dans quel pays se trouve {L} ?
Qui a fondé {O} ? Que signifie {O} ? Qui dirige {O} ?
Qui a écrit {prod:Les Fleurs du mal} ? Qui a réalisé {prod:La Grande Illusion} ?
Qui a peint {prod:Le Radeau de la Méduse} ? Qui a composé {prod:La Flûte enchantée} ?
Quelle est la hauteur de la {loc:tour Montparnasse} ? Où est le {loc:mont Ventoux} ?
Comment s'appelle la femme de {P} ? Pourquoi {P} a-t-il quitté {L} ?
Citez un roman de {P}. Nommez un métal. Donnez le nom d'un oiseau. Puis-je voter ?

{N}, né à {L} et mort à {L}, est un graveur et poète.
{L} est une commune située à mi-chemin entre {L} et {L}.
Fils de {N} et de {N}, il succède à {P} puis s'établit à {L}.
Selon {P}, les {pers:Romains} puis les {pers:Francs} occupent la {loc:vallée de la Meuse}.
Il publie {prod:La Maison du passeur}, puis {prod:Les Heures lentes}, que {P} admire.
L'{loc:église Saint-Martin} et le {loc:château de Montbrun} dominent le bourg.

ah bah ouais, euh, j'étais avec {P} à {L}, quoi.
ben euh moi je je sais pas, hein, c'est un truc euh super chelou.
et du coup euh {P} me dit ouais bah ok, on y va.
mh mh. oh là là. ah bon ? bah oui. hum, voilà voilà.
euh j'ai bossé chez {O} et après euh je suis parti sur {L}.
alors tu prends euh le {loc:boulevard Carnot}, tu vas tout droit jusqu'à la {loc:place Marceau}.
ouais nan mais franchement euh les potes, la fac, la coloc, tout ça, c'était cool.
bon ben {P}, {P}, tout le monde était là, hein.
"""
SLOT = re.compile(r"\{(\w+)(?::(.+?))?\}")


def sources(data: Path) -> list[list[Document]]:
    """`data` holds entities/winer-fr, with its brat files in train/ and dev/."""
    documents = articles(data, "train") + articles(data, "dev")
    return [list(with_copies(documents)), list(filled_frames(documents))]


def articles(data: Path, part: str) -> list[Document]:
    paths = sorted((data / "entities" / "winer-fr" / part).glob("*.ann"))
    paths = [path for path in paths if not path.name.startswith(HELD_OUT_MONTH)]
    documents = [document.renamed(TYPES) for document in read(paths, language="fr")]
    found = load_grammar("fr").predict(documents)
    return [fitted(*pair) for pair in zip(documents, found, strict=True)]


def with_copies(documents: list[Document]) -> Iterator[Document]:
    """A copy follows its article. Mining reads each part of a corpus with lists learned from the
    other parts, so a copy in another part would make the lists seem to know every name."""
    for number, document in enumerate(documents):
        yield document
        if number % 6 == 0:
            yield as_speech(document)
        if number % 4 == 1 and (fiction := as_fiction(document)).text:
            yield fiction


def fitted(document: Document, found: Document) -> Document:
    """The outermost entities, with the grammar's where the two conventions differ."""
    text, entities = document.text, outermost(document.entities)
    for own in (entity for entity in found.entities if entity.type in LEARNED):
        met = [e for e in entities if e.start < own.end and own.start < e.end]
        if replaces(text, own, met):
            entities = [e for e in entities if e not in met] + [Entity(*own[:3])]
    dates = [entity for entity in found.entities if entity.type == "time"]  # "à Noël" is no event
    return document.with_entities(
        e for e in sorted(entities) if not any(d.start <= e.start and e.end <= d.end for d in dates)
    )


def replaces(text: str, own: Entity, met: list[Entity]) -> bool:
    """Whether an entity of the grammar takes the place of those of WiNER that it overlaps."""
    words = text[own.start : own.end]
    if not met:
        # WiNER leaves out peoples, most laws and prizes, and "gouvernement belge".
        people = re.fullmatch(r"[\w-]+(ais|ois|ien|éen|ain|and|ol|ique|usse|urde)(n?e)?s?", words)
        if own.type == "pers":
            before = text[max(own.start - 5, 0) : own.start]
            return bool(people and re.search(r"(?i)\b(les?|la|des|du|aux?|une?) $|l['’]$", before))
        return own.type in ("prod", "event") or words[0].islower()
    if len(met) > 1 or met[0].start < own.start or met[0].end != own.end:
        return False
    if (own.type, met[0].type) == ("prod", "org"):  # newspapers and stations
        return True
    # A title, or the noun that says what kind of thing is named: "M. Roy", "ville de Lille".
    added = text[own.start : met[0].start]
    titled = own.type == "pers" and re.match(r"(MM?|Mme|Mlle|Me|Dr|Mgr|Monsieur|Madame)\b", added)
    return bool(titled) or (added[:1].islower() and met[0].type in (own.type, "loc"))


def as_speech(document: Document) -> Document:
    """A copy with no capitals, and no punctuation but the ends of sentences."""
    lower = "".join(c.lower() if len(c.lower()) == 1 else c for c in document.text)
    text = PUNCTUATION.sub(" ", lower)
    entities = (
        e for e in document.entities if text[e.start : e.end] == text[e.start : e.end].strip()
    )
    return Document(text, tuple(entities), f"{document.id}-speech")


def as_fiction(document: Document) -> Document:
    """The lines that name people, with one name for each, as a novel has it."""
    text, entities = "", []
    for start, end, inside in lines_with_people(document):
        for entity in inside:
            words = document.text[entity.start : entity.end]
            if entity.type == "pers" and (name := FULL_NAME.fullmatch(words)):
                words = name[1] or name[2]
            text += document.text[start : entity.start]
            entities.append(Entity(len(text), len(text) + len(words), entity.type))
            text, start = text + words, entity.end
        text += document.text[start:end] + "\n\n"
    return Document(text, tuple(entities), f"{document.id}-fiction")


def lines_with_people(document: Document) -> Iterator[tuple[int, int, list[Entity]]]:
    for line in re.finditer(r".+", document.text):
        inside = [e for e in document.entities if line.start() <= e.start and e.end <= line.end()]
        if any(entity.type == "pers" for entity in inside):
            yield line.start(), line.end(), inside


def filled_frames(documents: list[Document]) -> Iterator[Document]:
    def names(kind: str, pattern: str) -> list[str]:
        found = {d.text[e.start : e.end] for d in documents for e in d.entities if e.type == kind}
        return sorted(name for name in found if re.fullmatch(pattern, name))

    word = r"[A-ZÉ][a-zà-ÿ]{2,}"
    people = names("pers", f"{word} {word}")
    towns, bodies = names("loc", rf"{word}(-\w+)*"), names("org", rf"{word}|[A-Z]{{3,}}")
    chance = random.Random(0)

    def fill(slot: str) -> tuple[str, str]:
        if slot == "P":
            return "pers", chance.choice(TITLES) + chance.choice(chance.choice(people).split())
        if slot == "S":
            return "pers", chance.choice(people).split()[1]
        kind, pool = {"N": ("pers", people), "L": ("loc", towns), "O": ("org", bodies)}[slot]
        return kind, chance.choice(pool)

    for number, frame in enumerate(FRAMES.split("\n\n") * ROUNDS):
        text, entities, start = "", [], 0
        for slot in SLOT.finditer(frame):
            kind, words = (slot[1], slot[2]) if slot[2] else fill(slot[1])
            text += frame[start : slot.start()]
            if not text or text.endswith("\n"):
                words = words[0].upper() + words[1:]
            entities.append(Entity(len(text), len(text) + len(words), kind))
            text, start = text + words, slot.end()
        yield Document(text + frame[start:], tuple(entities), f"frame-{number}")
