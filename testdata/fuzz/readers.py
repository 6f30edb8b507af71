"""Random reader calls."""

from dataclasses import replace

from draft import Draft, Frame, literal
from families import LOOKUP_KEYS, NUMBER, Column, first_key
from labels import LABELS, placeholder

PLAIN_CSV_WEIGHT = 40
FORM_WEIGHTS: dict[str, float] = {
    "parquet": 8,
    "nullable.parquet": 3,
    "indexed.parquet": 1,
    "hive.parquet": 2,
    "parts.parquet": 1,
    "typed.parquet": 2,
    "chunked.parquet": 2,
    "zoned.parquet": 0.5,
    "numbered.csv": 1,
    "feather": 2,
    "db": 5,
    "xlsx": 0.7,
    "labelled.xlsx": 0.3,
    "csv.gz": 1,
    "tsv": 1,
    "bom.csv": 1,
    "titled.csv": 1,
    "bare.csv": 1,
    "ragged.csv": 0.7,
    "jsonl": 0.5,
}
FOLDERS = ("hive.parquet", "parts.parquet")
PATHS = (
    'os.path.join(".", {})',
    'Path(".") / {}',
    "Path(__file__).parent / {}",
    "Path(__file__).resolve().parent.joinpath({})",
    "Path(__file__).with_name({}).as_posix()",
    "os.path.join(os.path.dirname(os.path.abspath(__file__)), {})",
    "Path.cwd() / Path({}).name",
    'os.getcwd() + "/" + os.path.basename({})',
    'Path(".").resolve() / {}',
    "sys.argv[1] if len(sys.argv) > 1 else {}",
    'os.environ.get("NO_SUCH_VARIABLE", {})',
)
RARE_CSV_OPTIONS = (
    *'na_values=["?"] nrows=100 nrows=6 low_memory=False engine="python" engine="c" encoding="utf-8" header=0'.split(),
    *'dtype_backend="numpy_nullable" dtype_backend="pyarrow" skipinitialspace=True skiprows=[2] comment="#"'.split(),
    *'thousands="_" skip_blank_lines=False float_precision="round_trip" true_values=["ok"]'.split(),
    'on_bad_lines="error"',
    'na_values={"note": ["late"], "qty": [0]}',
    "na_values={3: [1]}",
    'keep_default_na=False, na_values=["", "nan"]',
    'skipfooter=1, engine="python"',
    "skiprows=lambda line: line == 3",
)


def set_kind(frame: Frame, name: str, kind: str) -> None:
    if name in frame.columns:
        frame.columns[name] = replace(frame.columns[name], kind=kind)


def path_to(draft: Draft, file: str) -> str:
    if not file.endswith(FOLDERS) and draft.chance(0.25 if file.endswith("xlsx") else 0.04):
        # The copy does not exist yet when the tool runs.
        copy = f"{draft.fresh('fetched')}.{file.split('.', 1)[1]}"
        draft.body.append(f"shutil.copyfile({literal(file)}, {literal(copy)})")
        return literal(copy)
    if draft.chance(0.9):
        return draft.constant(file, 0.05)
    stem, _, suffix = file.rpartition(".")
    spellings = [f'Path("{stem}.x").with_suffix(".{suffix}")', f'"%s.{suffix}" % "{stem}"', f'"{stem}" + ".{suffix}"']
    spellings += [f'"{{}}.{suffix}".format("{stem}")', f'".".join(["{stem}", "{suffix}"])']
    return draft.pick([*spellings, *(path.format(literal(file)) for path in PATHS)])


def listed_columns(draft: Draft, frame: Frame) -> list[str]:
    unwanted = draft.some([name for name, column in frame.columns.items() if not column.is_key], 1, 2)
    frame.keep([name for name in frame.columns if name not in unwanted])
    return draft.some(frame.names(), len(frame.columns), len(frame.columns))


def rare_csv_options(draft: Draft, frame: Frame) -> str:
    """Arguments that count columns, or treat all of them."""
    names = frame.names()
    position = draft.rng.randrange(len(names))
    match draft.weighted(
        {"positions": 2, "function": 2, "text": 1, "dtype": 2, "dates": 1, "index": 2, "names": 1, "arrow": 1}
    ):
        case "positions":
            return f", usecols={sorted(map(names.index, listed_columns(draft, frame)))}"
        case "function":
            listed = listed_columns(draft, frame)
            test = draft.pick([f"in {literal(listed)}", f"not in {literal([n for n in names if n not in listed])}"])
            return f", usecols=lambda name: name {test}"
        case "text":
            frame.columns = {
                n: replace(c, kind="text", values=tuple(map(str, c.values))) for n, c in frame.columns.items()
            }
            return f", dtype={draft.pick(['str', 'object', literal('string')])}"
        case "dtype":
            name = draft.pick(frame.names(*NUMBER))
            key = literal(draft.pick([name, names.index(name)]))
            return f", {draft.pick(['dtype', 'dtype', 'converters'])}={{{key}: {draft.pick(['float', 'np.float64'])}}}"
        case "dates" if "day" in names:
            set_kind(frame, "day", "time")
            return f", parse_dates={literal([draft.pick(['day', names.index('day')])])}" + draft.maybe(
                0.5, ', date_format="ISO8601"'
            )
        case "index" if "day" in names:
            labels = draft.pick([["day"], ["id"], ["id", "day"]])
            frame.index = {name: frame.columns.pop(name) for name in labels}
            if labels == ["day"] and draft.chance(0.5):
                frame.index = {}
                return ', index_col="day", parse_dates=True'
            return f", index_col={literal(labels if draft.chance(0.5) else list(map(names.index, labels)))}"
        case "names":
            if not frame.columns[names[position]].is_key:
                names[position] = draft.fresh("named")
            frame.columns = dict(zip(names, frame.columns.values(), strict=True))
            return f", header=0, names={literal(names)}"
        case "arrow":
            set_kind(frame, "day", "mixed")
            return ', engine="pyarrow"' + (
                f", usecols={literal(listed_columns(draft, frame))}" if draft.chance(0.3) else ""
            )
    return ", index_col=False"


def csv_options(draft: Draft, frame: Frame, table: str) -> str:
    if draft.chance(0.3 if draft.focus == "readers" else 0.08):
        return rare_csv_options(draft, frame)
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
    return options + draft.maybe(0.1, *(f", {option}" for option in RARE_CSV_OPTIONS))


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
    elif "id" in frame.columns and draft.chance(0.1):
        options += ', index_col="id"'
        frame.index = {"id": frame.columns.pop("id")}
    elif "day" in frame.columns and draft.chance(0.1):
        options += ', parse_dates=["day"]'
        set_kind(frame, "day", "time")
    options += draft.maybe(0.08, ', dtype_backend="numpy_nullable"', ", coerce_float=False")
    connection = draft.maybe(0.2, "con=") + connection
    others = [f"SELECT {selected} FROM {table} WHERE rowid > 2"] * ("params" not in options)
    query = draft.constant(f"SELECT {selected} FROM {table}{tail}", others=others, role="query-text")
    return f"pd.{draft.pick(['read_sql', 'read_sql_query'])}({query}, {connection}{options})"


def reader_test(draft: Draft, frame: Frame) -> str:
    name = draft.pick(frame.names(*NUMBER, "text"))
    operator, values = draft.pick(["<=", ">", ">=", "!=", "!=", "==", "=", "in", "not in"]), frame.columns[name].values
    value = draft.some(values, 1, 3) if "in" in operator else draft.pick(values)
    others = [draft.some(values, 1, 3)] if "in" in operator else values
    return f'({literal(name)}, "{operator}", {draft.constant(value, others=others)})'


def read_parquet(draft: Draft, frame: Frame, form: str, path: str) -> str:
    options = ""
    if form == "typed.parquet":
        set_kind(frame, "day", "calendar")
    if form in ("nullable.parquet", "zoned.parquet", "utc.parquet", "local.parquet"):
        set_kind(frame, "day", "time")
        set_kind(frame, "tier", "category")
    if draft.chance(0.2):
        tests = [reader_test(draft, frame) for _ in range(2)]
        options += ", filters=" + draft.pick(["[{}]", "[{}]", "[{}, {}]", "[[{}], [{}]]"]).format(*tests)
    if form == "hive.parquet":
        set_kind(frame, first_key(frame.columns), "category")
    if draft.chance(0.12):
        options += f", columns={literal(listed_columns(draft, frame))}"
    if form == "parquet":
        options += draft.maybe(0.1, ', dtype_backend="pyarrow"', ', dtype_backend="numpy_nullable"')
    options += draft.maybe(0.08, ', engine="pyarrow"', ', engine="auto"', ", use_threads=False", ", memory_map=False")
    return f"pd.read_parquet({draft.maybe(0.05, 'path=')}{path}{options})"


def read_excel(draft: Draft, frame: Frame, form: str, path: str) -> str:
    if form == "labelled.xlsx":
        frame.columns = {placeholder(LABELS[n]) if n in LABELS else n: c for n, c in frame.columns.items()}
    options = draft.maybe(0.4, ", sheet_name=0", ', "Sheet1"')
    if form == "xlsx" and draft.chance(0.2):  # a list of labels must be all text or all positions
        options += f", usecols={literal(listed_columns(draft, frame))}"
    options += draft.maybe(0.3, ", nrows=9", ', dtype={"note": str}', ', engine="openpyxl"', ", header=0")
    if draft.chance(0.6):
        return f"pd.read_excel({path}{options})"
    book = draft.fresh("book")
    draft.body.append(f"{book} = pd.ExcelFile({path})")
    return f"pd.read_excel({book}{options})" if draft.chance(0.75) else f"{book}.parse({options[2:]})"


def read(draft: Draft, table: str, form: str = "") -> tuple[str, Frame]:
    """An expression that loads the table, and the frame that it gives."""
    weights = {"csv": 5 if draft.focus == "readers" else PLAIN_CSV_WEIGHT, **FORM_WEIGHTS}
    if draft.focus == "regions":
        weights |= {"parquet": 60, "typed.parquet": 15}
    form = form or draft.weighted(weights)
    frame = Frame(dict(draft.schemas[table]))
    draft.files.add(file := f"{table}.{form}")
    if form == "db":
        return read_database(draft, frame, table), frame
    path = path_to(draft, file)
    if form.endswith("parquet"):
        return read_parquet(draft, frame, form, path), frame
    match form:
        case "feather":
            options = f", columns={literal(listed_columns(draft, frame))}" if draft.chance(0.2) else ""
            options += draft.maybe(0.2, ", use_threads=False", ', dtype_backend="pyarrow"')
            call = f"read_feather({path}{options})"
        case "jsonl":
            call = f'read_json({path}, orient="records", lines=True)'
        case "csv" if draft.chance(0.01):
            call = f"concat(pd.read_csv({path}, chunksize=5))"
        case "xlsx" | "labelled.xlsx":
            return read_excel(draft, frame, form, path), frame
        case "tsv":
            call = f"read_table({path}{csv_options(draft, frame, table)})"
        case "titled.csv":
            call = f'read_csv({path}, sep=";", skiprows=1, encoding="latin-1")'
        case "bare.csv":
            call = f"read_csv({path}, header=None, names={literal(frame.names())})"
            if draft.chance(0.5):
                named = {i: n for i, (n, c) in enumerate(frame.columns.items()) if c.is_key or draft.chance(0.7)}
                frame.columns = {named.get(i, placeholder(i)): c for i, c in enumerate(frame.columns.values())}
                call = f"read_csv({path}, header=None).rename(columns={literal(named)})"
        case "numbered.csv":
            call = f"read_csv({path}{draft.maybe(0.7, ', index_col=0')})"
        case "csv" if draft.chance(0.01):
            call = f"concat([pd.read_csv(path) for path in sorted(glob.glob({literal(file)}))])"
        case "ragged.csv":
            call = f'read_csv({path}, on_bad_lines="skip")'
        case _:
            call = f"read_csv({path}{csv_options(draft, frame, table)})"
    return f"pd.{call}", frame
