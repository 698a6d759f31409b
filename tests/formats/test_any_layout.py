"""Whatever the layout, an import is right, or is refused with a right reading near the top."""

import os
import random

import pytest

from cctk.formats.readings import search
from tests.formats import made_up
from tests.formats.reading import Read

SEEDS = range(int(os.environ.get("CCTK_TEST_SEEDS", "2")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", made_up.LAYOUTS, ids=lambda layout: layout.__name__)
def test_it_is_right_or_offers_what_is(tmp_path, monkeypatch, layout, seed):
    monkeypatch.setattr(search, "_MOST_READINGS", 3)  # They are found best first.
    rng = random.Random(f"{layout.__name__} {seed}")
    is_binary = layout in (made_up.Writer.toxic_share, made_up.Writer.toxic_votes)
    crowd = made_up.Crowd.of(rng, made_up.SCALES[1] if is_binary else rng.choice(made_up.SCALES))
    writer = made_up.Writer(rng, crowd, tmp_path)
    paths, is_named = layout(writer)

    def is_right(read):
        return bool(read.changes) and made_up.found(read, writer.ids) == crowd.expected(is_named)

    read = Read(*paths, arm="context")
    if read.changes:
        assert is_right(read), read.files
    else:
        first = range(len(read.readings))
        assert any(is_right(read.follow(at)) for at in first), (read.refusal, read.offered)
