"""Parquet, Feather, Excel and SQLite files."""

import contextlib
import datetime
import decimal
import re
import sqlite3
import zipfile
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
from catalog_suite import Suite

DAY = datetime.date(2024, 5, 1)
MOMENT = datetime.datetime(2024, 5, 1, 12, 30)


def frames() -> list[tuple[str, Any, str]]:
    def typed(values: list[Any], *dtypes: Any) -> Any:
        return pd.DataFrame({f"c{i}": pd.Series(values, dtype=dtype) for i, dtype in enumerate(dtypes)})

    plain = pd.DataFrame({"a": [1, 5, 6], "b": ["x", "y", None]})
    return [
        ("numpy", typed([1, 0], "int64", "uint8", "float32", "float16", "bool"), "int~ int~ float float bool~"),
        ("masked", typed([1, None], "Int64", "UInt16", "Float64", "boolean"), "int int float bool"),
        ("arrow backed", typed([1, None], "int64[pyarrow]", "double[pyarrow]"), "int float"),
        (
            "texts",
            typed(["x", None], object, "string", pd.ArrowDtype(pa.string()), "category"),
            "text text text category",
        ),
        (
            "times",
            typed([MOMENT, None], "datetime64[ns]", "datetime64[s]", "datetime64[us, Asia/Tokyo]"),
            "time time time",
        ),
        ("zoned seconds", typed([MOMENT, None], "datetime64[s, UTC]", "datetime64[s, Asia/Tokyo]"), "time time"),
        ("durations", typed([1, None], "timedelta64[s]", "timedelta64[ns]"), "duration duration"),
        ("objects", pd.DataFrame({"d": [DAY, None], "b": [True, None], "l": [[1], None]}), "date bool~ list~"),
        ("ints as objects", typed([1, None], object), "int~"),
        ("opaque", pd.DataFrame({"d": [decimal.Decimal(1)], "b": [b"x"], "s": [{"k": 1}]}), "unknown unknown unknown~"),
        ("periods", typed(["2024-05"], "period[M]"), "unknown~"),
        ("stored index", plain.set_index("a"), "text index"),
        ("unnamed index", plain.iloc[[2, 0, 1]], "int~ text index:__index_level_0__"),
        ("index beside its column", plain.set_index("a", drop=False), "int~ text index:__index_level_0__"),
        ("two levels", plain.assign(c=1.5).set_index(["b", "a"]), "float index index"),
        ("masked index", plain.astype({"a": "Int64"}).set_index("a"), "text index"),
        ("named range", plain.rename_axis("row"), "int~ text"),
        ("int labels", plain.set_axis([3, 0], axis=1), "int~ text"),
        ("mixed labels", plain.set_axis([3, "b"], axis=1), "int~ text"),
        ("odd labels", plain.set_axis(["a.b", ""], axis=1), "int~ text"),
        ("float labels", plain.set_axis([0.5, 1.0], axis=1), "error: labels are of type"),
        (
            "label levels",
            plain.set_axis(pd.MultiIndex.from_arrays([["a", "b"], ["c", "d"]]), axis=1),
            "error: several levels",
        ),
    ]


def add_arrow_cases(suite: Suite) -> None:
    schema = pa.schema(
        [
            pa.field("required", pa.int32(), nullable=False),
            ("nested", pa.struct([("k", pa.list_(pa.int8())), ("v", pa.string())])),
            ("gaps", pa.int64()),
            ("large", pa.large_string()),
            ("day", pa.date64()),
            ("clock", pa.time32("s")),
        ]
    )
    bare = pa.Table.from_pylist([{"required": 1, "gaps": 1, "large": "x", "day": DAY}, {"required": 2}], schema)
    bare_kinds = "int! unknown~ int~ text date unknown"
    for format_name, write in (("parquet", pq.write_table), ("feather", pyarrow.feather.write_feather)):
        for name, frame, want in frames():
            path = suite.path("." + format_name)
            getattr(frame, f"to_{format_name}")(path)
            suite.add(name, format_name, path, want)
        path = suite.path("." + format_name)
        write(bare, path)
        suite.add("without pandas metadata", format_name, path, bare_kinds)
        path = suite.path("." + format_name)
        write(pa.Table.from_pandas(pd.DataFrame({"a": pd.Categorical([1, None])})), path)
        suite.add("int categories", format_name, path, "int~" if format_name == "parquet" else "category")

    path = suite.path(".parquet")
    pq.write_table(bare, path, store_schema=False)
    suite.add("without an Arrow schema", "parquet", path, bare_kinds)
    path = suite.path(".parquet")
    pq.write_table(pa.table({"t": [MOMENT]}), path, flavor="spark", store_schema=False)
    suite.add("int96", "parquet", path, "time")
    suite.add("other engine", "parquet", path, "error: engine=", engine="fastparquet")


def add_folder_cases(suite: Suite) -> None:
    frame = pd.DataFrame({"year": [2023, 2024], "a": [1, 2], "city": ["São Paulo", "7"], "big": [1, 2**40]})
    path = suite.path("")
    frame.to_parquet(path, partition_cols=["city", "year", "big"])
    (path / "_SUCCESS").touch()
    (path / ".hidden").touch()
    suite.add("hive", "parquet", path, "int~ category/ category/ category/")
    suite.add("one file of a hive", "parquet", next(path.rglob("*.parquet")), "int~")

    path = suite.path("")
    path.mkdir()
    pd.DataFrame({"a": [1], "b": [True]}).to_parquet(path / "10.parquet")
    pd.DataFrame({"a": [None, 2.0], "extra": 1}).to_parquet(path / "9.parquet")
    suite.add("files that differ", "parquet", path, "int~ bool~")


SHEETS: list[tuple[str, list[list[Any]], str, dict[str, Any]]] = [
    ("plain", [["a", "b", "c", "d"], [1, "x", True, MOMENT], [1.5, None, False, None]], "number text bool time", {}),
    (
        "mixed",
        [["a", "b", "c", "d"], [1, "1", True, datetime.time(1)], ["x", 2, None, None]],
        "unknown number unknown unknown",
        {},
    ),
    ("errors and spans", [["a", "b"], ["#DIV/0!", datetime.timedelta(2)], [1]], "number unknown", {}),
    ("labels", [[2024, 2024.0, None, "a", "a", " "], [1] * 7], "number " * 7 + "irregular", {}),
    ("date label", [[MOMENT], [1]], "error: neither text", {}),
    ("number beside its text", [[1, "1"], [1, 1]], "error: two columns", {}),
    ("blank margin", [[], [None, "a", "b"], [None, 1, "x"]], "unknown unknown text", {}),
    ("later header", [["title"], [], [None, "a"], [None, 1]], "unknown number", {"header": 2}),
    ("skipped rows", [["title"], [], ["a"], ["kg"], [1]], "number", {"skiprows": [0, 1, 3]}),
    ("no header", [[1, "x"]], "number text", {"header": None}),
    ("names", [["a", "b"], [1, "x"]], "number text", {"names": ["p", "q"]}),
    ("too few names", [["a", "b"], [7, "x"]], "unknown irregular", {"names": ["p"]}),
    ("null markers", [["a"], ["?"], [1], ["total"]], "number", {"na_values": "?", "skipfooter": 1}),
    ("first rows", [["a"], [1], [2], [3, "note"]], "error: nrows=", {"nrows": 1}),
    ("late column", [["a"], *[[1]] * 300, [1, "note"]], "number text", {}),
    ("escapes", [["a_x000D_\nb", "c_x005F_d"], [1, 1]], "number number", {}),
]


def add_excel_cases(suite: Suite) -> None:
    for name, rows, want, options in SHEETS:
        book = openpyxl.Workbook()
        for row in rows:
            book.worksheets[0].append(row)
        path = suite.path(".xlsx")
        book.save(path)
        suite.add(name, "excel", path, want, **options)
        suite.add(name + ", shared strings", "excel", with_shared_strings(path, suite.path(".xlsx")), want, **options)

    path = suite.path(".xlsx")
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        pd.DataFrame({"a": [1]}).to_excel(writer, sheet_name="First", index=False)
        pd.DataFrame({"b": ["x"]}).to_excel(writer, sheet_name="R&D")
    suite.add("sheet by name", "excel", path, "number text", sheet_name="R&D")
    suite.add("sheet by position", "excel", path, "number text", sheet_name=1)
    suite.add("absent sheet", "excel", path, "error: no sheet", sheet_name="Last")
    suite.add("all sheets", "excel", path, "error: sheet_name=None", sheet_name=None)


def with_shared_strings(source: Path, target: Path) -> Path:
    """Stores inline strings as Excel does: in a table, here as rich text with a phonetic hint."""
    with zipfile.ZipFile(source) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    items: list[str] = []

    def share(match: re.Match[str]) -> str:
        items.append(f'<si><r>{match[1]}</r><rPh sb="0" eb="1"><t>hint</t></rPh></si>')
        return f't="s"><v>{len(items) - 1}</v>'

    sheet, links, types = "xl/worksheets/sheet1.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
    parts[sheet] = re.sub(r't="inlineStr"><is>(.*?)</is>', share, parts[sheet], flags=re.DOTALL)
    if items:
        base = "http://schemas.openxmlformats.org"
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{base}/spreadsheetml/2006/main">{"".join(items)}</sst>'
        link = f'<Relationship Id="s" Type="{base}/officeDocument/2006/relationships/sharedStrings" Target="sharedStrings.xml"/>'
        parts[links] = parts[links].replace("</Relationships>", link + "</Relationships>")
        media = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
        parts[types] = parts[types].replace(
            "</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{media}"/></Types>'
        )
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return target


DATABASE = """
CREATE TABLE orders (id INTEGER PRIMARY KEY, Item VARCHAR(9) NOT NULL, count INT, price REAL, day DATE);
INSERT INTO orders VALUES (1, 'x', NULL, 1.5, '2024-05-01'), (2, 'y', 3, NULL, NULL);
CREATE TABLE stock (id INTEGER NOT NULL, "left" TEXT) STRICT;
INSERT INTO stock VALUES (1, 'x');
CREATE TABLE codes (code INT PRIMARY KEY);
INSERT INTO codes VALUES (1), (NULL);
CREATE VIEW padded AS SELECT stock.id FROM orders LEFT JOIN stock USING (id);
CREATE VIEW mixed AS SELECT id FROM orders UNION ALL SELECT item FROM orders;
"""

QUERIES = {
    "select * from orders;": "int! text! int~ float unknown~",
    "select * from orders; -- all": "int! text! int~ float unknown~ irregular",
    'SELECT Item, price * 2, id AS "a;b" FROM orders': "text unknown~ int~",
    "SELECT item FROM orders": "text! irregular",
    'SELECT id, "left" FROM stock': "int! text strict",
    "SELECT code FROM codes": "int~",
    "SELECT * FROM padded": "int~ strict",
    "SELECT * FROM [mixed]": "unknown~ irregular",
    "SELECT (SELECT id FROM stock WHERE stock.id = orders.id) AS found FROM orders": "int~ strict",
    "SELECT orders.id, stock.id FROM orders JOIN stock USING (id)": "int! int! irregular",
    "WITH recent AS (SELECT * FROM orders) SELECT price FROM recent": "float",
    "SELECT 1; SELECT 2": "error: single SELECT",
    "WITH none AS (SELECT 0) DELETE FROM codes WHERE 0 RETURNING code": "error: single SELECT",
    "SELECT * FROM absent": "error: no such table",
}


def add_sqlite_cases(suite: Suite) -> None:
    path = suite.path(" #1?.db")
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(DATABASE)
    for query, want in QUERIES.items():
        suite.add(query, "sqlite", path, want, query)
    suite.add("positional parameter", "sqlite", path, "int!", "SELECT id FROM orders WHERE id > ?", params=[0])
    suite.add("named parameter", "sqlite", path, "int!", "SELECT id FROM orders WHERE id > :low", params={"low": 0})
