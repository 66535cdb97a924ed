from django.db import connection


def lock_number(number: int) -> None:
    """For what has no row to lock. Others who ask for this number wait until the commit."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [number])
