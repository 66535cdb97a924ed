"""Tunes some of a model's layers, through a small adapter on each of their dense layers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from apps.inference.encoder import WIDTH

ATTENTION_HEADS = 12
# Twice as fast or more where the processor has it, and far slower where it has not.
_PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class _Dense(nn.Module):
    """A fixed layer, to whose weights the product of two thin matrices is added."""

    def __init__(
        self, weights: Mapping[str, Tensor], names: Sequence[str], *, rank: int, is_tuned: bool
    ) -> None:
        super().__init__()
        self.names, self.is_tuned = names, is_tuned
        self.weight, self.bias = (
            torch.cat([weights[f"{name}.{part}"] for name in names]).to(_PRECISION)
            for part in ("weight", "bias")
        )
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(rank, inputs) / (3 * inputs) ** 0.5, is_tuned)
        self.up = nn.Parameter(torch.zeros(outputs, rank), is_tuned)

    def forward(self, tokens: Tensor) -> Tensor:
        fixed = functional.linear(tokens, self.weight, self.bias)
        if not self.is_tuned:
            return fixed
        return fixed.addmm_(tokens @ self.down.to(_PRECISION).T, self.up.to(_PRECISION).T)


class TunedLayers(nn.Module):
    """Takes token vectors through `layers`, and gives `outputs` numbers for each token."""

    def __init__(
        self, checkpoint: Path, layers: range, *, first_tuned: int, rank: int, outputs: int
    ) -> None:
        super().__init__()
        self.layers = layers
        self.fixed = {
            name.removeprefix("roberta."): tensor
            for name, tensor in load_file(checkpoint / "model.safetensors").items()
        }
        attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
        parts = (attention, ["attention.output.dense"], ["intermediate.dense"], ["output.dense"])
        self.dense = nn.ModuleList(
            _Dense(
                self.fixed,
                [f"encoder.layer.{layer}.{name}" for name in names],
                rank=rank,
                is_tuned=layer >= first_tuned,
            )
            for layer in layers
            for names in parts
        )
        self.outputs = nn.Linear(WIDTH, outputs)

    def forward(self, tokens: Tensor) -> Tensor:
        count, length, _ = tokens.shape
        tokens = tokens.flatten(0, 1).to(_PRECISION)
        for at, layer in enumerate(self.layers):
            attend, mix, widen, narrow = (self.dense[4 * at + step] for step in range(4))
            split = (
                attend(tokens).view(count, length, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
            )
            query, key, value = split.contiguous()  # by hand, as torch's own is slow on a CPU
            attended = ((query @ key.mT * key.shape[-1] ** -0.5).softmax(-1) @ value).transpose(
                1, 2
            )
            tokens = self.norm(
                f"encoder.layer.{layer}.attention.output", tokens + mix(attended.reshape(-1, WIDTH))
            )
            tokens = self.norm(
                f"encoder.layer.{layer}.output", tokens + narrow(functional.gelu(widen(tokens)))
            )
        return self.outputs(tokens.float()).view(count, length, -1)

    def norm(self, name: str, tokens: Tensor) -> Tensor:
        weight, bias = (self.fixed[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(tokens, [WIDTH], weight, bias)

    def load_adapter(self, path: Path) -> None:
        tensors = {name: tensor.float() for name, tensor in load_file(path).items()}
        self.outputs.load_state_dict(
            {name: tensors[f"qa_outputs.{name}"] for name in ("weight", "bias")}
        )
        for dense in self._tuned():
            dense.down.data = tensors[f"{dense.names[0]}.down"]
            dense.up.data = torch.cat([tensors[f"{name}.up"] for name in dense.names])

    def _tuned(self) -> list[_Dense]:
        return [each for each in self.modules() if isinstance(each, _Dense) and each.is_tuned]

    def save_adapter(self, path: Path) -> None:
        """In the form that `inference.convert` adds to the checkpoint."""
        tensors = {f"qa_outputs.{name}": tensor for name, tensor in self.outputs.named_parameters()}
        for dense in self._tuned():
            for name, up in zip(dense.names, dense.up.chunk(len(dense.names)), strict=True):
                tensors |= {f"{name}.up": up, f"{name}.down": dense.down}
        save_file({name: tensor.detach().half() for name, tensor in tensors.items()}, path)

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        adapters = [each for each in self.dense.parameters() if each.requires_grad]
        return [
            torch.optim.Muon(adapters, rate, weight_decay=0.01, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(self.outputs.parameters(), rate),
        ]
