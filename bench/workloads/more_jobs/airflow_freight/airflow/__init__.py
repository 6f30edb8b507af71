"""Stands in for Apache Airflow."""
