"""One step for all of a model's weights."""

import torch
from torch import Tensor
from torch.optim.adam import adam

from model.models.base import LinkModel
from model.models.embedding import SparseEmbedding
from model.training.distributed import ProcessGroup

BETAS, EPSILON = (0.9, 0.99), 1e-6


class Optimiser:
    """Adam for the parameters, and row-wise Adagrad for each ``SparseEmbedding``.

    This calls torch's functional Adam, since the class ``torch.optim.Adam`` imports the compiler,
    which takes longer than training on a small graph.
    """

    def __init__(self, model: LinkModel, group: ProcessGroup) -> None:
        self._model, self._group = model, group
        self._parameters = dict(model.named_parameters())
        self._embeddings = [own for own in model.modules() if isinstance(own, SparseEmbedding)]
        self.state: dict[str, Tensor] = {}
        """Adam's moments and step counts, as a checkpoint holds them."""
        for name, parameter in self._parameters.items():
            self.state[f"exp_avg.{name}"] = torch.zeros_like(parameter)
            self.state[f"exp_avg_sq.{name}"] = torch.zeros_like(parameter)
            self.state[f"step.{name}"] = torch.zeros((), device=parameter.device)
        # ``settings.rate`` is that of the page vectors, wherever the model keeps them.
        rate = model.settings.rate
        self._embedding_rate = rate or model.embedding_rate
        self._dense_rate = model.dense_rate if self._embeddings else rate or model.dense_rate

    @torch.no_grad()
    def step(self, rate_scale: float) -> None:
        """Use up the gradients of the last backward pass, and restore the model's constraints."""
        self._adam_step(rate_scale * self._dense_rate)
        for embedding in self._embeddings:
            for gradient in embedding.take_gradients():
                gradient = self._group.all_gather(gradient)
                rows = embedding.step(gradient, rate_scale * self._embedding_rate)
                self._model.constrain_rows(embedding, rows)
        self._model.constrain_parameters()

    def _adam_step(self, rate: float) -> None:
        gradients = {
            name: parameter.grad.to_dense()
            for name, parameter in self._parameters.items()
            if parameter.grad is not None
        }
        adam(
            params=[self._parameters[name] for name in gradients],
            grads=list(gradients.values()),
            exp_avgs=[self.state[f"exp_avg.{name}"] for name in gradients],
            exp_avg_sqs=[self.state[f"exp_avg_sq.{name}"] for name in gradients],
            max_exp_avg_sqs=[],
            state_steps=[self.state[f"step.{name}"] for name in gradients],
            fused=True,
            amsgrad=False,
            beta1=BETAS[0],
            beta2=BETAS[1],
            lr=rate,
            weight_decay=0,
            eps=EPSILON / self._group.size,  # the processes average their gradients
            maximize=False,
        )
        for parameter in self._parameters.values():
            parameter.grad = None
