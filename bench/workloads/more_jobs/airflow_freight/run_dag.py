"""Run the DAG once for a logical date, as `airflow dags test` would."""

import sys

from airflow import decorators

decorators.CONTEXT["ds"] = sys.argv[1]
__import__("dags.carrier_scorecard")
