"""The schema as SQL, for reading. `make schema` writes it to `db/schema.sql`."""

from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable

from cctk.store.tables import metadata


def schema_text() -> str:
    statements: list[CreateTable | CreateIndex] = []
    for table in metadata.sorted_tables:
        statements.append(CreateTable(table))
        statements += [
            CreateIndex(index) for index in sorted(table.indexes, key=lambda i: i.name or "")
        ]
    text = ";\n\n".join(str(sql.compile(dialect=sqlite.dialect())).strip() for sql in statements)
    lines = [line.rstrip().replace("\t", "    ") for line in text.splitlines()]
    return "-- Written by `make schema` from cctk/store/tables.\n\n" + "\n".join(lines) + ";\n"


if __name__ == "__main__":
    print(schema_text(), end="")
