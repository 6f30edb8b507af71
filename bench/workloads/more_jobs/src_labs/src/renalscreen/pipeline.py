import pandas as pd

from .cleaning import clean_results
from .settings import Settings


def egfr(creatinine: float, age: float, sex: str) -> float:
    """CKD-EPI 2021."""
    kappa, alpha = (0.7, -0.241) if sex == "F" else (0.9, -0.302)
    ratio = creatinine / kappa
    value = 142 * min(ratio, 1) ** alpha * max(ratio, 1) ** -1.2 * 0.9938**age
    return value * 1.012 if sex == "F" else value


def trajectory(group: pd.DataFrame) -> pd.Series:
    group = group.sort_values(["collected_at", "result_id"])
    return pd.Series(
        {
            "n_results": len(group),
            "first_egfr": group["egfr"].iloc[0],
            "last_egfr": group["egfr"].iloc[-1],
            "days": (group["collected_at"].max() - group["collected_at"].min()).days,
        }
    )


def run(settings: Settings) -> pd.DataFrame:
    results = clean_results(pd.read_parquet(settings.results_path))
    patients = pd.read_parquet(settings.patients_path)

    df = results.merge(patients, on="patient_id")
    df["age"] = (df["collected_at"] - df["birth_date"]).dt.days // 365
    df = df[(df["test_code"] == settings.test_code) & (df["age"] >= 18)].copy()
    df["egfr"] = df.apply(lambda r: egfr(r.value_std, r.age, r.sex), axis=1)

    trends = df.groupby(["clinic", "patient_id"]).apply(trajectory).reset_index()
    trends["drop_pct"] = 100 * (1 - trends["last_egfr"] / trends["first_egfr"])
    recall = trends[
        trends["clinic"].isin(settings.clinics)
        & (trends["n_results"] >= settings.min_results)
        & (trends["last_egfr"] < settings.egfr_threshold)
        & (trends["drop_pct"] > 15)
    ]

    settings.output_dir.mkdir(parents=True, exist_ok=True)
    recall.round(1).to_csv(settings.output_dir / "recall_list.csv", index=False)
    print(recall.groupby("clinic").size().to_string())
    return recall
