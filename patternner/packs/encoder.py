"""Vectors of single words, from the lower layers of an encoder such as BERT."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
import transformers

from patternner.errors import PatternnerError

# Half-way up, a word encoded alone still stands for its meaning more than for its spelling.
_LAYERS = 6
_BATCH = 256


class Encoder:
    def __init__(self, name: str) -> None:
        """`name` is a model's on the Hugging Face Hub, or its folder."""
        # It would report each weight of the layers that are left out.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name)
            config.num_hidden_layers = min(config.num_hidden_layers, _LAYERS)
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(name)
            self._model = _quantised(transformers.AutoModel.from_pretrained(name, config=config))
        except (OSError, ValueError) as error:
            raise PatternnerError(f"cannot load the encoder {name}: {error}") from None

    def encode(self, words: Sequence[str], advance: Callable[[int], None]) -> np.ndarray:
        """For each word, the mean of its pieces' vectors, or zeros if the encoder knows none of
        them. `advance` is told how many more words are done."""
        pieces = self._tokeniser(list(words))["input_ids"]
        special = set(self._tokeniser.all_special_ids)
        by_length = defaultdict(list)  # batches of one length need no padding
        for row, numbers in enumerate(pieces):
            if not special.issuperset(numbers):
                by_length[len(numbers)].append(row)
        advance(len(words) - sum(map(len, by_length.values())))
        batches = [
            rows[first : first + _BATCH]
            for rows in by_length.values()
            for first in range(0, len(rows), _BATCH)
        ]
        vectors = np.zeros((len(words), self._model.config.hidden_size), np.float16)
        with torch.inference_mode():
            for batch in sorted(batches):  # by first word, so that the pace is about even
                hidden = self._model(torch.tensor([pieces[row] for row in batch])).last_hidden_state
                vectors[batch] = hidden[:, 1:-1].mean(dim=1).numpy()
                advance(len(batch))
        return vectors


def _quantised(model: torch.nn.Module) -> torch.nn.Module:
    """With 8-bit weights, which are four times as fast, where this PyTorch has them."""
    model = model.float().eval()
    with warnings.catch_warnings(action="ignore"):  # they are deprecated
        try:
            from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

            return quantize_dynamic(model, {torch.nn.Linear: per_channel_dynamic_qconfig})
        except (ImportError, RuntimeError):
            return model
