"""The two database roles: an owner that migrates, and a plain role that serves.

Row-level security binds neither a superuser nor a role with BYPASSRLS, and a table's owner can
switch it off. So web and worker get a role that may only read and write rows.
"""

import hashlib
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import psycopg
from psycopg import sql

from config.embedded.errors import LaunchError
from config.home import Home


def connect(url: str) -> psycopg.Connection:
    return psycopg.connect(url, autocommit=True, connect_timeout=10)


def with_credentials(url: str, role: str, password: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    options = [pair for pair in parse_qsl(parts.query) if pair[0] not in ("user", "password")]
    netloc = f"{quote(role, safe='')}:{quote(password, safe='')}@{host}"
    path = parts.path if parts.path.strip("/") else f"/{parts.username or ''}"
    query = urlencode(options, quote_via=quote)
    return parts._replace(netloc=netloc, path=path, query=query).geturl()


def ensure_role(admin: psycopg.Connection, role: str, password: str, *, owner: bool) -> None:
    exists = admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount
    # Hashed here, so that the password cannot reach a server that logs its statements.
    verifier = admin.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256")
    admin.execute(
        sql.SQL("{} ROLE {} LOGIN NOSUPERUSER {} PASSWORD {}").format(
            sql.SQL("ALTER" if exists else "CREATE"),
            sql.Identifier(role),
            # Data migrations and backups span every organization.
            sql.SQL("BYPASSRLS CREATEDB" if owner else "NOBYPASSRLS"),
            verifier.decode(),
        )
    )


def grant_row_access(owner: psycopg.Connection, role: str) -> None:
    """Let the role read and write the owner's tables, present and future."""
    for statement in (
        "GRANT USAGE ON SCHEMA public TO {}",
        "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {}",
        "GRANT USAGE, SELECT ON ALL SEQUENCES IN SCHEMA public TO {}",
        "ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {}",
        "ALTER DEFAULT PRIVILEGES GRANT USAGE, SELECT ON SEQUENCES TO {}",
    ):
        owner.execute(sql.SQL(statement).format(sql.Identifier(role)))


def _has_default_privileges(owner: psycopg.Connection, role: str) -> bool:
    granted = owner.execute(
        "SELECT FROM pg_default_acl, aclexplode(defaclacl) AS acl"
        " WHERE pg_get_userbyid(defaclrole) = current_user AND pg_get_userbyid(acl.grantee) = %s",
        [role],
    )
    return granted.rowcount > 0


def grant_row_access_once(owner: psycopg.Connection, role: str) -> None:
    """Granting at every start would undo whatever a migration has revoked since."""
    with owner.transaction():
        if not _has_default_privileges(owner, role):
            grant_row_access(owner, role)


def external_urls(url: str, owner_url: str | None, *, home: Home) -> tuple[str, str]:
    """The serving and the migrating URL for a database that the operator provides."""
    variable = "DATABASE_URL"
    try:
        with connect(url) as given:
            role = given.info.user
            is_superuser = given.info.parameter_status("is_superuser") == "on"
            if is_superuser and not owner_url:
                password = home.secret("database-serving")
                # One role for each home, so that no home resets another's password.
                role = f"keepwell_{hashlib.sha256(password.encode()).hexdigest()[:8]}"
                owner_url = url
                ensure_role(given, role, password, owner=False)
                url = with_credentials(url, role, password)
            elif given.execute(
                "SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"
            ).rowcount:
                raise LaunchError(
                    "The role in DATABASE_URL bypasses row-level security. Name a plain role "
                    "there, and the one that migrates in KEEPWELL_OWNER_DATABASE_URL."
                )
        if owner_url:
            variable = "KEEPWELL_OWNER_DATABASE_URL"
        with connect(owner_url or url) as owner:
            if owner.info.parameter_status("is_superuser") == "on":
                owner.execute("CREATE EXTENSION IF NOT EXISTS vector")
            if owner.info.user != role:
                grant_row_access_once(owner, role)
    except psycopg.ProgrammingError as error:
        # libpq quotes a malformed URL in full, password included.
        cause = error.diag.message_primary or "it is not a PostgreSQL URL"
        raise _unusable(variable, cause) from None
    except psycopg.Error as error:
        raise _unusable(variable, str(error).splitlines()[0]) from error
    return url, owner_url or url


def _unusable(variable: str, cause: str) -> LaunchError:
    return LaunchError(
        f"Cannot use the database in {variable} ({cause}). "
        "Correct it, or unset it to use the embedded PostgreSQL."
    )
