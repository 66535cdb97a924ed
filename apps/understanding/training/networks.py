"""The heads. Each names its inputs and outputs, and serving calls it by those names.

A batch holds sentences of one length, so nothing is padded or masked.
"""

import torch
from torch import Tensor, nn

from apps.inference.encoder import WIDTH
from apps.understanding import labels
from apps.understanding.shortlist import FIELD_SIZE, TOKEN_CLUES

HIDDEN = 160
DROPOUT = 0.2
_UNIT_SCALE = WIDTH**0.5  # brings a unit vector's entries to about 1


def _layer(inputs: int, outputs: int = HIDDEN, dropout: float = DROPOUT) -> nn.Module:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, outputs), nn.GELU())


class _BothWays(nn.Module):
    """Lets each token see those before and after it."""

    def __init__(self, size: int = HIDDEN) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, size // 2, batch_first=True, bidirectional=True)
        self.norm = nn.LayerNorm(size)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.norm(tokens + self.lstm(tokens)[0])


class _Tokens(nn.Module):
    """The encoder's token vectors, at one scale and in fewer dimensions."""

    mean: Tensor
    spread: Tensor

    def __init__(self, mean: Tensor, spread: Tensor, size: int = HIDDEN) -> None:
        super().__init__()
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.narrow = _layer(3 * WIDTH, size, dropout=0)

    def forward(self, layers: Tensor) -> tuple[Tensor, Tensor]:
        """Also the last layer as it is: that is where the languages agree best."""
        scaled = (layers - self.mean) / self.spread
        # One mask for all of a sentence's tokens, which is stronger and far cheaper to draw.
        kept = nn.functional.dropout(torch.ones_like(scaled[:, :1]), DROPOUT, self.training)
        return self.narrow(scaled := scaled * kept), scaled[..., -WIDTH:]


class SentenceHead(nn.Module):
    INPUTS = {"layers": ["batch", "tokens"], "context": ["batch"]}
    OUTPUTS = ("label", "leaning", "opens")

    def __init__(self, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.tokens, self.both_ways = _Tokens(mean, spread), _BothWays()
        self.whole = _layer(WIDTH, dropout=0)
        self.context = _layer(3 * WIDTH, 48, dropout=0.4)
        self.in_context = _layer(3 * HIDDEN + 48 + 6, dropout=0.1)
        self.label = nn.Linear(HIDDEN + WIDTH, len(labels.Label))
        self.leaning = nn.Linear(HIDDEN, len(labels.Leaning))
        self.opens = nn.Linear(HIDDEN, 2)

    def forward(self, layers: Tensor, context: Tensor) -> tuple[Tensor, ...]:
        narrow, last = self.tokens(layers)
        tokens = self.both_ways(narrow)
        whole = torch.cat([self.whole(last.mean(1)), tokens.amax(1)], -1)
        others = context.reshape(-1, 3, WIDTH)
        own = nn.functional.normalize(layers[..., -WIDTH:].mean(1, keepdim=True), dim=-1)
        around = [
            whole,
            self.context(context * _UNIT_SCALE),
            (others * own).sum(-1),
            others.norm(dim=-1),
        ]
        beside = torch.cat(around, -1)[:, None].expand(-1, tokens.shape[1], -1)
        in_context = self.in_context(torch.cat([tokens, beside], -1))
        return (
            self.label(torch.cat([in_context, last * 0.3], -1)),
            self.leaning(in_context),
            self.opens(tokens),
        )


class ShortlistHead(nn.Module):
    """Reads one sentence for several fields. Its outputs have a row for each pair.

    Serving uses only `given`. Having to find the value's tokens teaches the head where to look.
    """

    INPUTS = {
        "layers": ["batch", "tokens"],
        "question": ["batch"],
        "fields": ["batch", "fields"],
        "clues": ["batch", "fields", "tokens"],
    }
    OUTPUTS = ("given", "in_value")
    SIZE = 96

    def __init__(self, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        size = self.SIZE
        self.tokens, self.both_ways = _Tokens(mean, spread, size), _BothWays(size)
        # One projection for the field, the question and the sentence, so that they can be matched.
        self.topic = nn.Linear(WIDTH, size)
        self.dropout = nn.Dropout(DROPOUT)
        self.wanted = nn.Linear(FIELD_SIZE, size)
        self.wholes = nn.Linear(2 * size + FIELD_SIZE - 2 * WIDTH, size)
        self.each_token = nn.Linear(3 * size, size)
        self.clues = nn.Linear(TOKEN_CLUES, size)
        self.in_value = nn.Linear(size, 2)
        self.given = nn.Sequential(_layer(size, size, dropout=0.1), nn.Linear(size, 2))

    def forward(
        self, layers: Tensor, question: Tensor, fields: Tensor, clues: Tensor
    ) -> tuple[Tensor, ...]:
        narrow, last = self.tokens(layers)
        tokens, topics = narrow[:, None], self.topic(last)[:, None]
        vectors, kind = (
            self.dropout(fields[..., : 2 * WIDTH] * _UNIT_SCALE),
            fields[..., 2 * WIDTH :],
        )
        topic = self.topic(vectors[..., :WIDTH] + vectors[..., WIDTH:]) / 2
        asked = self.topic(self.dropout(question[:, None] * _UNIT_SCALE))
        wholes = self.wholes(torch.cat([topic * topics.mean(2), topic * asked, kind * 4], -1))
        matched = tokens * self.wanted(torch.cat([vectors, kind * 4], -1))[:, :, None]
        each_token = torch.cat([matched, topics * topic[:, :, None], tokens.expand_as(matched)], -1)
        paired = wholes[:, :, None] + self.each_token(each_token) + self.clues(clues * 16 - 4)
        read = self.both_ways(nn.functional.gelu(paired).flatten(0, 1))
        return self.given(read.amax(1)), self.in_value(read)


class MeaningHead(nn.Module):
    """A weighted mean of the tokens' last layer, moved by what all three layers say."""

    INPUTS = {"layers": ["batch", "tokens"]}
    OUTPUTS = ("meaning",)

    def __init__(self) -> None:
        super().__init__()
        self.weight_of = nn.Sequential(_layer(3 * WIDTH, 48), nn.Linear(48, 1))
        self.move = nn.Sequential(nn.Dropout(DROPOUT), last := nn.Linear(3 * WIDTH, WIDTH))
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)

    def forward(self, layers: Tensor) -> Tensor:
        is_padding = layers[..., :1] == 0  # only in training
        weights = self.weight_of(layers).masked_fill(is_padding, -1e4).softmax(1)
        mean = (weights * layers).sum(1)
        return nn.functional.normalize(mean[:, -WIDTH:] + self.move(mean), dim=-1)


class TimeHead(nn.Module):
    """Answers each of `TIME_QUESTIONS` about one sentence, and says which tokens name a time."""

    INPUTS = {"layers": ["batch", "tokens"]}
    OUTPUTS = (*labels.TIME_QUESTIONS, "times")

    def __init__(self, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.tokens, self.both_ways = _Tokens(mean, spread), _BothWays()
        self.dropout = nn.Dropout(DROPOUT)
        self.answers = nn.ModuleList(
            nn.Linear(2 * HIDDEN + WIDTH, len(each)) for each in labels.TIME_QUESTIONS.values()
        )
        self.times = nn.Sequential(_BothWays(), nn.Linear(HIDDEN, len(labels.Time)))

    def forward(self, layers: Tensor) -> tuple[Tensor, ...]:
        narrow, last = self.tokens(layers)
        tokens = self.both_ways(narrow)
        whole = self.dropout(torch.cat([tokens.amax(1), tokens.mean(1), last.mean(1) * 0.3], -1))
        return (*(answer(whole) for answer in self.answers), self.times(tokens))
