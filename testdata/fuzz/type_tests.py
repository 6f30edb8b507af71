"""Functions that test the type of a cell, and so survive a word among numbers or a column without values."""

from draft import Draft, computed, indented, literal
from families import NUMBER, Column
from filters import COMPARISONS
from udfs import LABELS


def number_tests(draft: Draft, v: str, column: Column) -> tuple[list[str], list[str], list[str]]:
    """Tests that the cell is of no use; tests that hold only after those; and tests that hold for any cell."""
    value = draft.constant(draft.pick(column.values), 0.1, column.values)
    compared = f"{draft.pick(COMPARISONS)} {value}"
    unfit = [f"isinstance({v}, str)", f"not isinstance({v}, (int, float))", f"type({v}) is str"]
    unfit += [f"pd.isna({v}) or isinstance({v}, str)", f"not pd.api.types.is_number({v})", f"not isinstance({v}, int)"]
    plain = [f"{v} {compared}"] * 3 + [f"float({v}) {compared}", f"abs({v}) {compared}", f"{v} * 2 {compared}"]
    safe = [f"str({v}) == str({value})", f'str({v}).startswith("2")', f"str({v}).isdigit()", f"{v} == {value}"]
    safe += [f"isinstance({v}, (int, float)) and {v} {compared}", f"isinstance({v}, float)", f"pd.notna({v})"]
    return unfit, plain, safe


def text_tests(draft: Draft, v: str, column: Column) -> tuple[list[str], list[str], list[str]]:
    text = str(draft.pick(column.values))
    value, piece = draft.constant(text, 0.1, list(map(str, column.values))), literal(text.strip()[:1])
    unfit = [f"not isinstance({v}, str)"] * 2 + [f"pd.isna({v})"] * 2 + [f"type({v}) is not str", f"{v} != {v}"]
    tests = [f"{{}}.startswith({piece})", f"{{}}.endswith({value})", f"{piece} in {{}}", "len({}) > 3"]
    tests += [f"{{}}.lower() == {value}", f"{{}}.strip() != {value}", f"{{}} == {value}", f"{{}} >= {value}"]
    plain = [test.replace("{}", v) for test in tests]
    safe = [test.replace("{}", f"str({v})") for test in tests] + [f"isinstance({v}, str) and {t}" for t in plain]
    return unfit, plain, safe


def tolerant_function(draft: Draft, parameter: str, cell: str, column: Column) -> tuple[str, Column]:
    unfit, plain, safe = map(draft.pick, (number_tests if column.kind in NUMBER else text_tests)(draft, cell, column))
    made = draft.weighted({computed("text", LABELS): 4, computed("int", (0, 1, 2)): 1})
    yes, no, odd = map(literal, draft.some(made.values, 3, 3))
    odd = draft.pick([odd, odd, no])
    choice = [f"if {plain}:", f"    return {yes}", f"return {no}"]
    match draft.weighted({"guard": 4, "safe": 3, "try": 2, "lambda": 2}):
        case "guard":
            body = [f"if {unfit}:", f"    return {odd}", *choice]
        case "safe":
            body = [f"if {safe}:", f"    return {yes}", f"return {no}"]
        case "try":
            caught = draft.pick(["(TypeError, ValueError, AttributeError)", "Exception"])
            body = ["try:", *indented(choice), f"except {caught}:", f"    return {odd}"]
        case _:
            answers = [f"{odd} if {unfit} else {yes} if {plain} else {no}", f"{yes} if {safe} else {no}"]
            return f"lambda {parameter}: {draft.pick(answers)}", made
    return draft.define("classify", parameter, body), made
