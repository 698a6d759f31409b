"""What every benchmark shares: its command line, its verdict and its stopwatch."""

import sys
import time
from functools import wraps

import typer

MISSED = "A target was missed."


def as_command(main):
    """Call `main`, whose parameters are the options. If it returns false, exit with 1."""

    @wraps(main)
    def judged(**options):
        met = main(**options)
        if met is not None and not met:
            sys.exit(MISSED)

    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(help=sys.modules[main.__module__].__doc__)(judged)
    app()


def timed(work, *arguments, clock=time.perf_counter):
    """The seconds that the call took, and its result."""
    start = clock()
    result = work(*arguments)
    return clock() - start, result


def seconds_of(work, *arguments):
    return timed(work, *arguments)[0]


def cpu_of(work, *arguments):
    """This process's CPU seconds, which other programs disturb less than they do the clock."""
    return timed(work, *arguments, clock=time.process_time)[0]


def all_hold(checks):
    """Print whether each claim holds."""
    for claim, holds in checks.items():
        print(f"{claim}: {'yes' if holds else 'NO'}")
    return all(checks.values())
