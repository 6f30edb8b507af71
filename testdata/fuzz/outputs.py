"""Random ways for a frame to be seen."""

from draft import Draft, Frame, literal
from families import NUMBER


def shown_columns(draft: Draft, frame: Frame) -> list[str]:
    names = draft.some(frame.names(), 1, 3)
    made = [name for name, column in frame.columns.items() if column.is_computed and name not in names]
    return names + [name for name in made if draft.chance(0.8)]


def glance(draft: Draft, frame: Frame, name: str) -> str:
    """A small output, such as scripts put between their steps."""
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
    if frame.columns and draft.chance(0.15 if frame.has_data_made_columns else 0.55):
        table += f"[{draft.constant(shown_columns(draft, frame), 0.1)}]"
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
