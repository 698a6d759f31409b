"""Reading files as an import does, with no database."""

from cctk.formats.import_options import ReadOptions
from cctk.formats.reader import Reader
from cctk.schemes.scheme import load_scheme


class Read:
    def __init__(self, *paths, scheme="cctk", **options):
        options = ReadOptions(**options)
        reader = Reader(options.own_scheme() or load_scheme(scheme), options, scheme == "cctk")
        for path in paths:
            reader.read(path)
        self.changes = reader.changes()
        self.files, self.readings, self.scheme = reader.files, reader.readings, reader.scheme
        self._paths = paths
        self.refusal = "\n".join(reader.faults.lines())
        sheets = [source.sheet for source in reader.sources]
        self.skipped = {reason: n for sheet in sheets for reason, n in sheet.skipped.items()}
        warnings = [warning for sheet in sheets for warning in sheet.warnings]
        self.warnings = "\n".join(warnings + (self.changes.warnings if self.changes else []))

    def follow(self, position=0):
        """The files read again, with the options of one of the readings that were offered."""
        return Read(*self._paths, **vars(self.readings[position].options))

    @property
    def offered(self):
        return [" ".join(reading.options.arguments()) for reading in self.readings]

    def table(self, name, *columns):
        assert self.changes, self.refusal
        table = getattr(self.changes.added, name)
        table = table[table["is_target"]] if name == "comments" else table
        rows = table[list(columns)].itertuples(index=False, name=None)
        return [row if len(columns) > 1 else row[0] for row in rows]

    @property
    def comments(self):
        return self.table("comments", "comment_id", "text", "parent", "title")

    @property
    def ratings(self):
        return sorted(self.table("ratings", "comment_id", "arm", "annotator", "code"))


def saved(folder, content, name="data.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(content.encode(encoding))
    return path
