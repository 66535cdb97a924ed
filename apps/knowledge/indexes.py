"""The two indexes that a large search uses, declared so that migrations carry them."""

from typing import Any

from django.contrib.postgres.indexes import OpClass
from django.db import models
from django.db.models.functions import Cast
from pgvector.django import HalfVectorField, HnswIndex

from apps.core.tenancy import SETTING, TenantPolicy

INDEXED_DIMENSIONS = (384, 768, 1024)  # vectors of any other size are scanned
WORD_SEARCH = "chunks_holding"


def nearest_neighbours(dimensions: int) -> models.Index:
    vector = Cast("embedding", HalfVectorField(dimensions=dimensions))
    return HnswIndex(
        OpClass(vector, name="halfvec_ip_ops"),
        name=f"window_nearest_{dimensions}",
        condition=models.Q(dimensions=dimensions),
    )


class WordSearch(TenantPolicy):
    """A function that finds the chunks with a term, in the current organization only.

    Under row-level security PostgreSQL will not use a GIN index, as its operators are not marked
    leakproof. So this runs as the table's owner, whom one more policy lets read this one table of
    hashes, and checks the organization itself. That needs no superuser.
    """

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        table = schema_editor.quote_name(model._meta.db_table)
        return f"""
            CREATE POLICY word_search ON {table} FOR SELECT TO CURRENT_USER USING (true);
            CREATE FUNCTION {WORD_SEARCH}(term int, collections uuid[], most int) RETURNS uuid[]
            LANGUAGE sql STABLE SECURITY DEFINER
            SET search_path FROM CURRENT SET enable_seqscan = off SET enable_indexscan = off
            RETURN ARRAY(
                SELECT chunk_id FROM {table}
                WHERE terms @> ARRAY[term] AND (
                    organization_id = current_setting('{SETTING}')::uuid
                    AND collection_id = ANY(collections)
                ) IS TRUE
                LIMIT most
            )"""

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        table = schema_editor.quote_name(model._meta.db_table)
        return f"DROP FUNCTION {WORD_SEARCH}; DROP POLICY word_search ON {table}"
