"""mem0's side of `benchmarks.recall_mem0`. It runs in mem0's environment, one JSON line a call."""

import json
import os
import sys
import time
from collections.abc import Sequence

from mem0 import Memory
from mem0.utils.spacy_models import get_nlp_full

from apps.inference.embedding import get_embedder
from benchmarks.recall_data import TOP
from benchmarks.recall_models import use_models_without_server


class SameEmbedder:
    """Keepwell's embedder behind mem0's interface."""

    def __init__(self) -> None:
        use_models_without_server()
        self.embedder = get_embedder()

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text], memory_action)[0]

    def embed_batch(self, texts: Sequence[str], memory_action: str | None) -> list[list[float]]:
        if memory_action == "search":
            return self.embedder.embed_queries(texts).tolist()
        return self.embedder.embed_passages(texts).tolist()


def open_memory() -> Memory:
    same = SameEmbedder()
    # mem0 builds both clients at once. With infer=False and our embedder, it calls neither.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {
        "connection_string": os.environ["MEM0_DATABASE_URL"],
        "embedding_model_dims": same.embedder.dimensions,
    }
    memory = Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "vector_store": {"provider": "pgvector", "config": store},
        }
    )
    memory.embedding_model = same
    return memory


def main() -> None:
    # Libraries print too, and must not get into the answers.
    answers, sys.stdout = sys.stdout, sys.stderr
    memory = open_memory()
    print(json.dumps({"spacy": get_nlp_full() is not None}), file=answers, flush=True)
    for call in map(json.loads, sys.stdin):
        started, found = time.perf_counter(), []
        if "ref" in call:
            metadata = {"ref": call["ref"]}
            memory.add(call["text"], user_id=call["person"], metadata=metadata, infer=False)
        else:
            filters = {"user_id": call["person"]}
            found = memory.search(call["text"], filters=filters, top_k=TOP)["results"]
        milliseconds = (time.perf_counter() - started) * 1000
        refs = [row["metadata"]["ref"] for row in found]
        print(json.dumps({"milliseconds": milliseconds, "refs": refs}), file=answers, flush=True)


if __name__ == "__main__":
    main()
