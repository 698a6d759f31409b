"""The schema, one module a subject. `db/versions` holds the migrations that build it."""

from cctk.store.tables import accounts, annotation, jobs, llm, ratings, runs, scoring, studies, tags
from cctk.store.tables.columns import metadata

# Importing a module adds its tables to `metadata`.
__all__ = [
    "accounts", "annotation", "jobs", "llm", "metadata", "ratings", "runs", "scoring", "studies",
    "tags",
]  # fmt: skip
