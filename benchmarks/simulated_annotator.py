"""A simulated annotator, who speaks to the card's routes and retries as the card does."""

import gzip
import json
import random
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from cctk.settings import PACKAGE
from tests.crowd import stored

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 0.25, 3.0
BATCH = 50
CARD_FILES = [file.name for file in (PACKAGE / "ui" / "card").iterdir() if file.suffix != ".html"]


class RefusedError(Exception):
    """The server understood and said no, so trying again will not help."""


class Browser:
    """One connection and its cookie. It is http.client, which leaves the server the most CPU."""

    def __init__(self, url):
        address = urlsplit(url)
        self._connection = HTTPConnection(address.hostname, address.port, timeout=15)
        self._prefix = address.path
        self._headers = {"Accept-Encoding": "gzip", "Content-Type": "application/json"}

    def fetch(self, path, body=None):
        was_open = self._connection.sock is not None
        try:
            response, content = self._send(path, body)
        except (OSError, HTTPException) as error:
            self._connection.close()
            if was_open and isinstance(error, ConnectionError):
                return self.fetch(path, body)  # As a browser does when an idle connection is gone.
            raise
        if cookie := response.getheader("Set-Cookie"):
            self._headers["Cookie"] = cookie.partition(";")[0]
        if response.status >= 400:
            is_final = response.status < 500 and response.status != 429
            raise (RefusedError if is_final else HTTPException)(response.status, content)
        return gzip.decompress(content) if response.getheader("Content-Encoding") else content

    def _send(self, path, body):
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, self._prefix + path, sent, self._headers)
        response = self._connection.getresponse()
        return response, response.read()


class SimulatedAnnotator:
    """Rates at random. `acknowledged` holds the code of each text that the server said it saved.

    `answer` never waits for the server. `exchange` sends what has been answered, once.
    """

    def __init__(self, url, link_path, seed):
        self.browser = Browser(url)
        self.link_path = link_path
        self.random = random.Random(seed)
        self.name = None
        self.codes = []
        self.hand = deque()
        self.outbox = []
        self.ending = None
        self.acknowledged = {}
        self.seconds = []
        """How long each exchange that carried ratings took."""
        self.acknowledged_at = []
        """When each rating was saved, by `time.monotonic`."""
        self.join_seconds = None
        """From opening the link to the first comment, or to being told to wait."""
        self.ask_again_at = 0.0
        self.failures = []
        """Requests that failed, and answers that were not saved."""

    def join(self):
        start = time.perf_counter()
        self.browser.fetch(self.link_path)
        for name in CARD_FILES:
            self.browser.fetch(f"/annotate/files/{name}")
        arrival = {"link": self.link_path.rpartition("/")[2]}
        welcome = self._post("welcome", arrival)
        if welcome["step"] == "end":
            self.ending = welcome["ending"]["way"]
            return
        self.codes = [code["code"] for code in welcome["terms"]["codes"]]
        versions = welcome["terms"]["versions"]
        self.name = self._post("join", arrival | {"versions": versions})["annotator"]
        self.exchange()
        self.join_seconds = time.perf_counter() - start

    def answer(self):
        item = self.hand.popleft()
        answer = {"item": item["id"], "revision": item["revision"], "state": "rated", "seconds": 2}
        self.outbox.append((item, answer | {"code": self.random.choice(self.codes)}))

    def exchange(self):
        sent, held = self.outbox[:BATCH], {item["id"]: item for item in self.hand}
        batch = {"annotator": self.name, "answers": [a for _, a in sent], "has": list(held)}
        start = time.perf_counter()
        reply = self._post("exchange", batch)
        if sent:
            self.seconds.append(time.perf_counter() - start)
        for (item, answer), result in zip(sent, reply["results"], strict=True):
            if result == "saved":
                self.acknowledged[item["blocks"][-1]["text"]] = answer["code"]
                self.acknowledged_at.append(time.monotonic())
            else:
                self.failures.append(result)
        del self.outbox[: len(sent)]
        unsent = {item["id"] for item, _ in self.outbox}
        self.hand = deque(held.get(i["id"], i) for i in reply["items"] if i["id"] not in unsent)
        if waiting := reply.get("waiting"):
            pause = waiting["retry_seconds"] * self.random.uniform(0.75, 1.25)
            self.ask_again_at = time.monotonic() + pause
        else:
            self.ending = reply.get("ending", {}).get("way")

    def work(self, seconds_between, stop=None):
        """Join, then rate at this mean pace until the work ends or the event `stop` is set.

        While the server is away they rate on from their hand. It returns with the outbox empty.
        """
        stop = stop or threading.Event()
        due = time.monotonic() + seconds_between * self.random.random()
        retry_at, wait = 0.0, FIRST_RETRY_SECONDS
        while self.outbox or not (self.ending or stop.is_set()):
            time.sleep(max(due - time.monotonic(), 0))
            while due <= time.monotonic():  # Keys go on while a request is on its way.
                due += seconds_between * self.random.uniform(0.5, 1.5)
                if self.hand and not stop.is_set():
                    self.answer()
            if time.monotonic() < max(retry_at, 0 if self.outbox else self.ask_again_at):
                continue
            try:
                self.exchange() if self.name else self.join()
                wait = FIRST_RETRY_SECONDS
            except (OSError, HTTPException) as error:
                self.failures.append(repr(error))
                retry_at = time.monotonic() + wait * self.random.uniform(0.5, 1.5)
                wait = min(2 * wait, LAST_RETRY_SECONDS)

    def _post(self, step, body):
        return json.loads(self.browser.fetch(f"/annotate/{step}", body))


@contextmanager
def at_work(crowd, seconds_between):
    """Everyone rates during the block, and has sent all of their answers after it."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(crowd) or 1) as pool:
        working = pool.map(lambda person: person.work(seconds_between, stop), crowd)
        try:
            yield stop
        finally:
            stop.set()
        list(working)


def is_stored_as_told(study, crowd):
    """Whether the stored ratings are exactly those acknowledged, once each."""
    told = [(p.name, text, code) for p in crowd for text, code in p.acknowledged.items()]
    return sorted(stored(study)) == sorted(told)
