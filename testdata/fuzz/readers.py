"""Random reader calls."""

from dataclasses import replace

from draft import Draft, Frame, literal
from families import LOOKUP_KEYS, NUMBER, Column

PLAIN_CSV_WEIGHT = 40
FORM_WEIGHTS: dict[str, float] = {
    "parquet": 8,
    "nullable.parquet": 3,
    "indexed.parquet": 1,
    "feather": 2,
    "db": 5,
    "xlsx": 0.7,
    "csv.gz": 1,
    "tsv": 1,
    "bom.csv": 1,
    "titled.csv": 1,
    "bare.csv": 1,
    "ragged.csv": 0.7,
}


def set_kind(frame: Frame, name: str, kind: str) -> None:
    if name in frame.columns:
        frame.columns[name] = replace(frame.columns[name], kind=kind)


def path_to(draft: Draft, file: str) -> str:
    if draft.chance(0.04):  # the copy does not exist yet when the tool runs
        copy = f"{draft.fresh('fetched')}.{file.split('.', 1)[1]}"
        draft.body.append(f"shutil.copyfile({literal(file)}, {literal(copy)})")
        return literal(copy)
    if draft.chance(0.9):
        return draft.constant(file, 0.05)
    return draft.pick(['os.path.join(".", {})', 'Path(".") / {}', "Path(__file__).parent / {}"]).format(literal(file))


def listed_columns(draft: Draft, frame: Frame) -> list[str]:
    unwanted = draft.some([name for name, column in frame.columns.items() if not column.is_key], 1, 2)
    frame.keep([name for name in frame.columns if name not in unwanted])
    return draft.some(frame.names(), len(frame.columns), len(frame.columns))


def csv_options(draft: Draft, frame: Frame, table: str) -> str:
    options = ""
    if draft.chance(0.06):
        options += f", usecols={draft.constant(listed_columns(draft, frame), 0.3)}"
    if draft.chance(0.15):
        name = draft.pick(frame.names())
        dtypes = {"int": ["float64", "float64", "Int64"], "float": ["float64", "float32", "Float64"]}
        dtypes |= {"bool": ["boolean"], "text": ["str", "string", "category"]}
        dtype = draft.pick(dtypes.get(frame.columns[name].kind, ["str"]))
        options += f", dtype={literal({name: dtype})}"
        if dtype == "category":
            set_kind(frame, name, "category")
    elif "day" in frame.columns and draft.chance(0.12):
        options += ', parse_dates=["day"]'
        set_kind(frame, "day", "time")
    elif "note" in frame.columns and draft.chance(0.02):
        options += ', converters={"note": str.strip}'
    if table not in LOOKUP_KEYS and "id" in frame.columns and draft.chance(0.06):
        position = "usecols" not in options and draft.chance(0.5)
        options += f", index_col={literal(frame.names().index('id') if position else 'id')}"
        frame.index = {"id": frame.columns.pop("id")}
    rare = [', na_values=["?"]', ", nrows=100", ", low_memory=False", ', engine="python"', ', encoding="utf-8"']
    return options + draft.maybe(0.06, *rare, ', dtype_backend="numpy_nullable"')


def read_database(draft: Draft, frame: Frame, table: str) -> str:
    connection = draft.fresh("connection")
    draft.body.append(f'{connection} = sqlite3.connect("{table}.db")')
    for name in frame.names("bool"):
        frame.columns[name] = Column("int", (0, 1))
    selected = "*"
    if draft.chance(0.4):
        selected = ", ".join(n if n.isidentifier() else f'"{n}"' for n in listed_columns(draft, frame))
    number = draft.pick([name for name in frame.names(*NUMBER) if name.isidentifier()] or ["rowid"])
    tail = draft.maybe(0.4, f" WHERE {number} >= 0", " ORDER BY rowid", f" ORDER BY {number}", " LIMIT 9", ";")
    options = ""
    if not tail and draft.chance(0.15):
        tail, options = f" WHERE {number} >= ?", ", params=(0,)"
    if draft.chance(0.2):
        options += f", dtype={literal(dict.fromkeys(frame.names(*NUMBER), 'float64'))}"
    query = draft.constant(f"SELECT {selected} FROM {table}{tail}")
    return f"pd.{draft.pick(['read_sql', 'read_sql_query'])}({query}, {connection}{options})"


def read_parquet(draft: Draft, frame: Frame, form: str, path: str) -> str:
    options = ""
    if form == "nullable.parquet":
        set_kind(frame, "day", "time")
        set_kind(frame, "tier", "category")
    if "shop" in frame.columns and draft.chance(0.1):
        options += ', filters=[("shop", "<=", 4)]'
    if draft.chance(0.12):
        options += f", columns={literal(listed_columns(draft, frame))}"
    if form == "parquet":
        options += draft.maybe(0.1, ', dtype_backend="pyarrow"', ', dtype_backend="numpy_nullable"')
    return f"pd.read_parquet({path}{options})"


def read(draft: Draft, table: str) -> tuple[str, Frame]:
    """An expression that loads the table, and the frame that it gives."""
    form = draft.weighted({"csv": 5 if draft.focus == "readers" else PLAIN_CSV_WEIGHT, **FORM_WEIGHTS})
    frame = Frame(dict(draft.schemas[table]))
    draft.files.add(file := f"{table}.{form}")
    if form == "db":
        return read_database(draft, frame, table), frame
    path = path_to(draft, file)
    if form.endswith("parquet"):
        return read_parquet(draft, frame, form, path), frame
    match form:
        case "feather":
            call = f"read_feather({path})"
        case "xlsx":
            call = f"read_excel({path}{draft.maybe(0.3, ', sheet_name=0')})"
        case "tsv":
            call = f"read_table({path}{csv_options(draft, frame, table)})"
        case "titled.csv":
            call = f'read_csv({path}, sep=";", skiprows=1, encoding="latin-1")'
        case "bare.csv":
            call = f"read_csv({path}, header=None, names={literal(frame.names())})"
        case "ragged.csv":
            call = f'read_csv({path}, on_bad_lines="skip")'
        case _:
            call = f"read_csv({path}{csv_options(draft, frame, table)})"
    return f"pd.{call}", frame
