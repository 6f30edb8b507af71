import re

import pandas as pd

NUMBER = re.compile(r"[<>]?\s*(\d+(?:[.,]\d+)?)")
TO_MG_DL = {("CREA", "umol/l"): 1 / 88.42, ("GLU", "mmol/l"): 18.016}


def parse_value(raw: str | None) -> float:
    """The analysers report things like '<5', '1,2' and 'haemolysed'."""
    if pd.isna(raw):
        return float("nan")
    match = NUMBER.match(raw.strip())
    return float(match.group(1).replace(",", ".")) if match else float("nan")


def convert_units(row: pd.Series) -> float:
    return row["value"] * TO_MG_DL.get((row["test_code"], row["unit"]), 1.0)


def clean_results(results: pd.DataFrame) -> pd.DataFrame:
    df = results.copy()
    df["test_code"] = df["test_code"].str.strip().str.upper()
    df["unit"] = df["unit"].str.lower()
    df["collected_at"] = pd.to_datetime(df["collected_at"])
    df["value"] = df["raw_value"].map(parse_value)
    df["value_std"] = df.apply(convert_units, axis=1)
    return df[df["status"] == "final"].dropna(subset=["value_std"])
