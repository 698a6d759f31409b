"""From bytes to a table: limits, files with no header, packed files and the shapes of JSON."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import zstandard

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.filetypes import excel_size
from cctk.formats.sheet import NoHeaderError
from tests.formats.reading import saved
from tests.formats.tables import lines, rows, sheet_of, sheets_of, zipped


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(pa.array([0] * times, pa.int32()), [text])


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (repeated("x" * 2_000_000, 4096), "a cell of more than 1,000,000 bytes"),
        (repeated("x" * 90_000, 60_000), "bytes when unpacked"),
        (pa.ListArray.from_arrays([0, 60_000], repeated("x" * 90_000, 60_000)), "when unpacked"),
        (pa.StructArray.from_arrays([repeated("x" * 90_000, 60_000)], ["a"]), "when unpacked"),
    ],
    ids=["one long value", "many repeats", "in a list", "in a struct"],
)
def test_parquet_is_measured_before_it_is_unpacked(tmp_path, column, cause):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": column}), path, store_schema=False, compression="zstd")
    memory = pa.default_memory_pool()
    before = memory.total_bytes_allocated()
    with pytest.raises(InputError, match=cause):
        sheet_of(path)
    assert memory.total_bytes_allocated() - before < 200 * 1024**2


def test_parquet_of_every_common_type_is_measured(tmp_path):
    columns = {
        "text": pa.array(["a"], pa.large_string()),
        "": ["unnamed"],
        "kind": pa.array(["k"]).dictionary_encode(),
        "none": [None],
        "price": pa.array([1], pa.decimal128(5, 2)),
        "pairs": pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string())),
        "deep": [{"when": pd.Timestamp(0), "tags": [["x"], []], "yes": True}],
        "two": pa.array([["a", "b"]], pa.list_(pa.string(), 2)),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    sheet = sheet_of(tmp_path / "a.parquet")
    assert rows(sheet, "text", "kind", "deep.tags") == [("a", "k", '[["x"], []]')]


def test_parquet_whose_texts_share_their_prefixes(tmp_path, monkeypatch):
    path, table = tmp_path / "a.parquet", pa.table({"text": ["x" * 1000] * 100})
    pq.write_table(table, path, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    assert len(sheet_of(path).cells) == 100
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(InputError, match="when unpacked"):
        sheet_of(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("," * 20_000_000, "a line of more than"),
        ("id,text\n" + "," * 1_000_000, "more than 5,000 columns"),
        ("a," * 1_000_000, "more than 5,000 columns"),
        ("\r" * 10_000_002, "more than 10,000,000 rows"),
    ],
    ids=["a huge line", "a wide row", "a wide header", "lines as a Mac ends them"],
)
def test_a_huge_csv_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        sheet_of(saved(tmp_path, content))


def test_cells_that_are_only_formatted_do_not_count(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "text", "a"
    for far in ("XFD1", "XFD1048576"):
        book.active[far].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "a.xlsx")
    assert rows(sheet_of(tmp_path / "a.xlsx")) == [("a",)]
    as_csv = saved(tmp_path, "".join(f"{row}{',' * 16_382}\n" for row in ("id,text", "1,a")))
    assert rows(sheet_of(as_csv)) == [("1", "a")]


@pytest.mark.parametrize("block", [16 * 1024**2, 700])
def test_a_workbooks_shared_text_counts_in_each_cell(tmp_path, monkeypatch, block):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *["x" * 10_000] * 100])
    monkeypatch.setattr(excel_size, "_BLOCK_BYTES", block)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_010_000)
    assert len(sheet_of(tmp_path / "a.xlsx").cells) == 100
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(InputError, match="when unpacked"):
        sheet_of(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("repeats", "text", "cause"),
    [(20_000_000, "x", "10,000,000 rows"), (100_000, "x" * 90_000, "when unpacked")],
    ids=["rows", "bytes"],
)
def test_an_open_workbooks_repeated_row_counts_each_time(tmp_path, repeats, text, cause):
    row = (
        f'<table:table-row table:number-rows-repeated="{repeats}"><table:table-cell '
        f'office:value-type="string"><text:p>{text}</text:p></table:table-cell></table:table-row>'
    )
    end = b"</table:table>"
    with zipfile.ZipFile(Path(__file__).with_name("table.ods")) as book:
        parts = {name: book.read(name).replace(end, row.encode() + end) for name in book.namelist()}
    with pytest.raises(InputError, match=cause):
        sheet_of(zipped(tmp_path / "a.ods", parts))


def test_a_text_counts_once_for_each_of_its_listed_ratings(tmp_path, monkeypatch):
    record = {"text": "x" * 1000, "ratings": [{"code": 0}] * 100}
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(InputError, match="when unpacked"):
        sheet_of(saved(tmp_path, lines(record), "a.jsonl"))


def long_window(content):
    """As `zstd --long=31` packs a stream, which does not say its size."""
    options = zstandard.ZstdCompressionParameters(window_log=31, compression_level=1)
    packer = zstandard.ZstdCompressor(compression_params=options).compressobj()
    return packer.compress(content.encode()) + packer.flush()


@pytest.mark.parametrize("name", ["RC_2024-01.zst", "r.gardening_comments.ZST", "a.jsonl.zst"])
def test_zstandard_in_several_frames(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(long_window(lines({"text": "a"})) + long_window(lines({"text": "b"})))
    sheet = sheet_of(path)
    assert (sheet.name, rows(sheet)) == (name, [("a",), ("b",)])


def test_zstandard_that_is_cut_short_wrong_or_too_large(tmp_path, monkeypatch):
    path, whole = tmp_path / "a.csv.zst", long_window("text\n" + "a comment\n" * 50_000)
    path.write_bytes(whole)
    assert len(sheet_of(path).cells) == 50_000
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 200_000)
    with pytest.raises(InputError, match="200,000 bytes when unpacked"):
        sheet_of(path)
    monkeypatch.undo()
    for content in (whole[:-4], b"text\na\n"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"a\.csv\.zst is damaged"):
            sheet_of(path)


def test_a_zip_of_tables(tmp_path, monkeypatch):
    members = {"set/a.csv": "text\nx\n", "set/b.jsonl": lines({"text": "y"}), "__MACOSX/._a": "?"}
    path = zipped(tmp_path / "set.zip", members)
    found = [(sheet.name, rows(sheet)) for sheet in sheets_of(path)]
    assert found == [("set.zip/a.csv", [("x",)]), ("set.zip/b.jsonl", [("y",)])]
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10)
    monkeypatch.setattr(zipfile.ZipFile, "extract", None)
    with pytest.raises(InputError, match="when unpacked"):
        sheets_of(path)


def test_a_zip_of_other_things_or_a_broken_one(tmp_path):
    path = zipped(tmp_path / "a.zip", {"a.csv": "text\nx\n", "LICENCE.txt": "Yours."})
    with pytest.raises(InputError, match="Unpack it"):
        sheets_of(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"a\.zip is damaged"):
        sheets_of(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.csv", "text\nx\n")
    with pytest.raises(InputError, match="packed in an unusual way"):
        sheets_of(path)


@pytest.mark.parametrize(
    "content",
    ["".join(f"{n}\t{n % 2}\n" for n in range(40)) + "40\t0\t1\n", "7,0,0\n8,2,2\n"],
    ids=["a longer row", "one value twice"],
)
def test_a_file_that_seems_to_have_no_header_says_so(tmp_path, content):
    with pytest.raises(NoHeaderError, match=r"seems to have no header.*--no-header"):
        sheet_of(saved(tmp_path, content, "a.tsv"))


def test_without_a_header_columns_are_numbered_and_every_row_is_kept(tmp_path):
    path = saved(tmp_path, "1\t2\nWell, no, thanks\t0\ntext\t2\t3\n", "a.txt")
    sheet = sheet_of(path, no_header=True)
    assert list(sheet.cells) == ["1", "2", "3"]
    assert rows(sheet) == [("1", "2", ""), ("Well, no, thanks", "0", ""), ("text", "2", "3")]
    assert "row 1 has fewer cells than the widest row" in sheet.warnings[0]

    texts = saved(tmp_path, "Hello, you\nNo\nYes\n")
    assert rows(sheet_of(texts, no_header=True)) == [("Hello, you",), ("No",), ("Yes",)]

    pd.DataFrame([["a", 0], ["b", 2]]).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert rows(sheet_of(tmp_path / "a.xlsx", no_header=True), "1", "2") == [("a", "0"), ("b", "2")]


def test_commas_in_texts_do_not_split_a_tsv_of_unfamiliar_headers(tmp_path):
    sheet = sheet_of(saved(tmp_path, "tweet\tverdict\nno, no, no, no\t2\nyes\t0\n", "a.tsv"))
    assert rows(sheet, "tweet", "verdict") == [("no, no, no, no", "2"), ("yes", "0")]


def test_bytes_that_are_no_text_name_the_option(tmp_path):
    path = saved(tmp_path, "text\nLa crème est très fraîche.\n", encoding="mac_roman")
    with pytest.raises(InputError, match="--encoding"):
        sheet_of(path)
    assert rows(sheet_of(path, encoding="mac_roman")) == [("La crème est très fraîche.",)]


@pytest.mark.parametrize(
    ("name", "content", "blank"),
    [
        ("a.csv", 'text\na\n\nb\n""\n\n\n', [3, 5]),
        ("a.jsonl", lines({"text": "a"}, {"text": ""}, {}), [2, 3]),
    ],
)
def test_blank_rows_are_noted(tmp_path, name, content, blank):
    assert sheet_of(saved(tmp_path, content, name)).blank_rows == blank


def json_sheet(tmp_path, *records):
    return sheet_of(saved(tmp_path, lines(*records), "a.jsonl"))


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_ratings_listed_under_any_key_with_the_text_as_tokens(tmp_path, name):
    said = [{"annotator_id": 1, "label": "normal"}, {"annotator_id": 2, "label": "rude"}]
    records = [
        {"post_id": "p", "post_tokens": ["très", "bien"], "crowd": said},
        {"post_id": "q", "post_tokens": ["no"], "crowd": []},
    ]
    saved(tmp_path, json.dumps(records), "a.json")
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    sheet = sheet_of(tmp_path / name)
    assert rows(sheet, "text", "annotator_id", "label") == [
        ("très bien", "1", "normal"),
        ("très bien", "2", "rude"),
        ("no", "", ""),
    ]
    assert [sheet.spot(row)[-1] for row in sheet.cells.index] == ["1", "1", "2"]


def test_listed_objects_that_nothing_marks_as_ratings_add_no_rows(tmp_path):
    votes = [{"who": "a", "verdict": "rude"}, {"who": "b"}]
    sheet = json_sheet(tmp_path, {"text": "x", "votes": votes})
    assert rows(sheet, "votes.who", "votes.verdict") == [('["a", "b"]', '["rude", null]')]
    sheet = json_sheet(tmp_path, {"text": "x", "label": 1, "spans": [{"label": "A"}] * 2})
    assert list(sheet.cells) == ["text", "label", "spans"]


def test_an_objects_keys_are_people_only_if_something_shows_it(tmp_path):
    sheet = json_sheet(tmp_path, {"text": "x", "labels": {"A": 0, "B": 2}, "raters": "A,B"})
    assert rows(sheet) == [("x", "A", "0"), ("x", "B", "2")]
    assert list(sheet.cells) == ["text", "annotator", "rating"]

    crowd = [{"text": f"t{n}", "annotations": {f"w{n}": 2}} for n in range(6000)]
    assert rows(json_sheet(tmp_path, *crowd))[-1] == ("t5999", "w5999", "2")

    counts = [{"toxic": 2, "fine": 1}, {"fine": 3}]
    sheet = json_sheet(tmp_path, *({"text": "x", "labels": votes} for votes in counts))
    assert rows(sheet, "labels.toxic", "labels.fine") == [("2", "1"), ("", "3")]
