"""A study's data for a page: computed once for all viewers, and again when ratings arrive."""

import gc
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from cctk.services.annotation import people
from cctk.services.study import dataset
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected, Selection, select
from cctk.services.study.studies import Study
from cctk.ui.widgets import rerun_on_change

T = TypeVar("T")

# Recomputing takes the processor from annotators, so a large study refreshes less often.
_RATINGS_PER_SECOND_OF_REST = 10_000
_FLAGS_REST = 30  # Times the processor time that finding them took.
_KEPT_SECONDS = 900
_KEPT_STUDIES = 3
_KEPT_RESULTS = 12


class Live:
    """One version of a study's data. What is computed from it is dropped with it."""

    def __init__(self, data: Dataset, version: tuple[object, ...]) -> None:
        self.data, self.version = data, version
        self._results: dict[str, Any] = {}
        self._computing = threading.RLock()

    def selected(self, selection: Selection) -> Selected:
        return self.computed(repr(selection), lambda: select(self.data, selection))

    def computed(self, name: str, compute: Callable[[], T]) -> T:
        """The result of `compute`, which must depend on nothing but the data and `name`."""
        with self._computing:
            result: T = self._results.pop(name) if name in self._results else compute()
            self._results[name] = result
            if len(self._results) > _KEPT_RESULTS:
                del self._results[next(iter(self._results))]
        return result


class _Newest:
    """Holds one version only: in a running study, an older one is never asked for again."""

    def __init__(self) -> None:
        self._live: Live | None = None
        self._loading = threading.Lock()

    def of(self, study: Study) -> Live:
        with self._loading:
            version = dataset.version(study)
            if self._live is None or self._live.version != version:
                self._live = None
                gc.collect()  # A finished page's globals may hold the last version in a cycle.
                self._live = Live(dataset.load(study), version)
            return self._live


class _Flags:
    """The Monitor asks every few seconds, so a large study's flags rest between computations."""

    def __init__(self) -> None:
        self._found, self._rested = pd.DataFrame(), 0.0
        self._version: tuple[object, ...] = ()
        self._finding = threading.Lock()

    def of(self, study: Study) -> pd.DataFrame:
        with self._finding:
            if time.monotonic() >= self._rested and self._version != (
                now := dataset.version(study)
            ):
                start = time.thread_time()
                self._found, self._version = people.flags(dataset.load(study)), now
                self._rested = time.monotonic() + _FLAGS_REST * (time.thread_time() - start)
            return self._found


def flags_now(study: Study) -> pd.DataFrame:
    """`people.flags`, shared by all viewers."""
    return _flags(study.db.name, study.pk).of(study)


def live(study: Study) -> Live:
    """The page that calls this reruns by itself when the study's data changes."""
    with st.spinner("Reading the study"):
        current = _newest(study.db.name, study.pk).of(study)
    seen = current.version
    rested = time.monotonic() + len(current.data.all_ratings) / _RATINGS_PER_SECOND_OF_REST
    with st.sidebar:  # Where its empty container leaves no gap.
        rerun_on_change(lambda: dataset.version(study) if time.monotonic() > rested else seen, seen)
    return current


@st.cache_resource(max_entries=_KEPT_STUDIES, ttl=_KEPT_SECONDS, show_spinner=False)
def _newest(database: str, study_pk: int) -> _Newest:
    return _Newest()


@st.cache_resource(max_entries=_KEPT_STUDIES, ttl=_KEPT_SECONDS, show_spinner=False)
def _flags(database: str, study_pk: int) -> _Flags:
    return _Flags()
