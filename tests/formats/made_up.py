"""Random ratings, written in each layout under unfamiliar headers and among decoy columns."""

import csv
import json
from collections import Counter
from dataclasses import dataclass

WORDS = ["seed", "spade", "fool", "pond", "gate", "shed", "frost", "weed", "plum", "idiot"]
NAMES = ["ann", "bo", "cy", "di", "eli", "flo", "gus", "hal"]
SCALES = [
    {0: False, 1: False, 2: True, 3: True},
    {0: False, 1: True},
    {1: False, 2: False, 3: False, 4: True, 5: True},
    {"fine": False, "rude": True, "very rude": True},
    {"non-toxic": False, "unsure": False, "toxic": True},
]


@dataclass
class Crowd:
    texts: list
    people: list
    toxic: dict
    """Whether each value of the scale means toxic, from the mildest up."""
    said: dict
    """By text and person."""

    @classmethod
    def of(cls, rng, scale):
        texts = [f"{' '.join(rng.choices(WORDS, k=5))} {n}." for n in range(rng.randint(25, 50))]
        people, values = rng.sample(NAMES, rng.randint(3, 5)), list(scale)
        said = {}
        for number, text in enumerate(texts):
            truth = values[number % len(values)]
            for person in people:
                said[text, person] = truth if rng.random() < 0.7 else rng.choice(values)
        return cls(texts, people, scale, said)

    def expected(self, named):
        """Each rating as its text, person, place on the scale and whether it is toxic."""
        places = list(self.toxic)
        return Counter(
            (text, person if named else "", places.index(value), self.toxic[value])
            for (text, person), value in self.said.items()
        )


def found(read, texts):
    """What was read, in the terms of `Crowd.expected`. Withheld ids are looked up in `texts`."""
    comments = dict(read.table("comments", "comment_id", "text"))
    ratings = read.table("ratings", "comment_id", "annotator", "code")
    places = sorted({code for *_, code in ratings})
    return Counter(
        (comments[key] or texts.get(key), who, places.index(code), bool(read.scheme.label_of(code)))
        for key, who, code in ratings
    )


def write(path, rows, header=True):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        if header:
            writer.writeheader()
        writer.writerows(rows)
    return path


class Writer:
    """Each layout returns its files, and whether they name the annotators."""

    def __init__(self, rng, crowd, folder):
        self.rng, self.crowd, self.folder = rng, crowd, folder
        self.text = rng.choice(["text", "tweet", "Beitrag", "stimulus"])
        self.who = rng.choice(["annotator", "user_id", "Person", "juez"])
        self.what = rng.choice(["rating", "offensiveness", "Urteil", "q1"])
        self.key = rng.choice(["tweet_id", "item", "Kennung"])
        self.ids = {f"k{7001 + n}": text for n, text in enumerate(crowd.texts)}
        makers = {
            "forum": lambda: rng.choice(["garden", "kitchen", "garage"]),
            "upvotes": lambda: rng.randint(0, 40),
            "stars": lambda: rng.randint(0, 3),
            "pinned": lambda: rng.randint(0, 1),
            "weight": lambda: round(rng.random(), 3),
        }
        chosen = rng.sample(list(makers), rng.randint(0, 3))
        self.decoys = {text: {name: makers[name]() for name in chosen} for text in crowd.texts}

    def save(self, rows, name="data.csv", header=True):
        order = self.rng.sample(list(rows[0]), len(rows[0]))
        return write(self.folder / name, [{key: row[key] for key in order} for row in rows], header)

    def comment(self, text):
        return {self.text: text, **self.decoys[text]}

    def answers(self, text):
        return [self.crowd.said[text, person] for person in self.crowd.people]

    def long(self, rating, comment=None):
        return [
            {**(comment or self.comment)(text), self.who: person, **rating(value)}
            for (text, person), value in self.crowd.said.items()
        ]

    def by_id(self):
        keys = {text: key for key, text in self.ids.items()}
        return self.long(lambda value: {self.what: value}, lambda text: {self.key: keys[text]})

    def wide(self, cells):
        return [self.comment(text) | cells(self.answers(text)) for text in self.crowd.texts]

    def rating_rows(self):
        rows = self.long(lambda value: {self.what: value, "seconds": self.rng.randint(2, 90)})
        return [self.save(rows)], True

    def no_header(self):
        return [self.save(self.long(lambda value: {self.what: value}), header=False)], True

    def annotator_columns(self):
        rows = self.wide(lambda said: dict(zip(self.crowd.people, said, strict=True)))
        return [self.save(rows)], True

    def annotator_columns_and_majority(self):
        def cells(said):
            most = Counter(said).most_common(1)[0][0]
            return dict(zip(self.crowd.people, said, strict=True)) | {"agg": most}

        return [self.save(self.wide(cells))], True

    def listed(self):
        people = json.dumps(self.crowd.people)
        rows = self.wide(lambda said: {"judgments": json.dumps(said), "users": people})
        return [self.save(rows)], True

    def vote_counts(self):
        rows = self.wide(lambda said: {f"n_{v}": said.count(v) for v in self.crowd.toxic})
        return [self.save(rows)], False

    def one_hot(self):
        rows = self.long(lambda value: {f"is.{v}": int(v == value) for v in self.crowd.toxic})
        return [self.save(rows)], True

    def toxic_share(self):
        rows = self.wide(lambda said: {"p": round(sum(said) / len(said), 2), "n": len(said)})
        return [self.save(rows)], False

    def toxic_votes(self):
        rows = self.wide(lambda said: {"n_toxic": sum(said), "n_raters": len(said)})
        return [self.save(rows)], False

    def one_file_a_person(self):
        def rows(person):
            said = self.crowd.said
            return [{self.text: text, self.what: said[text, person]} for text in self.crowd.texts]

        return [write(self.folder / f"{one}.csv", rows(one)) for one in self.crowd.people], True

    def people_in_rows(self):
        rows = [
            {"Timestamp": f"2025/03/01 10:0{at}", "Your name": person, "Age": 20 + at}
            | {f"How rude? [{text}]": self.crowd.said[text, person] for text in self.crowd.texts}
            for at, person in enumerate(self.crowd.people)
        ]
        return [write(self.folder / "form.csv", rows)], True

    def two_files(self):
        comments = [{"id": key, **self.comment(text)} for key, text in self.ids.items()]
        files = [self.save(comments, "comments.csv"), self.save(self.by_id(), "ratings.csv")]
        return files, True

    def ids_only(self):
        return [self.save(self.by_id())], True

    def listed_objects(self):
        def cells(said):
            pairs = zip(self.crowd.people, said, strict=True)
            return {"votes": [{"annotator": person, self.what: value} for person, value in pairs]}

        path = self.folder / "data.json"
        path.write_text(json.dumps(self.wide(cells)))
        return [path], True


LAYOUTS = [
    Writer.rating_rows,
    Writer.no_header,
    Writer.annotator_columns,
    Writer.annotator_columns_and_majority,
    Writer.listed,
    Writer.vote_counts,
    Writer.one_hot,
    Writer.toxic_share,
    Writer.toxic_votes,
    Writer.one_file_a_person,
    Writer.people_in_rows,
    Writer.two_files,
    Writer.ids_only,
    Writer.listed_objects,
]
