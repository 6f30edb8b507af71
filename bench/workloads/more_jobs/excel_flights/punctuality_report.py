# Quarterly punctuality pack for the hub operations meeting.
# Change HUB / QUARTER below and rerun.
import os

import matplotlib.pyplot as plt
import pandas as pd
from openpyxl.styles import Font

HUB = "H01"
QUARTER = 3
OUT = "report"
CAUSES = ["CARRIER_DELAY", "WEATHER_DELAY", "ATC_DELAY", "LATE_AIRCRAFT_DELAY"]

os.makedirs(OUT, exist_ok=True)

flights = pd.read_csv("data/flights_2024.csv", low_memory=False)
airlines = pd.read_csv("data/airlines.csv")
print("Loaded", len(flights), "flights")


def hhmm_to_hour(x):
    return int(str(int(x)).zfill(4)[:2])


def delay_band(minutes):
    if pd.isnull(minutes):
        return "Cancelled"
    elif minutes <= 15:
        return "On time"
    elif minutes <= 60:
        return "16-60 min"
    else:
        return "Over 1 h"


def main_cause(row):
    if not row["DEP_DELAY"] > 15:
        return "None"
    worst = max(CAUSES, key=lambda c: row[c])
    return worst.replace("_DELAY", "").replace("_", " ").title()


# --- prep
flights["FL_DATE"] = pd.to_datetime(flights["FL_DATE"], format="%m/%d/%Y")
flights["MONTH"] = flights["FL_DATE"].apply(lambda d: d.strftime("%m %b"))
flights["HOUR"] = flights["SCHED_DEP"].apply(hhmm_to_hour)
flights[CAUSES] = flights[CAUSES].fillna(0)
flights["BAND"] = flights["DEP_DELAY"].apply(delay_band)
flights["CAUSE"] = flights.apply(main_cause, axis=1)
flights["ROUTE"] = flights[["ORIGIN", "DEST"]].apply("-".join, axis=1)
flights["ON_TIME"] = flights["BAND"] == "On time"
flights = flights.merge(airlines, on="CARRIER", how="left")

network_otp = flights.groupby("MONTH")["ON_TIME"].mean() * 100

hub = flights[(flights.ORIGIN == HUB) & (flights.FL_DATE.dt.quarter == QUARTER)]

# --- tables
by_airline = pd.crosstab(hub["AIRLINE"], hub["BAND"], margins=True)
by_hour = hub.pivot_table(
    index="HOUR", columns="MONTH", values="DEP_DELAY", aggfunc="mean"
).round(1)
causes = hub.loc[hub.CAUSE != "None", "CAUSE"].value_counts()

rows = []
for route in sorted(hub["ROUTE"].unique()):
    sub = hub[hub["ROUTE"] == route]
    rows.append(
        {
            "Route": route,
            "Flights": len(sub),
            "On time %": round(100 * sub["ON_TIME"].mean(), 1),
            "Worst delay": sub["DEP_DELAY"].max(),
            "Passengers": sub["PAX"].sum(),
        }
    )
routes = pd.DataFrame(rows).sort_values(["On time %", "Route"])

# --- charts
fig, (ax1, ax2) = plt.subplots(1, 2, figsize=(11, 4))
network_otp.plot(ax=ax1, marker="o", title="Network on-time %")
causes.plot.barh(ax=ax2, title=f"{HUB} main delay cause, Q{QUARTER}")
fig.tight_layout()
fig.savefig(f"{OUT}/punctuality.png", dpi=90)
plt.close(fig)

# --- workbook
with pd.ExcelWriter(f"{OUT}/{HUB}_Q{QUARTER}.xlsx", engine="openpyxl") as writer:
    by_airline.to_excel(writer, sheet_name="Airlines")
    by_hour.to_excel(writer, sheet_name="By hour")
    routes.to_excel(writer, sheet_name="Routes", index=False)
    for ws in writer.book.worksheets:
        ws.freeze_panes = "B2"
        ws.column_dimensions["A"].width = 22
        for cell in ws[1]:
            cell.font = Font(bold=True)

print(f"{HUB} Q{QUARTER}: {hub.ON_TIME.mean():.1%} on time over {len(hub)} departures")
