"""The functions of the pipelines, which DuckDB calls too."""

import datetime
import json
import math
import re
from urllib.parse import parse_qs, urlsplit

BROWSER = re.compile(r"(Chrome|Firefox|Safari)/\d+")


def risk_of(score: int, missed_payments: int, amount: float, income: float | None) -> str:
    if score < 600:
        return "high"
    if score < 680:
        if missed_payments >= 2 or (income is not None and amount > 0.6 * income):
            return "high"
        return "medium"
    return "low"


def instalment(amount: float, rate: str, term: str) -> float:
    monthly = float(rate.rstrip("%")) / 1200
    months = int(term.split()[0])
    return amount * monthly / (1 - (1 + monthly) ** -months)


def tenure_of(employment: str | None) -> str:
    if employment is None:
        return "unknown"
    return "settled" if int(re.findall(r"\d+", employment)[0]) >= 5 else "new"


def distance_km(from_lat: float, from_lon: float, to_lat: float, to_lon: float) -> float:
    lat1, lat2 = math.radians(from_lat), math.radians(to_lat)
    a = math.sin((lat2 - lat1) / 2) ** 2
    a += math.cos(lat1) * math.cos(lat2) * math.sin(math.radians(to_lon - from_lon) / 2) ** 2
    return 12742 * math.asin(math.sqrt(a))


def day_part(started: datetime.datetime) -> str:
    if started.weekday() >= 5:
        return "weekend"
    if 7 <= started.hour < 10 or 16 <= started.hour < 19:
        return "rush"
    return "off-peak"


def browser_of(agent: str | None) -> str:
    if agent is None:
        return "unknown"
    match = BROWSER.search(agent)
    return match.group(1) if match else "other"


def section_of(url: str) -> str:
    return urlsplit(url).path.split("/")[1]


def source_of(url: str) -> str:
    return parse_qs(urlsplit(url).query).get("utm_source", ["direct"])[0]


def basket_total(payload: str) -> float:
    return float(sum(item["price"] * item["count"] for item in json.loads(payload)["items"]))


def platform_of(payload: str) -> str:
    return "browser" if json.loads(payload)["device"]["os"] == "web" else "app"


def parse_price(price: str | None) -> float | None:
    return None if price is None else float(price.lstrip("$").replace(",", ""))


def freshness(last_review: str) -> str:
    reviewed = datetime.datetime.strptime(last_review, "%B %d, %Y")
    return "recent" if reviewed >= datetime.datetime(2023, 7, 1) else "stale"


def calibrate(raw: float) -> float:
    return 0.0 if raw < 200 else 0.04 * raw + 0.00001 * raw**2
