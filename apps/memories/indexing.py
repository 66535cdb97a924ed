"""What is stored beside a memory so that it can be found."""

from dataclasses import dataclass

from apps.inference.embedding import embedder_name, get_embedder
from apps.inference.packing import hashed
from apps.inference.ranking.terms import terms_of
from apps.inference.runtime import Floats
from apps.memories.models import Memory


@dataclass(frozen=True)
class Index:
    text: str
    vector: Floats
    embedder: str
    terms: bytes

    @classmethod
    def of(cls, text: str) -> "Index":
        """The text must be masked already."""
        (vector,) = get_embedder().embed_passages([text])
        return cls(text, vector, embedder_name(), hashed(terms_of(text)))

    def put_on(self, memory: Memory) -> None:
        memory.text, memory.terms = self.text, self.terms
        memory.embedding, memory.embedder = self.vector, self.embedder
