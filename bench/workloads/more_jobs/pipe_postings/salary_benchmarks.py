"""Salary benchmarks by skill for data roles, from scraped job postings."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(__file__).parent / "data"
SKILLS = ["python", "sql", "spark", "excel", "tableau", "kubernetes", "java", "dbt"]
PER_YEAR = {"hour": 1880, "day": 225, "month": 12, "year": 1}
MARKETS = ["UK", "IE", "NL"]


def strip_html(markup):
    plain = html.unescape(re.sub(r"<[^>]+>", " ", markup))
    return re.sub(r"\s+", " ", plain).strip().lower()


def find_skills(description):
    return [s for s in SKILLS if re.search(rf"\b{s}\b", description)]


def annual_salary(salary):
    if not isinstance(salary, str):
        return np.nan
    amounts = [
        float(number.replace(",", "")) * (1000 if k else 1)
        for number, k in re.findall(r"(\d[\d,]*)(k?)", salary.lower())
    ]
    if not amounts:
        return np.nan
    unit = next((u for u in PER_YEAR if u in salary), "year")
    return np.mean(amounts) * PER_YEAR[unit]


def tidy_names(df):
    return df.rename(columns=lambda c: re.sub(r"(?<!^)(?=[A-Z])", "_", c).lower())


def parse_text(df):
    return df.assign(
        title=lambda d: d.title.str.strip().str.lower(),
        description=lambda d: d.description_html.fillna("").map(strip_html),
        skills=lambda d: d.description.map(find_skills),
        word_count=lambda d: d.description.str.split().str.len(),
        remote=lambda d: d.description.str.contains("remote|work from home"),
        salary=lambda d: d.salary_text.map(annual_salary),
    )


def add_seniority(df):
    return df.assign(
        seniority=np.select(
            [df.title.str.contains("senior|lead"), df.title.str.contains("junior")],
            ["senior", "junior"],
            default="mid",
        )
    )


def add_employer(df, employers):
    return df.merge(employers, on="employer_id", how="left")


def summarise(df, by):
    return (
        df.groupby(by)
        .agg(
            postings=("posting_id", "nunique"),
            p25=("salary", lambda s: s.quantile(0.25)),
            median=("salary", "median"),
            p75=("salary", lambda s: s.quantile(0.75)),
            remote_share=("remote", "mean"),
        )
        .round(2)
        .reset_index()
    )


employers = pd.read_csv(DATA / "employers.csv").pipe(tidy_names)

benchmarks = (
    pd.read_csv(DATA / "postings.csv", parse_dates=["PostedAt"])
    .pipe(tidy_names)
    .drop_duplicates(subset="posting_id", keep="last")
    .pipe(parse_text)
    .pipe(add_seniority)
    .pipe(add_employer, employers)
    .query("country in @MARKETS and not is_agency")
    .loc[lambda d: d.title.str.contains("data|analytics")]
    .dropna(subset=["salary"])
    .explode("skills")
    .rename(columns={"skills": "skill"})
    .pipe(summarise, by=["country", "seniority", "skill"])
    .query("postings >= 10")
    .sort_values(
        ["country", "seniority", "median", "skill"], ascending=[True, True, False, True]
    )
)

benchmarks.to_csv("benchmarks.csv", index=False)
print(benchmarks.head(15).to_string(index=False))
