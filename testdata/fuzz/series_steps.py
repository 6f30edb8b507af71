"""Steps that leave the frame for a Series, work on that, and come back."""

from columns import derived
from draft import DF, Draft, Frame, Step, computed, literal
from families import NUMBER, TEXT, Column
from filters import bare, series_test
from udfs import scalar_function

KEEPING_VALUES = (
    *"sort_values() sort_index() dropna() drop_duplicates() head(6) tail(4) copy() iloc[1:] explode()".split(),
    'sort_values(ascending=False, kind="stable")',
    'sort_values(kind="stable", na_position="first").head(5)',
    "drop_duplicates(keep=False)",
    'drop_duplicates(keep="last")',
    'rename("other")',
)
KEEPING_NUMBERS = ("nlargest(4)", "nsmallest(n=3)", "nlargest()", 'nlargest(3, keep="all")', "cumsum()")


def series_work(draft: Draft, series: str, column: Column) -> tuple[str, Column]:
    match draft.weighted({"function": 3, "udf": 3, "rows": 4, "filter": 2}):
        case "function" if column.kind in (*NUMBER, *TEXT):
            return derived(draft, series, column)
        case "udf" if column.kind in (*NUMBER, *TEXT):
            function, column = scalar_function(draft, column)
            return f"{series}.apply({function})", column
        case "filter" if column.kind != "duration":
            return f"{series}{draft.maybe(0.5, '.loc')}[lambda s: {bare(series_test(draft, 's', column).mask)}]", column
    return f"{series}.{draft.pick(KEEPING_VALUES + KEEPING_NUMBERS * (column.kind in NUMBER))}", column


def through_series(draft: Draft, frame: Frame) -> Step:
    keys = draft.keys(frame)
    source = draft.pick([name for name in frame.names(*NUMBER, *TEXT) if name not in keys])
    series, column = f"{DF}.set_index({literal(keys)})[{literal(source)}]", frame.columns[source]
    for _ in range(draft.pick([1, 1, 2])):
        series, column = series_work(draft, series, column)
    if column.kind in NUMBER and draft.chance(0.3):
        keys = keys[:1]
        level = draft.pick(["level=0", literal(keys[0]), f"level={literal(keys[0])}"])
        series, column = f"{series}.groupby({level}).{draft.pick(['max', 'sum', 'size'])}()", computed("float")
    name = draft.fresh("value")
    frame.columns, frame.index = {key: frame.columns[key] for key in keys} | {name: column}, {}
    frame.has_data_made_columns = False
    endings = [f".reset_index(name={literal(name)})", f".rename({literal(name)}).reset_index()"]
    return Step(series + draft.pick([*endings, f".to_frame(name={literal(name)}).reset_index()"]))
