"""Keep to each service's rate limit and daily budget, across all workers that share a ledger."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from reviews.sources.errors import Unavailable

DAY = 86_400
LONGEST_SLEEP = 30
"""Seconds. A longer wait goes back to the caller, so that it does not hold a worker."""


class Clock(Protocol):
    def time(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


@dataclass(slots=True)
class Usage:
    next_at: float = 0
    """When the next request may be sent, in seconds since 1970."""
    day: int = 0
    """The UTC day on which `spent` was spent, in days since 1970."""
    spent: int = 0


class Ledger(Protocol):
    def open(self, service: str) -> AbstractContextManager[Usage]:
        """Lend a service's usage to one caller at a time, and keep the changes."""


class MemoryLedger:
    """A ledger for one process."""

    def __init__(self) -> None:
        self._usage: defaultdict[str, Usage] = defaultdict(Usage)
        self._lock = threading.Lock()

    @contextmanager
    def open(self, service: str) -> Iterator[Usage]:
        with self._lock:
            yield self._usage[service]


@dataclass(frozen=True)
class Meter:
    service: str
    per_second: float
    ledger: Ledger
    clock: Clock = time
    daily_budget: int | None = None

    def take_turn(self, cost: int) -> None:
        """Book the next free moment and sleep until it comes."""
        with self.ledger.open(self.service) as usage:
            now = self.clock.time()
            wait = max(usage.next_at - now, 0)
            if wait > LONGEST_SLEEP:
                raise Unavailable(f"{self.service} has asked for a pause.", wait)
            today = int(now // DAY)
            spent = cost + (usage.spent if usage.day == today else 0)
            if cost and self.daily_budget is not None and spent > self.daily_budget:
                message = f"Today’s budget for {self.service} is used up. It is renewed at midnight UTC."
                raise Unavailable(message, DAY - now % DAY)
            usage.day, usage.spent, usage.next_at = today, spent, now + wait + 1 / self.per_second
        if wait:
            self.clock.sleep(wait)

    def pause(self, seconds: float) -> None:
        """Hold back every worker, since a service's limit is on the whole installation."""
        with self.ledger.open(self.service) as usage:
            usage.next_at = max(usage.next_at, self.clock.time() + seconds)
