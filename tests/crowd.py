"""People who use the card's services directly, for tests and benchmarks."""

from sqlalchemy import select

from cctk.services.annotation import joining, work
from cctk.services.workspace.tokens import new_token
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments


class Person:
    """Someone with a browser and a link. `query` is the link's parameters."""

    def __init__(self, workspace, path, browser=None, **query):
        self.workspace = workspace
        self.browser = browser or new_token()
        self.arrival = joining.Arrival(self.browser, path.rpartition("/")[2], query=query)
        self.name = None
        self.reply = {}
        self.shown = {}
        """The blocks of every item that they were sent, by its number."""

    def welcome(self):
        return joining.welcome(self.workspace, self.arrival)

    def join(self):
        self.name = joining.join(self.workspace, self.arrival, self.welcome()["terms"]["versions"])
        self.send()
        return self

    def send(self, *answers, **more):
        batch = work.Batch.from_json({"annotator": self.name, "answers": list(answers), **more})
        self.reply = work.exchange(self.workspace, self.browser, batch)
        self.shown |= {item["id"]: item["blocks"] for item in self.hand if "blocks" in item}
        return self.reply["results"]

    @property
    def hand(self):
        return self.reply["items"]

    @property
    def way(self):
        """Their way to end, `waiting`, or None."""
        return self.reply.get("ending", {}).get("way")

    def decline(self):
        self.reply = joining.decline(self.workspace, self.arrival) | {"items": []}

    @property
    def arm(self):
        """Their first."""
        with self.workspace.db.read() as tx:
            return tx.scalar(select(annotators.c.arm).where(annotators.c.name == self.name))

    def rate_hand(self, code=0):
        """At the screen between two blocks, they go on."""
        answers = (answer(item, code) for item in self.hand)
        return self.send(*answers, proceed="interlude" in self.reply)

    def finish(self, code=0):
        """Rate until nothing is left, and return the texts in the order that they came."""
        texts = []
        self.send()
        while self.hand or "interlude" in self.reply:
            texts += map(text_of, self.hand)
            self.rate_hand(code)
        return texts

    def rate_block(self, code=0):
        """Rate as far as the screen between two blocks, or the end."""
        while self.hand:
            self.rate_hand(code)
        return self


def answer(item, code=None, *, state="rated", later=0, **more):
    """`later` is how many answers to the item came between."""
    return {
        "item": item["id"],
        "revision": item["revision"] + later,
        "state": state,
        "code": code,
        **more,
    }


def text_of(item):
    return item["blocks"][-1]["text"]


def stored(study):
    """`(annotator, text, code)` of every rating, counted or not, in order of arrival."""
    query = select(annotators.c.name, comments.c.text, ratings.c.code).select_from(ratings)
    query = query.join(comments).join(annotators, annotators.c.pk == ratings.c.annotator_pk)
    with study.db.read() as tx:
        rows = tx.execute(query.where(ratings.c.study_pk == study.pk).order_by(ratings.c.pk))
        return [tuple(row) for row in rows]
