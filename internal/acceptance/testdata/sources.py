"""Check that each form of a data file is pruned as the clean one is, with the same output: sources.py TOOL [NAME...].

Run it with the Python whose pandas is to be tried, and with oracle.py on the path.
"""

import contextlib
import gc
import gzip
import re
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import openpyxl  # noqa: F401  (imported once here, not in every forked run)
import pandas as pd
import pyarrow.dataset  # noqa: F401

import oracle

ROWS = 12
TABLE = pd.DataFrame(
    {
        "id": [7 * n % ROWS for n in range(ROWS)],
        "region": ["Nord", "Süd", "West"] * 4,
        "note": [f"n{n}" for n in range(ROWS)],
        "spare": [n / 4 for n in range(ROWS)],
        "amount": [5 * n for n in range(ROWS)],
    }
)
TWO_COLUMNS = 'df = df[df["amount"] > 20]\nprint(df[["region", "amount"]])\n'
ALL_BUT_TWO = 'df = df.drop(columns=["note", "spare"])\nprint(df[df["amount"] > 20].to_csv(index=False))\n'
ALL_COLUMNS = 'df["region"] = df["region"].str.upper()\nprint(df[df["amount"] > 20].to_csv(index=False))\n'

Writer = Callable[[pd.DataFrame], object]


@dataclass
class Trial:
    write: Writer
    read: str
    use: str = TWO_COLUMNS
    # The rewrite loads at most this many columns, unless `explain` gives a cause with these words.
    columns: int = 2
    cause: str = ""
    rows: int = ROWS
    # Only usecols can prune this source, so it is tried with and without --allow errors.
    needs_usecols: bool = False
    # The data is written only after the rewrite is made.
    absent: bool = False
    # The rewrite runs on data with one more column, which must reach the output.
    grows: bool = False


def csv(options: str = "", edit: Callable[[str], str] = str, encoding: str = "utf-8", **more: object) -> Trial:
    def write(table: pd.DataFrame) -> None:
        Path("d.csv").write_bytes(edit(table.to_csv(index=False, lineterminator="\n")).encode(encoding))

    return Trial(write, f'pd.read_csv("d.csv"{options and ", "}{options})', **more)


def swap(*pairs: str) -> Callable[[str], str]:
    def edit(text: str) -> str:
        for old, new in zip(pairs[::2], pairs[1::2]):
            text = text.replace(old, new)
        return text

    return edit


def end_rows_with(ending: str) -> Callable[[str], str]:
    return lambda text: text.replace("\n", ending + "\n").replace(ending + "\n", "\n", 1)


def using(name: str, instead_of: str = "amount") -> str:
    return TWO_COLUMNS.replace(f'"{instead_of}"', repr(name))


def write_zip(table: pd.DataFrame) -> None:
    with zipfile.ZipFile("d.zip", "w") as archive:
        archive.writestr("d.csv", table.to_csv(index=False))


def excel(options: str = "", names: dict[str, object] | None = None, layout: dict | None = None, **more: object) -> Trial:
    def write(table: pd.DataFrame) -> None:
        with pd.ExcelWriter("d.xlsx") as book:
            if "sheet_name" in options:
                pd.DataFrame({"cover": [1]}).to_excel(book, sheet_name="Cover")
            table.rename(columns=names or {}).to_excel(book, **{"sheet_name": "Données", "index": False, **(layout or {})})

    return Trial(write, f'pd.read_excel("d.xlsx"{options and ", "}{options})', **more)


def feather(options: str = "", shape: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame, **more: object) -> Trial:
    return Trial(lambda t: shape(t).to_feather("d.feather"), f'pd.read_feather("d.feather", {options})', **more)


def parquet(options: str = "", shape: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame, **more: object) -> Trial:
    return Trial(lambda t: shape(t).to_parquet("d.parquet"), f'pd.read_parquet("d.parquet", {options})', **more)


def hive(*keys: str, **more: object) -> Trial:
    def write(table: pd.DataFrame) -> None:
        table.to_parquet("d", partition_cols=list(keys), index=False, existing_data_behavior="delete_matching")

    return Trial(write, 'pd.read_parquet("d")', **more)


def sql(query: str = "SELECT * FROM sales", options: str = "", names: dict | None = None, **more: object) -> Trial:
    def write(table: pd.DataFrame) -> None:
        with contextlib.closing(sqlite3.connect("d.db")) as connection:
            table.rename(columns=names or {}).to_sql("sales", connection, index=False, if_exists="replace")

    return Trial(write, f'pd.read_sql({query!r}, sqlite3.connect("d.db"), {options})', **more)


def unnamed_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[[*range(1, ROWS), 0]]


NO_LABELS = 'print(df[df["amount"] > 20][["region", "amount"]].to_csv(index=False))\n'
ONLY_WEST = 'print(df[df["region"] == "West"][["region", "amount"]].to_csv(index=False))\n'
TITLE = "Sales report\nPrinted on Monday, 3 May\n"

TRIALS = {
    "csv": csv(),
    "csv BOM": csv(encoding="utf-8-sig", use=using("id", "region")),
    "csv BOM declared": csv('encoding="utf-8-sig"', encoding="utf-8-sig", use=using("id", "region")),
    "csv BOM read as Latin-1": csv('encoding="latin-1"', encoding="utf-8-sig"),
    "csv BOM and quoted names": csv(edit=swap("id,", '"id",'), encoding="utf-8-sig", use=using("id", "region")),
    "csv CRLF": csv(edit=swap("\n", "\r\n")),
    "csv CR": csv(edit=swap("\n", "\r")),
    "csv no last line end": csv(edit=str.rstrip),
    "csv UTF-16 tabs": csv(r'sep="\t", encoding="utf-16"', swap(",", "\t", "\n", "\r\n"), "utf-16"),
    "csv semicolons": csv('sep=";", decimal=","', swap(",", ";", ".", ",")),
    "csv bars": csv('delimiter="|"', swap(",", "|")),
    "csv spaces": csv(r'sep=r"\s+"', swap(",", "   ")),
    "csv sniffed": csv('sep=None, engine="python"', swap(",", ";"), cause="sep=None"),
    "csv sep line": csv('sep=";", skiprows=1', lambda text: "sep=;\n" + text.replace(",", ";")),
    "csv space after commas": csv("skipinitialspace=True", swap(",", ", ")),
    "csv padded names": csv(edit=swap("amount", " amount "), use=using(" amount ")),
    "csv all quoted": csv(edit=lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text)),
    "csv line break in a cell": csv(edit=swap("n3", '"n,\n""3"""')),
    "csv title rows skipped": csv("skiprows=2", lambda text: TITLE + text),
    "csv title rows above header": csv("header=2", lambda text: TITLE + "\n" + text),
    "csv comments": csv('comment="#"', lambda text: "# exported, by us\n" + text),
    "csv blank lines": csv(edit=lambda text: "\n" + text.replace("\n", "\n\n")),
    "csv empty rows": csv(edit=lambda text: text + ",,,,\n,,,,\n", rows=ROWS + 2),
    "csv total row": csv('skipfooter=1, engine="python"', lambda text: text + "Total,330\n"),
    "csv accents": csv(edit=swap("amount", "größe €"), use=using("größe €")),
    "csv decomposed accents": csv(edit=swap("amount", "cafe\u0301"), use=using("cafe\u0301")),
    "csv Windows-1252": csv('encoding="cp1252"', swap("amount", "größe €"), "cp1252", use=using("größe €")),
    "csv Latin-1": csv('encoding="ISO-8859-1"', swap("amount", "größe"), "latin-1", use=using("größe")),
    "csv repeated unused name": csv(edit=swap("spare", "note")),
    "csv repeated name, first used": csv(edit=swap("note", "region")),
    "csv repeated name, second used": csv(edit=swap("spare", "amount"), use=using("amount.1")),
    "csv repeat beside its own renaming": csv(edit=swap("note", "region", "spare", "region.1"), use=using("region.1", "region")),
    "csv blank names": csv(edit=swap("id,", ",", "spare", "")),
    "csv blank name used": csv(edit=swap("amount", ""), use=using("Unnamed: 4")),
    "csv blank index": csv("index_col=0", swap("id,", ",")),
    "csv named index": csv('index_col="id"'),
    "csv index by a later position": csv("index_col=3", cause="index_col"),
    "csv separator ends every line": csv(edit=swap("\n", ",\n")),
    "csv separator ends the header": csv(edit=swap("amount", "amount,")),
    "csv separator ends the rows": csv(edit=end_rows_with(","), use=using("spare"), cause="more fields"),
    "csv separator ends the rows, no index": csv("index_col=False", end_rows_with(","), cause="6 fields for 5 names"),
    "csv short rows": csv(edit=swap(",55\n", "\n")),
    "csv thousands": csv('thousands=","', swap(",55\n", ',"1,055"\n')),
    "csv spelt nulls": csv('na_values=["-"]', swap(",55\n", ",-\n", "West", "N/A")),
    "csv names given": csv('names=["id", "region", "note", "spare", "amount"]', lambda text: text.split("\n", 1)[1]),
    "csv no header": csv("header=None", lambda text: text.split("\n", 1)[1], use="print(df[df[4] > 20][[1, 4]])\n"),
    "csv two header rows": csv("header=[0, 1]", use='print(df["amount"])\n', cause="header"),
    "csv types of unused columns": csv('dtype={"note": str, "spare": float}, converters={"id": int}', columns=3),
    "csv gzip": Trial(lambda t: Path("d.csv.gz").write_bytes(gzip.compress(t.to_csv().encode())), 'pd.read_csv("d.csv.gz")'),
    "csv zip": Trial(write_zip, 'pd.read_csv("d.zip")'),
    "read_table": Trial(lambda t: t.to_csv("d.tsv", sep="\t"), 'pd.read_table("d.tsv")'),
    "csv usecols": csv('usecols=["amount", "note", "region"]'),
    "csv usecols by position": csv("usecols=[1, 2, 4]", cause="position"),
    "csv usecols by function": csv('usecols=lambda name: name != "id"', cause="function"),
    "xlsx": excel(),
    "xlsx second sheet": excel('sheet_name="Données"'),
    "xlsx sheet by number": excel("sheet_name=1"),
    "xlsx title rows": excel("skiprows=3", layout={"startrow": 3}),
    "xlsx empty first columns": excel("header=1", layout={"startrow": 1, "startcol": 2}),
    "xlsx stored index": excel("index_col=0", layout={"index": True}),
    "xlsx accents": excel(names={"amount": "größe €"}, use=using("größe €")),
    "xlsx repeated and blank names": excel(names={"spare": "amount", "note": ""}, use=using("amount.1")),
    "xlsx numbers as names": excel(names={"spare": 2023, "note": 2024}, cause="label 2024"),
    "xlsx number as a used name": excel(names={"amount": 2024}, use=TWO_COLUMNS.replace('"amount"', "2024"), cause="label 2024"),
    "xlsx usecols": excel('usecols=["amount", "note", "region"]'),
    "xlsx usecols by letter": excel('usecols="B:E"', cause="usecols"),
    "feather": feather(),
    "feather named index": feather(shape=lambda t: t.set_index("id")),
    "feather unnamed index": feather(shape=unnamed_index),
    "feather two index levels": feather(shape=lambda t: t.set_index(["id", "note"])),
    "feather index that starts late": feather(shape=lambda t: t.set_axis(range(100, 100 + ROWS))),
    "feather columns": feather('columns=["amount", "note", "region"]'),
    "feather columns without the index": feather('columns=["amount", "note", "region"]', lambda t: t.set_index("id"), cause="columns argument"),
    "parquet": parquet(),
    "parquet named index": parquet(shape=lambda t: t.set_index("id")),  # a null would make the printed ids floats
    "parquet unnamed index": parquet(shape=unnamed_index),
    "parquet columns": parquet('columns=["amount", "note", "region"]'),
    "parquet filters": parquet('filters=[("id", ">", 2)]', use=NO_LABELS, rows=6),
    "parquet filters with OR": parquet('filters=[[("id", "<", 2)], [("note", "==", "n9")]]', use=NO_LABELS, rows=2),
    "hive key used": hive("region"),
    "hive key unused": hive("note", use=NO_LABELS, rows=7),
    "hive two keys": hive("region", "id"),
    "hive filter on the key": hive("region", use=ONLY_WEST, rows=4),
    "sqlite": sql(),
    "sqlite filter": sql(use=ONLY_WEST.replace(', "amount"]', "]"), rows=4, columns=1),
    "sqlite own list and test": sql("select note, region, amount from sales where id > 2 or id = 0;", use=NO_LABELS),
    "sqlite order and limit": sql("SELECT * FROM sales ORDER BY id LIMIT 8", use=NO_LABELS, cause="query"),
    "sqlite parameters": sql("SELECT * FROM sales WHERE id > ?", "params=(2,)", use=NO_LABELS),
    "sqlite index": sql(options='index_col="id"'),
    "sqlite odd names": sql(names={"amount": 'größe "a"', "note": "order"}, use=using('größe "a"')),
    "absent csv": csv(absent=True),
    "absent csv with blank index": csv("index_col=0", swap("id,", ","), absent=True, cause="index_col"),
    "absent csv with repeated name": csv(edit=swap("spare", "amount"), use=using("amount.1"), absent=True),
    "absent csv whose rows end in a separator": csv(edit=end_rows_with(","), use=using("spare"), absent=True),
    "absent xlsx": excel(absent=True),
    "absent parquet": parquet(shape=lambda t: t.set_index("id"), absent=True),
    "absent feather": feather(shape=lambda t: t.set_index("id"), absent=True, cause="index"),
    "absent sqlite": sql(absent=True, cause="file that is here"),
    "csv grows, all but two": csv(use=ALL_BUT_TWO, columns=4, grows=True),
    "absent csv grows, all but two": csv(use=ALL_BUT_TWO, columns=4, grows=True, absent=True),
}
for kind, make in {"csv": csv, "xlsx": excel, "feather": feather, "parquet": parquet, "sqlite": sql}.items():
    TRIALS[f"{kind} grows"] = make(use=ALL_COLUMNS, columns=6, grows=True)
    TRIALS.setdefault(f"{kind} grows, all but two", make(use=ALL_BUT_TWO, columns=6, grows=True))
TRIALS["hive grows, all but two"] = hive("region", use=ALL_BUT_TWO, columns=6, grows=True)
for name, trial in TRIALS.items():
    # Without a header, or with a repeated name, the other way to skip columns cannot leave them all out.
    if re.match("absent csv|csv (repeat|total row|types of unused)", name):
        TRIALS[name] = replace(trial, needs_usecols=True)


def fault(trial: Trial, tool: str, *flags: str) -> str | None:
    """Run a trial in the current folder."""

    def ask(command: str) -> str:
        done = subprocess.run(
            [tool, command, *flags, "script.py"], capture_output=True, check=True, encoding="utf-8"
        )
        return done.stdout + (done.stderr if command == "explain" else "")  # the notes

    source = f"import sqlite3\nimport pandas as pd\n\ndf = {trial.read.replace(', )', ')')}\n{trial.use}"
    Path("script.py").write_text(source, encoding="utf-8")
    if not trial.absent:
        trial.write(TABLE)
    rewritten = ask("rewrite")
    reasons = re.findall(r"(?:keeps its columns|note): .*", ask("explain")) if trial.cause else []
    if trial.grows:
        trial.write(TABLE.assign(added="later")[["added", *TABLE]])
    elif trial.absent:
        trial.write(TABLE)
    before, after = (oracle.run(Path.cwd(), "script.py", text, count=True) for text in (source, rewritten))
    if before.error or trial.grows and "later" not in before.printed:
        return f"the trial is at fault: {before.error or before.printed}"
    if how := oracle.difference(before, after):
        return f"the rewrite {how}\n{rewritten}"
    if trial.needs_usecols and not flags:
        for path in Path.cwd().glob("d.*"):
            path.unlink()
        return fault(trial, tool, "--allow=errors")
    cells = after.work["cells"] // (2 if "read_excel" in source else 1)  # its cells pass through the CSV reader too
    if cells > trial.rows * trial.columns and not any(trial.cause in reason for reason in reasons):
        return f"loads {cells} cells, and gives the causes {reasons}\n{rewritten}"
    return None


def main(tool: str, *names: str) -> int:
    gc.freeze()  # the forked runs then collect only their own objects
    failures = 0
    for name in names or TRIALS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            if problem := fault(TRIALS[name], tool):
                print(f"{name}: {problem}", flush=True)
                failures += 1
    print(f"pandas {pd.__version__}: {failures} of {len(names or TRIALS)} sources fail")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
