"""PostgreSQL's functions of text, which count characters from 1, and its way of writing each type."""

import datetime
import decimal
import hashlib
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .columns import Value, are_fixed, by_row, holds, on_arrow, to_arrow, to_series


def upper(words: Value) -> pd.Series:
    def kernel(array: Any) -> Any:
        if not pc.any(pc.match_substring(array, "\xdf")).as_py():
            return pc.utf8_upper(array)
        # A sharp s stays, where Arrow would give its rare capital.
        parts = pc.split_pattern(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array, "\xdf")
        raised = type(parts).from_arrays(parts.offsets, pc.utf8_upper(parts.values), mask=parts.is_null())
        return pc.binary_join(raised, to_arrow("\xdf"))

    return on_arrow(kernel, words)


def lower(words: Value) -> pd.Series:
    return on_arrow(pc.utf8_lower, words)


def initcap(words: Value) -> pd.Series:
    return by_row(lambda each: re.sub(r"[^\W_]+", lambda word: word[0].capitalize(), each), "text", words)


def reverse(words: Value) -> pd.Series:
    return on_arrow(pc.utf8_reverse, words)


def md5(words: Value) -> pd.Series:
    return by_row(lambda each: hashlib.md5(each.encode(), usedforsecurity=False).hexdigest(), "text", words)


def length(words: Value) -> pd.Series:
    return on_arrow(pc.utf8_length, words)


def octet_length(words: Value) -> pd.Series:
    return on_arrow(pc.binary_length, words)


def ascii_(words: Value) -> pd.Series:
    return by_row(lambda each: ord(each[:1] or "\0"), "bigint", words)


def chr_(code: Value) -> pd.Series:
    return by_row(lambda each: chr(each or -1), "text", code)


def concat(a: Value, b: Value) -> pd.Series:
    return on_arrow(pc.binary_join_element_wise, a, b, "")


def btrim(words: Value, characters: Value) -> pd.Series:
    if are_fixed(characters):
        return on_arrow(lambda array: pc.utf8_trim(array, characters), words)
    return by_row(str.strip, "text", words, characters)


def ltrim(words: Value, characters: Value) -> pd.Series:
    return by_row(str.lstrip, "text", words, characters)


def rtrim(words: Value, characters: Value) -> pd.Series:
    return by_row(str.rstrip, "text", words, characters)


def left(words: Value, count: Value) -> pd.Series:
    return by_row(lambda each, n: each[:n], "text", words, count)


def right(words: Value, count: Value) -> pd.Series:
    return by_row(lambda each, n: each[-n:] if n else "", "text", words, count)


def repeat(words: Value, count: Value) -> pd.Series:
    return by_row(lambda each, n: each * n, "text", words, count)


def replace(words: Value, old: Value, new: Value) -> pd.Series:
    if are_fixed(old, new) and old:
        return on_arrow(lambda array: pc.replace_substring(array, old, new), words)
    return by_row(lambda each, a, b: each.replace(a, b) if a else each, "text", words, old, new)


def translate(words: Value, old: Value, new: Value) -> pd.Series:
    def one(each: str, a: str, b: str) -> str:
        return each.translate({ord(letter): b[i : i + 1] for i, letter in reversed(list(enumerate(a)))})

    return by_row(one, "text", words, old, new)


def padding(each: str, width: int, fill: str) -> str:
    return (fill * width)[: max(width - len(each), 0)]


def lpad(*args: Value) -> pd.Series:
    return by_row(lambda each, n, fill: padding(each, n, fill) + each[: max(n, 0)], "text", *args)


def rpad(*args: Value) -> pd.Series:
    return by_row(lambda each, n, fill: each[: max(n, 0)] + padding(each, n, fill), "text", *args)


def strpos(words: Value, part: Value) -> pd.Series:
    return by_row(lambda each, wanted: each.find(wanted) + 1, "bigint", words, part)


def slice_(words: pd.Series, start: int, stop: int) -> pd.Series:
    return on_arrow(lambda array: pc.utf8_slice_codeunits(array, start, stop), words)


def substr(*args: Value) -> pd.Series:
    def one(each: str, start: int, count: int) -> str:
        if count < 0:
            raise ValueError("negative substring length not allowed")
        return each[max(start - 1, 0) : max(start - 1 + count, 0)]

    return by_row(one, "text", *args)


def split_part(*args: Value) -> pd.Series:
    def one(each: str, separator: str, n: int) -> str:
        if n == 0:
            raise ValueError("field position must not be zero")
        parts = each.split(separator) if separator else [each]
        return parts[n - (n > 0)] if abs(n) <= len(parts) else ""

    return by_row(one, "text", *args)


def like_pattern(pattern: str) -> str:
    def one(part: re.Match[str]) -> str:
        letter = part[0][-1]
        return {"%": ".*", "_": "."}.get(part[0], "\\" * (letter in r"\.+*?()|[]{}^$") + letter)

    return (
        ("^" + re.sub(r"(?s)\\?.", one, pattern) + "$")
        .removeprefix("^.*")
        .removesuffix("" if "\\" in pattern else ".*$")
    )


def like(words: Value, pattern: Value, any_case: bool) -> pd.Series:
    if are_fixed(pattern):
        return matches(words, like_pattern(pattern), any_case)
    flags = re.DOTALL | (re.IGNORECASE if any_case else 0)

    def one(each: str, own: str) -> bool:
        regex = like_pattern(own)
        return bool(re.search(regex[:-1] + r"\Z" if regex.endswith("$") else regex, each, flags))

    return holds(by_row(one, "boolean", words, pattern))


def matches(words: pd.Series, pattern: str, any_case: bool) -> pd.Series:
    found = pc.match_substring_regex(to_arrow(words), "(?s)" + pattern, ignore_case=any_case)
    return to_series(found.fill_null(False), words.index, required=True)


def regexp_extract(words: pd.Series, pattern: str) -> pd.Series:
    regex = re.compile(pattern)
    return by_row(lambda each: (found := regex.search(each)) and found[min(regex.groups, 1)], "text", words)


def regexp_replace(words: pd.Series, pattern: str, new: str, count: int) -> pd.Series:
    regex = re.compile(pattern)
    return by_row(lambda each: regex.sub(new, each, count), "text", words)


def double_text(number: float) -> str:
    if np.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    if 1e15 <= abs(number) < 1e16:
        return f"{decimal.Decimal(repr(number)).normalize():e}"
    return repr(number).removesuffix(".0")


def interval_text(span: datetime.timedelta) -> str:
    minus, size = "-" * (span.days < 0), abs(span)
    days = f"{minus}{size.days} day{'' if size.days == 1 and not minus else 's'}"
    clock = f"{datetime.datetime.min + size:%H:%M:%S.%f}".rstrip("0").rstrip(".")
    timed = size.seconds or size.microseconds or not size.days
    return " ".join([days] * bool(size.days) + [minus + clock] * bool(timed))


def hours_text(span: datetime.timedelta) -> str:
    hours, rest = divmod(abs(span), datetime.timedelta(hours=1))
    return f"{'-' * (span.days < 0)}{hours:02}{interval_text(rest)[2:]}"


def spelt(column: pd.Series, sql_type: str, scale: int) -> Any:
    """The text of each value, as an Arrow array. An interval of the scale 1 has no days."""
    array = to_arrow(column)
    if sql_type == "interval":
        return to_arrow(by_row(hours_text if scale == 1 else interval_text, "text", column))
    if sql_type == "double" and scale:
        return to_arrow(by_row(lambda each: f"{each + 0.0:.{scale}f}", "text", column))
    if sql_type == "double":
        sizes = column.abs()
        if ((sizes >= 1e10) | (sizes < 1e-4) & (sizes > 0)).any():  # Arrow starts to write exponents elsewhere
            return to_arrow(by_row(double_text, "text", column))
    if sql_type == "date":
        array = array.cast(pa.date32())
    array = array.cast(pa.large_string())
    return pc.utf8_rtrim(pc.utf8_rtrim(array, "0"), ".") if sql_type == "timestamp" else array


def text(column: pd.Series, sql_type: str, scale: int) -> pd.Series:
    return to_series(spelt(column, sql_type, scale), column.index)
