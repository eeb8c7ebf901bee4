"""Transactions that cannot hold up other workers for long."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def idle_at_most(seconds: float) -> Iterator[None]:
    """PostgreSQL ends the transaction, and so frees its locks, if its process freezes midway."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT set_config('idle_in_transaction_session_timeout', %s, true)",
                [str(round(seconds * 1000))],
            )
        yield
