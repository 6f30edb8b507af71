"""Turn time clock punches into the payroll import file for one month."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
import yaml

app = typer.Typer(add_completion=False)


def load_config(path: Path) -> dict:
    with open(path) as f:
        return yaml.safe_load(f)


def night_hours(start, end, rules):
    """Hours of the shift inside the night window, counted by quarter hour."""
    total = 0.0
    t = start.to_pydatetime()
    stop = end.to_pydatetime()
    while t < stop:
        if t.hour >= rules["night_starts"] or t.hour < rules["night_ends"]:
            total += 0.25
        t += timedelta(minutes=15)
    return total


def load_punches(cfg: dict) -> pd.DataFrame:
    df = pd.read_csv(cfg["inputs"]["punches"])
    df.columns = [c.strip().lower().replace(" ", "_") for c in df.columns]
    df = df.dropna(subset=["clock_out"])
    step = f"{cfg['rules']['round_to_minutes']}min"
    df["clock_in"] = pd.to_datetime(df["clock_in"]).dt.round(step)
    df["clock_out"] = pd.to_datetime(df["clock_out"]).dt.round(step)
    df["work_date"] = df["clock_in"].dt.strftime("%Y-%m-%d")
    df["period"] = df["clock_in"].dt.strftime("%Y-%m")
    return df


def price_shifts(df: pd.DataFrame, cfg: dict) -> pd.DataFrame:
    rules = cfg["rules"]
    df["hours"] = (df["clock_out"] - df["clock_in"]).dt.total_seconds() / 3600 - df[
        "break_minutes"
    ] / 60
    df["night_hours"] = df.apply(
        lambda r: night_hours(r["clock_in"], r["clock_out"], rules), axis=1
    )

    def overtime(row):
        if row["work_date"] in cfg["holidays"] or row["clock_in"].weekday() == 6:
            return row["hours"]
        return max(0.0, row["hours"] - rules["daily_overtime_after"])

    df["ot_hours"] = df.apply(overtime, axis=1)
    df["gross"] = (
        (df["hours"] - df["ot_hours"]) * df["hourly_rate"]
        + df["ot_hours"] * df["hourly_rate"] * rules["overtime_multiplier"]
        + df["night_hours"] * rules["night_premium"]
    )
    return df


@app.command()
def export(
    period: Annotated[str, typer.Option(help="Pay period, YYYY-MM")],
    config: Annotated[Path, typer.Option(exists=True)] = Path("config.yaml"),
    include_agency: bool = False,
    verbose: bool = False,
):
    cfg = load_config(config)
    punches = load_punches(cfg)
    employees = pd.read_csv(cfg["inputs"]["employees"])
    shifts = punches.merge(employees, on="badge", how="inner", validate="m:1")
    shifts = price_shifts(shifts, cfg)

    shifts = shifts[shifts["period"] == period]
    shifts = shifts[shifts["site"].isin(cfg["sites"])]
    if not include_agency:
        shifts = shifts[shifts["contract"] != "agency"]
    if shifts.empty:
        typer.echo(f"No shifts found for {period}", err=True)
        raise typer.Exit(1)
    if verbose:
        typer.echo(shifts[["hours", "ot_hours", "gross"]].describe())

    totals = shifts.groupby(["site", "cost_center", "badge"], as_index=False)[
        ["hours", "ot_hours", "night_hours", "gross"]
    ].sum()
    out_dir = Path(cfg["output_dir"])
    out_dir.mkdir(exist_ok=True)
    totals.to_csv(out_dir / f"payroll_{period}.csv", index=False, float_format="%.2f")
    for site, group in totals.groupby("site"):
        typer.echo(f"{site}: {len(group)} employees, gross {group['gross'].sum():,.2f}")


if __name__ == "__main__":
    app()
