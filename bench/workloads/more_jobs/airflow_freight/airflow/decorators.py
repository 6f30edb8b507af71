"""Stands in for the TaskFlow API: a task runs as soon as it is called."""

import functools
import inspect

CONTEXT = {}


def dag(**options):
    return lambda function: function


def task(function=None, **options):
    if function is None:
        return task

    @functools.wraps(function)
    def run(*args, **kwargs):
        wanted = inspect.signature(function).parameters
        context = {key: value for key, value in CONTEXT.items() if key in wanted}
        return function(*args, **context, **kwargs)

    return run
