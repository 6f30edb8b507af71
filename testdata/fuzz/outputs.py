"""Random ways for a frame to be seen."""

from draft import Draft, Frame, literal
from families import NUMBER


def shown_columns(draft: Draft, frame: Frame) -> list[str]:
    names = draft.some(frame.names(), 1, 3)
    made = [name for name, column in frame.columns.items() if column.is_computed and name not in names]
    return names + [name for name in made if draft.chance(0.8)]


def rare_glance(draft: Draft, frame: Frame, name: str) -> str:
    first, key = literal(draft.pick(frame.names())), literal(draft.keys(frame, 1)[0])
    series, number = f"{name}[{first}]", draft.column(draft.pick(frame.names(*NUMBER)), name)
    of_frame = ["shape[0]", "shape[1]", "size", "columns.tolist()", "columns[0]", "index", "tail(2)", "count()"]
    of_frame += ["isna().sum()", "describe()", "nunique()", "info()", "iloc[:1].T", f"value_counts({key})"]
    of_frame += [f"groupby({key}).ngroups", f"groupby({key}).size()", "memory_usage()", "sum(numeric_only=True)"]
    of_series = ["unique()", "mode()", "to_numpy()", "values", "count()", "shape", "name", "is_unique", "to_list()"]
    of_series += ["isna().any()", "notna().all()", "value_counts(dropna=False)", "head(2).to_dict()", "empty"]
    of_number = ["median()", "std()", "quantile(0.25)", "min()", "prod()", "sum(skipna=False)", "to_frame()"]
    values = [f"{name}.{call}" for call in of_frame] + [f"{series}.{call}" for call in of_series]
    values += [f"{number}.{call}" for call in of_number] + [f"{f}({number})" for f in ("sum", "list", "any", "np.mean")]
    values += [f"{first} in {name}.columns", f'{{{first}, "absent"}} - set({name}.columns)', f"len({name}.columns)"]
    values += [f"len({name}.groupby({key}))", f"max({number}, default=0)", f"sorted({number}.dropna())", f"*{number}"]
    values += [
        f'"rows: %d" % len({name})',
        f'"{{}}".format({series})',
        f'f"{{len({name}):>4}} {{{name}}}"',
        f"repr({series})",
    ]
    values += [f"{cell} if len({name}) else None" for cell in (f"{series}.iloc[0]", f"{name}.iloc[-1][{first}]")]
    values += [f"{name}.{at}[{name}.index[0], {first}] if len({name}) else None" for at in ("loc", "at")]
    values += [f"sum(1 for v in {number} if v > 1)", f"[name for name in {name}]", f"dict(enumerate({series}))"]
    return f"print({draft.pick(values)})"


def rare_output(draft: Draft, frame: Frame, name: str, table: str) -> list[str]:
    file, first = draft.fresh("out"), draft.pick(frame.names())
    cell, listed, key = literal(first), literal(shown_columns(draft, frame)), literal(draft.keys(frame, 1)[0])
    options = ['sep=";"', "header=False", 'index_label="row"', 'mode="a"', 'na_rep="?"', 'float_format="%.2f"']
    options += ['encoding="utf-16"', 'lineterminator="|"', "quoting=2", 'date_format="%d"']
    texts = [
        'to_json(orient="records")',
        "to_json()",
        'to_json(orient="values")',
        "to_dict()",
        'to_dict(orient="list")',
    ]
    texts += ["to_string()", "to_string(header=False)", "to_html(index=False)", "to_numpy()", "to_records(index=False)"]
    labels = draft.maybe(0.7, ", index=False")
    outputs = [
        *[[f'{table}.to_csv("{file}.csv", {draft.pick(options)}{labels})']] * 4,
        *[[f'{name}.to_csv(path_or_buf="{file}.csv", columns={listed}{labels})']] * 2,
        *[[f"print({table}.{draft.pick(texts)})"]] * 4,
        [f'{table}.to_json("{file}.json", orient="records", lines=True)'],
        [f"{table}.to_csv(sys.stdout{labels})"],
        [f'print("result", {table}, sep="\\n", file=sys.stderr)'],
        [f'with open("{file}.csv", "w") as handle:', f"    {table}.to_csv(handle{labels})"],
        [f'Path("{file}.txt").write_text({table}.to_csv({labels[2:]}))'],
        [f"for row in {name}.itertuples({labels[2:]}):", f"    print(row{f'.{first}' if first.isalnum() else '[0]'})"],
        [f"for label, row in {name}.iterrows():", f"    print(label, row.get({cell}))"],
        [f"for label, value in {name}[{cell}].items():", f"    print({draft.maybe(0.5, 'label, ')}value)"],
        [f"for a, b in zip({name}[{cell}], {name}[{key}]):", "    print(a, b)"],
        [f"for key, part in {name}.groupby({key}):", f"    print(key, part[{cell}].tolist())"],
        [
            f"for key, part in {name}.groupby({key})[{draft.pick([cell, listed])}]:",
            "    print(part.to_csv(index=False))",
        ],
        [f"for position in range(len({name})):", f"    print({name}.iloc[position][{cell}])"],
        [f"assert {name}[{cell}].count() <= len({name})", f"print({table}.to_csv(index=False))"],
        [f"height, width = {name}.shape", f"print({draft.pick(['height', 'height, width'])})"],
        [
            f"{file} = sqlite3.connect(':memory:')",
            f'{table}.to_sql("result", {file}{labels})',
            f"print(list({file}.iterdump()))",
        ],
        [f"for column in {table}:", f"    print(column, {name}[column].count())"],
        [f"print(pd.DataFrame([{{'cell': v}} for v in {name}[{cell}]], columns=['cell']))"],
        [f"if not {name}.empty:", f'    {table}.to_csv("{file}.csv"{labels})'],
    ]
    return draft.pick(outputs)


def drawing(draft: Draft, frame: Frame, name: str, table: str) -> list[str]:
    number, other = (literal(draft.pick(frame.names(*NUMBER))) for _ in range(2))
    label, key = literal(draft.pick(frame.names())), literal(draft.keys(frame, 1)[0])
    kind = draft.pick(["line", "bar", "barh", "area"])
    more = draft.maybe(0.4, f", yerr={other}", f", title={label}", ", use_index=False", ", table=True", ", legend=True")
    grouped = draft.maybe(0.35, f", by={key}")
    calls = [
        *[f"{name}.plot(x={label}, y={number}, kind={literal(kind)}{more})"] * 2,
        f"{name}.plot.{kind}(y={draft.pick([number, f'[{number}, {other}]', '0'])}{more})",
        f"{name}.plot.scatter(x={number}, y={other}{draft.maybe(0.5, f', c={other}', f', s={number}')})",
        f"{name}.plot.{draft.pick(['hist', 'box'])}({draft.pick(['y', 'column'])}={number}{grouped})",
        f"{name}.plot.pie(y={number})",
        f"{name}.plot({label}, {number})",
        f"{name}.{draft.pick(['hist', 'boxplot'])}(column={number}{grouped})",
        f"{table}.{draft.pick(['plot', 'plot.bar', 'boxplot'])}()",
        f"{name}[{number}].{draft.pick(['plot', 'hist', 'plot.bar'])}()",
        f"{name}[{label}].value_counts().plot.bar()",
        f"{name}.groupby({key})[{number}].{draft.pick(['plot()', 'max().plot.bar()'])}",
        f"plt.{draft.pick(['plot', 'scatter', 'bar'])}({name}[{label}], {name}[{number}])",
        f"plt.{draft.pick(['plot', 'hist'])}({name}[{number}])",
        f"plt.scatter({number}, {other}, data={name})",
    ]
    return [draft.pick(calls), f'plt.savefig("{draft.fresh("out")}.raw", dpi=30)', 'plt.close("all")']


def glance(draft: Draft, frame: Frame, name: str) -> str:
    """A small output, such as scripts put between their steps."""
    if frame.names(*NUMBER) and draft.chance(0.5):
        return rare_glance(draft, frame, name)
    lines = [f"print(len({name}))", f"print({name}.shape)", f"print({name}.dtypes)", f"print(list({name}.columns))"]
    lines += [f"print({name}.head(3))", f"print({name}.empty)", f"print({name}.index.tolist())"]
    if frame.columns:
        series = draft.column(draft.pick(frame.names()), name)
        lines += [f"print({series})", f"print({series}.tolist())", f"print({series}.tolist())"]
        lines += [f"print({series}.value_counts())", f"print({series}.nunique())", f"print({series}.dtype)"]
    if frame.names(*NUMBER):
        series = draft.column(draft.pick(frame.names(*NUMBER)), name)
        lines += [f"print({series}.sum())", f"print({series}.max(), {series}.mean())", f"print({series}.describe())"]
    return draft.pick(lines)


def output(draft: Draft, frame: Frame, name: str) -> list[str]:
    table = name
    if frame.columns and draft.chance(0.15 if frame.has_data_made_columns else 0.68):
        table += f"[{draft.names(shown_columns(draft, frame), 0.1, shown_columns(draft, frame))}]"
    if frame.names(*NUMBER) and draft.chance(1 if draft.focus == "figures" else 0.01):
        return drawing(draft, frame, name, table)
    if frame.names("int", "text") and draft.chance(0.15):
        return rare_output(draft, frame, name, table)
    file = draft.fresh("out")
    labels = "" if draft.chance(0.85 if frame.index else 0.2) else ", index=False"
    match draft.weighted({"csv": 30, "print": 3, "text": 2, "parquet": 1.5, "glance": 4, "dtypes": 2, "rows": 1}):
        case "csv":
            return [f'{table}.to_csv("{file}.csv"{labels})']
        case "print":
            return [f"print({table})"]
        case "text":
            calls = ["to_string(index=False)", 'to_dict("records")', "to_csv(index=False)", "values.tolist()"]
            return [f"print({table}.{draft.pick(calls)})"]
        case "parquet":
            return [f'{table}.to_parquet("{file}.parquet"{labels})']
        case "dtypes":
            return [f'{table}.to_csv("{file}.csv"{labels})', f"print({table}.dtypes)"]
        case "rows" if frame.columns:
            return [f"for _, record in {name}.iterrows():", f"    print(record[{literal(draft.pick(frame.names()))}])"]
    return [glance(draft, frame, name)]


def series_output(draft: Draft, name: str) -> str:
    file = draft.fresh("out")
    lines = [f'{name}.to_csv("{file}.csv")'] * 4 + [f"print({name})", f"print({name}.index.tolist())"]
    return draft.pick([*lines, f"print({name}.to_dict())", f"print(len({name}))"])
