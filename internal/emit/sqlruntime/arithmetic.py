"""Arithmetic that raises where PostgreSQL does, and never wraps."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .columns import Value, index_of, on_arrow, to_arrow


def add(a: Value, b: Value) -> pd.Series:
    return on_arrow(pc.add_checked, a, b)


def subtract(a: Value, b: Value) -> pd.Series:
    return on_arrow(pc.subtract_checked, a, b)


def multiply(a: Value, b: Value) -> pd.Series:
    return on_arrow(pc.multiply_checked, a, b)


def divide(a: Value, b: Value) -> pd.Series:
    return on_arrow(pc.divide_checked, a, b)


def modulo(a: Value, b: Value) -> pd.Series:
    """The remainder has the sign of the dividend."""
    return subtract(a, multiply(divide(a, b), b))


def exact_sum(total: pd.Series, estimate: pd.Series) -> pd.Series:
    """A sum of ints, unless the same sum of doubles shows that it has wrapped."""
    if ((total.astype("float64") - estimate).abs() > 2.0**62).any():
        raise OverflowError("a sum is out of the range of bigint")
    return total.astype("Int64")


def abs_(number: Value) -> pd.Series:
    return on_arrow(pc.abs_checked, number)


def sign(number: Value) -> pd.Series:
    return on_arrow(lambda array: pc.sign(array).cast(array.type), number)


def floor(number: Value) -> pd.Series:
    return on_arrow(pc.floor, number)


def ceil(number: Value) -> pd.Series:
    return on_arrow(pc.ceil, number)


def rint(number: Value) -> pd.Series:
    return on_arrow(pc.round, number)


def to_digits(number: Value, digits: Value, half: float) -> pd.Series:
    """Cut doubles off as the decimals that they stand for, of which they may fall just short."""
    values, places = (
        to_arrow(arg).cast("double").to_numpy(zero_copy_only=False) if isinstance(arg, pd.Series) else np.float64(arg)
        for arg in (number, digits)
    )
    with np.errstate(all="ignore"):
        unit = 10.0 ** np.abs(np.clip(places, -300, 300))
        scaled = np.abs(np.where(places >= 0, values * unit, values / unit))
        whole = np.copysign(np.floor(np.where(scaled < 1e14, scaled * (1 + 2.0**-51), scaled) + half), values) + 0.0
        result = np.where(scaled >= 2.0**52, values, np.where(places >= 0, whole / unit, whole * unit))
    return pd.Series(result, index=index_of([number, digits]))


def round_(number: Value, digits: Value) -> pd.Series:
    return to_digits(number, digits, 0.5)


def trunc(number: Value, digits: Value) -> pd.Series:
    return to_digits(number, digits, 0.0)


def to_significant(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Round doubles at the 15th digit of their sizes. No digit before the point is lost."""
    with np.errstate(all="ignore"):
        places = 14 - np.floor(np.log10(sizes))
        unit = np.array([float(10**n) for n in range(23)])[np.clip(np.nan_to_num(places), 0, 22).astype("int64")]
        result = np.where(places >= 0, np.rint(values * unit) / unit, values) + 0.0
    tiny = np.flatnonzero((places > 22) & (sizes > 0))  # no double is exactly their unit
    result[tiny] = [round(float(values[i]), int(places[i])) for i in tiny]
    return result


def significant(number: pd.Series) -> pd.Series:
    values = number.to_numpy(dtype="float64", na_value=np.nan)
    return pd.Series(to_significant(values, np.abs(values)), index=number.index)


def add_significant(a: Value, b: Value) -> pd.Series:
    """A sum has no more decimals than its larger operand, however much of that cancels."""
    total = a + b
    sizes = np.maximum(np.maximum(np.abs(a), np.abs(b)), np.abs(total))
    return pd.Series(to_significant(total.to_numpy(dtype="float64"), np.asarray(sizes, "float64")), index=total.index)


def bounded(number: pd.Series, digits: int) -> pd.Series:
    if (number.abs() >= (10**digits if digits < 19 else 10.0 ** min(digits, 308))).any():
        raise OverflowError(f"numeric field overflow: a value must round to less than 10^{digits}")
    return on_arrow(lambda array: array, number)


def sqrt(number: Value) -> pd.Series:
    return on_arrow(pc.sqrt_checked, number)


def ln(number: Value) -> pd.Series:
    return on_arrow(pc.ln_checked, number)


def log10(number: Value) -> pd.Series:
    return on_arrow(pc.log10_checked, number)


def finite(result: pd.Series, *args: Value) -> pd.Series:
    defined = np.all([np.isfinite(pd.Series(arg, index=result.index)) for arg in args], axis=0)
    if (defined & ~np.isfinite(result)).any():
        raise ValueError("a power is undefined or out of range")
    return result


def exp(number: Value) -> pd.Series:
    return finite(on_arrow(pc.exp, number), number)


def power(base: Value, exponent: Value) -> pd.Series:
    return finite(on_arrow(pc.power, base, exponent), base, exponent)


def sin(number: Value) -> pd.Series:
    return on_arrow(pc.sin, number)


def cos(number: Value) -> pd.Series:
    return on_arrow(pc.cos, number)


def tan(number: Value) -> pd.Series:
    return on_arrow(pc.tan, number)


def asin(number: Value) -> pd.Series:
    return on_arrow(pc.asin_checked, number)


def acos(number: Value) -> pd.Series:
    return on_arrow(pc.acos_checked, number)


def atan(number: Value) -> pd.Series:
    return on_arrow(pc.atan, number)


def atan2(y: Value, x: Value) -> pd.Series:
    return on_arrow(pc.atan2, y, x)
