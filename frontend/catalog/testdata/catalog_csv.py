"""CSV files: one for each option and quirk, and random ones."""

import random
from typing import Any

import pandas as pd
import pyarrow as pa
from catalog_suite import Suite

PLAIN = "number text"

CASES: list[tuple[str, str, str, dict[str, Any]]] = [
    ("plain", "a,b,c,d\n1,x,True,1.5\n2,,false,\n", "number text bool number", {}),
    ("no final line end", "a,b\n1,x", PLAIN, {}),
    ("header alone", "a,b\n", "unknown unknown", {}),
    ("empty", "", "error: ends before", {}),
    ("byte order mark", '\ufeff"a",b\r\n1,x\r\n', PLAIN, {}),
    ("lone returns", "a,b\r1,x\r,y\r", PLAIN, {}),
    ("quoted breaks", '"a\nb","c ""d"", e"\n1,"x\r\ny"\n', PLAIN, {}),
    ("repeats and blanks", "a,a,a.1,,Unnamed: 3,a\n1,1,1,1,1,1\n", "number " * 5 + "number", {}),
    ("blank lines", "\n  \na,b\n\n1,x\n", PLAIN, {}),
    ("kept blank lines", "a,b\nTrue,x\n\n", "unknown text", {"skip_blank_lines": False}),
    ("semicolons", "a;b\n1.234,5;1.5x\n", PLAIN, {"sep": ";", "decimal": ",", "thousands": "."}),
    ("decimal comma unannounced", "a;b\n1;1,5\n", PLAIN, {"delimiter": ";"}),
    ("tabs", "a\tb\n1\tx y\n", PLAIN, {"sep": "\t"}),
    ("blanks", '  a \t"b c" \n 1  x\n', PLAIN, {"sep": r"\s+"}),
    ("pattern", 'a :: "b"\n1::x\n', PLAIN, {"sep": r"\s*::\s*"}),
    ("pattern with a group", "a::b\n1::x\n", "error: sep=", {"sep": "(::)"}),
    ("sniffed", "a;b\n1;x\n", "error: sep=None", {"sep": None}),
    ("title rows", 'Report\n"of\nMay"\n\na,b\n1,x\n', PLAIN, {"skiprows": 2}),
    ("skipped units", "a,b\nkg,\n1,x\n", PLAIN, {"skiprows": [1]}),
    ("later header", "Report\n\nmore\na,b\n1,x\n", PLAIN, {"header": 2}),
    ("two header rows", "a,b\nc,d\n1,x\n", "error: header=[0, 1]", {"header": [0, 1]}),
    ("no header", "1,x\n", PLAIN, {"header": None}),
    ("names", "1,x\n", PLAIN, {"names": ["p", "q"]}),
    ("int names", "1,x\n", PLAIN + " irregular", {"names": [1, 0]}),
    ("skip after a blank", "\nx\na\n1\n", "error: overlooks skiprows=", {"skiprows": [1], "engine": "python"}),
    ("index names", "a\nb\n1,2\n", "error: names of an index", {"engine": "python"}),
    ("names for the header", "a,b\n1,x\n", PLAIN, {"names": ["p", "q"], "header": 0}),
    ("too few names", "1,2,x\n", "unknown unknown index irregular", {"names": ["p", "q"]}),
    ("too many names", "1\n", "unknown unknown irregular", {"names": ["p", "q"]}),
    ("trailing separator", "a,b\n7,x,\n", "unknown unknown index irregular", {}),
    ("bad lines", "a,b\n1,x\n", PLAIN, {"on_bad_lines": "skip"}),
    ("comments", "#x,y\na,b#c,d\n1,x\n", PLAIN, {"comment": "#"}),
    ("single quotes", "'a,b',c\n1,x\n", PLAIN, {"quotechar": "'"}),
    ("no quoting", '"a,b"\n1,"2"\n', PLAIN, {"quoting": 3}),
    ("quotes that type", '"a","b"\n1,"2"\n', "unknown unknown", {"quoting": 2}),
    ("escapes", 'a\\,b,"c\\"d"\n1,x\n', PLAIN, {"escapechar": "\\", "doublequote": False}),
    ("initial spaces", 'a, "b"\n1, x\n', PLAIN, {"skipinitialspace": True}),
    ("line terminator", "a,b\n~1,x~", PLAIN, {"lineterminator": "~"}),
    ("null markers", "a,b,c\n1,?,NA\n?,1,\n", "number text unknown", {"na_values": {"a": ["?"]}}),
    ("no default nulls", "a,b\n1,1\n-,NA\n", PLAIN, {"na_values": "-", "keep_default_na": False}),
    ("no nulls", "a,b\n1,1\n2,\n", PLAIN, {"na_filter": False}),
    ("truth words", "a,b\nyes,yes\nno,\n", "bool unknown", {"true_values": ["yes"], "false_values": ["no"]}),
    ("huge ints", "a,b\n9223372036854775807,99999999999999999999\n", "number unknown", {}),
    ("first rows", "a,b\n1,x\ntotal,\n", PLAIN, {"nrows": 1}),
    ("footer", "a,b\n1,x\ntotal,\n", PLAIN, {"skipfooter": 1}),
    ("python engine", '\ufeff"a",b\n1,x\n', PLAIN, {"engine": "python"}),
    ("pyarrow engine", "a,b,c\n1,x,2020-01-01\n", PLAIN + " unknown", {"engine": "pyarrow"}),
    ("pyarrow engine, blank name", ",b\n1,x\n", "error: blank and repeated", {"engine": "pyarrow"}),
    ("dialect", "a\tb\n1\tx\n", "error: dialect=", {"dialect": "excel-tab"}),
    ("long", "a,b,c\n" + "1,x,7\n2,y,?\n" * 20_000, PLAIN + " unknown", {}),
    ("long, in one block", "a,b\n" + "1,7\n2,?\n" * 20_000, PLAIN, {"low_memory": False}),
    ("long preamble", "title\n" * 30_000 + "a,b\n1,x\n", PLAIN, {"skiprows": 30_000}),
]

ENCODED = {
    "utf-8-sig": "größe",
    "UTF-16": "größe",
    "utf_16_be": "größe",
    "ISO-8859-1": "é\x80",
    "windows-1252": "é€",
    "cp1251": "цена",
    "cp932": "価格～",
    "shift_jis": "価格〜",
    "big5": "價格",
    "gbk": "价格（元）",
    "cp949": "가격",
}


def add_cases(suite: Suite) -> None:
    for name, text, want, options in CASES:
        path = suite.path(".csv")
        path.write_bytes(text.encode())
        suite.add(name, "csv", path, want, **options)
    for encoding, label in ENCODED.items():
        path = suite.path(".csv")
        path.write_bytes(f"{label},b\n1,x\n".encode(encoding))
        suite.add(encoding, "csv", path, PLAIN, encoding=encoding)
    suite.add("wrong encoding", "csv", path, "error: encoding", encoding_errors="ignore")

    frame = pd.DataFrame({"a": [1], "b": ["x"]})
    for suffix in (".gz", ".bz2", ".xz", ".ZIP", ".tar.gz"):
        path = suite.path(".csv" + suffix)
        frame.to_csv(path, index=False)
        suite.add(suffix, "csv", path, "error: tar" if "tar" in suffix else PLAIN)
    path = suite.path(".dat")
    frame.to_csv(path, index=False, compression="gzip")
    suite.add("named compression", "csv", path, PLAIN, compression={"method": "gzip"})
    # pandas needs one more package for zstd, so it judges the same text unpacked.
    path = suite.path(".csv")
    frame.to_csv(path, index=False)
    suite.add(".zst", "csv", path, PLAIN)
    packed = path.with_suffix(".zst")
    packed.write_bytes(pa.compress(path.read_bytes(), "zstd", asbytes=True))
    suite.cases[-1]["source"] = {"format": "csv", "path": str(packed)}


LABELS = ["a", "a", "b", "a.1", "a.2", "", "", " ", " a", "b ", "Unnamed: 0", "Unnamed: 1", "é", "1", "NA"]
ODD_LABELS = [
    '"a"',
    '""',
    '"a,b"',
    '"a\nb"',
    '"a""b"',
    '"a"b',
    'a"b',
    ' "a"',
    "'a b'",
    "#a",
    "a#b",
    "a\\,b",
    '"a\\"b"',
    '"a"#',
]
CELLS = [
    ["1", "-2", "+3", " 4", "5 ", "007", "1.5", ".5", "5.", "1e5", "-1E-3", "inf", "", "NA", '"6"'],
    ["True", "false", "TRUE"],
    ["yes", "no", "True"],
    ["x", "y z", "", "1", "None", '"p,q"', "2020-01-01", "0x1F"],
    ["1,000", "1.000", "1,5", "1.000,5", "1,000.5", "1,,0", ",1", "1,", "1.2.3", "1 000", "1_0"],
    [
        "tRue",
        " True",
        "NAN",
        " NA",
        "+inf",
        "Infinity",
        "1e",
        "1e999",
        "1e 5",
        "- 1",
        "-",
        ".",
        "e5",
        " ",
        "1d5",
        "٣",
        "1",
    ],
    ["18446744073709551615", "-9223372036854775808", "99999999999999999999", "1", "-1", "", "1.5"],
]
PREAMBLES = ["", " ", "title", "#note", " #note", '"two\nlines"', ',"two\nlines"', "x,y,z,w", 'it"s', '"a""b\n"']
OPTIONS: dict[str, list[Any]] = {
    "header": [None, 0, 1],
    "names": [["p", "q"], ["p", "q", "r"]],
    "skiprows": [1, 2, [0], [1], [0, 2]],
    "comment": ["#"],
    "quotechar": ["'"],
    "quoting": [1, 3],
    "escapechar": ["\\"],
    "doublequote": [False],
    "skipinitialspace": [True],
    "skip_blank_lines": [False],
    "encoding": ["utf-8-sig", "latin-1"],
    "decimal": [","],
    "thousands": [",", ".", " "],
    "na_values": [["x", 1], "-", {"a": ["yes"]}],
    "keep_default_na": [False],
    "na_filter": [False],
    "true_values": [["yes"], ["1"]],
    "false_values": [["no"]],
    "nrows": [1],
    "skipfooter": [1],
    "on_bad_lines": ["skip"],
    "engine": ["python", "python", "pyarrow"],
}
SEPARATORS = [(",", ",")] * 4 + [
    (";", ";"),
    ("\t", "\t"),
    (" ", " "),
    (r"\s+", " \t"),
    (r"\s*;\s*", " ;"),
    ("::", "::"),
]


def add_random_cases(suite: Suite, count: int) -> None:
    for seed in range(count):
        draw = random.Random(seed)
        options = {name: draw.choice(values) for name, values in OPTIONS.items() if draw.random() < 0.12}
        options["sep"], separator = draw.choice(SEPARATORS)
        pools = draw.choices(CELLS, k=draw.randint(1, 4))
        lines = draw.choices(PREAMBLES, k=draw.choice([0, 0, 0, 1, 2]))
        lines.append(separator.join(draw.choice(ODD_LABELS if draw.random() < 0.2 else LABELS) for _ in pools))
        for _ in range(draw.randint(0, 3)):
            cells = [draw.choice(pool) for pool in pools] + ["z"]
            lines.append(separator.join(cells[: len(pools) + draw.choice([0] * 12 + [-1, 1])]))
        line_end = draw.choice(["\n", "\n", "\n", "\r\n", "\r\n", "\r", "~"])
        if line_end == "~":
            options["lineterminator"] = line_end
        if line_end == "\r":  # pandas 2 can loop without end on a blank after a lone return
            lines = [line.lstrip(" \t") for line in lines]
        text = draw.choice(["", "", "", "\ufeff"]) + line_end.join(lines) + draw.choice([line_end, line_end, ""])
        path = suite.path(".csv")
        path.write_bytes(text.encode())
        suite.add(f"seed {seed}: {text!r} {options}", "csv", path, "", **options)
