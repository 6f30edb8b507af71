"""Calls of a function server, with the JSON of BigQuery's remote functions."""

import concurrent.futures
import datetime
import http.client
import json
import math
import os
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from .columns import Value
from .routines import call_in_bulk

Server = dict[str, Any]

# What each immutable function has replied, by its arguments.
REPLIES: dict[str, dict[tuple[Any, ...], Any]] = {}


def setting(variable: str) -> str:
    if not os.environ.get(variable):
        raise ValueError(f"the environment variable {variable} is not set")
    return os.environ[variable]


def to_json(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value


def from_json(value: Any, sql_type: str) -> Any:
    if sql_type == "text" and value is not None and not isinstance(value, str):
        return json.dumps(value)
    return value.removesuffix("Z") if sql_type == "timestamp" and isinstance(value, str) else value


def post(server: Server, body: bytes) -> tuple[int, Any]:
    """The status and the JSON of the answer. A redirect is an answer, since it would carry the token elsewhere."""
    url = setting(server["url"][1:]) if server["url"].startswith("$") else server["url"]
    headers = {"Content-Type": "application/json"}
    if server["token"]:
        headers["Authorization"] = "Bearer " + setting(server["token"]).strip()
    opener = urllib.request.OpenerDirector()
    for handler in urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler:
        opener.add_handler(handler())
    try:
        answer = opener.open(urllib.request.Request(url, body, headers), timeout=server["timeout"])
    except (ValueError, http.client.InvalidURL):  # its text would show the URL or the token
        answer = None
    if answer is None:
        raise ValueError(f"the URL or the token of {server['name']} is not valid")
    with answer:
        content = answer.read()
    try:
        return answer.status, json.loads(content)
    except ValueError:
        return answer.status, None


def ask(server: Server, calls: list[tuple[Any, ...]]) -> list[Any]:
    request = {"requestId": uuid.uuid4().hex, "caller": "magicpush", "sessionUser": ""}
    body = json.dumps({**request, "calls": [list(map(to_json, each)) for each in calls]}).encode()
    for attempt in range(server["retries"] + 1):
        time.sleep(min(0.1 * (2**attempt - 1), 10))
        try:
            status, answer = post(server, body)
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            why = f"gave no answer ({type(cause).__name__})"
            continue
        answer = answer if isinstance(answer, dict) else {}
        if status == 200 and isinstance(answer.get("replies"), list) and len(answer["replies"]) == len(calls):
            return list(answer["replies"])
        why = f"did not reply to each of {len(calls)} calls" if status == 200 else f"answered with status {status}"
        why += f": {answer['errorMessage']!r:.1000}" if "errorMessage" in answer else ""
        if status not in (408, 429, 500, 503, 504):
            break
    raise RuntimeError(f"the server of {server['name']} {why}")


def remote(server: Server, returns: str, takes: Sequence[str], *args: Value, where: Value = None) -> pd.Series:
    def ask_all(calls: list[tuple[Any, ...]]) -> list[Any]:
        size, pool = server["batch"], concurrent.futures.ThreadPoolExecutor(server["in_flight"])
        try:
            batches = pool.map(lambda start: ask(server, calls[start : start + size]), range(0, len(calls), size))
            return [from_json(reply, returns) for batch in batches for reply in batch]
        finally:
            pool.shutdown(cancel_futures=True)

    def run(given: Iterable[tuple[Any, ...]]) -> list[Any]:
        calls = list(given)
        if not server["immutable"]:
            return ask_all(calls)
        known = REPLIES.setdefault(repr((server, returns, takes)), {})
        new = [each for each in dict.fromkeys(calls) if each not in known]
        known.update(zip(new, ask_all(new)))
        return [known[each] for each in calls]

    return call_in_bulk(run, returns, takes, args, where)
