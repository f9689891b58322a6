"""TorchKGE and PyKEEN at dimension 50.

``rate LIBRARY MODEL EDGES`` prints triples a second at the best batch size, with plain SGD.
``reach LIBRARY EDGES F1`` trains TransH until its macro F1 on a tenth of the edges reaches F1.
``relations FOLDER`` prints the accuracy of PyKEEN's TransH on a knowledge graph's test triples.
"""

import gc
import json
import sys
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count

import numpy as np
import pandas as pd
import torch

DIM, SECONDS, MOST_EPOCHS = 50, 2.5, 200


class Enough(Exception):
    pass


def torchkge(name, frame, batch, optimiser, after_batch, after_epoch):
    from torchkge import KnowledgeGraph, models
    from torchkge.sampling import UniformNegativeSampler
    from torchkge.utils import DataLoader, MarginLoss

    columns = (torch.tensor(frame[name].to_numpy()) for name in ("source", "target", "role"))
    pages, roles = ({index: index for index in range(frame.attrs[n])} for n in ("pages", "roles"))
    triples = dict(zip(("heads", "tails", "relations"), columns, strict=True))
    unused = {f"dict_of_{part}": defaultdict(set) for part in ("heads", "tails", "rels")}
    graph = KnowledgeGraph(kg=triples, ent2ix=pages, rel2ix=roles, **unused)
    dims = (DIM, DIM) if name == "TransR" else (DIM,)
    model = getattr(models, f"{name}Model")(*dims, graph.n_ent, graph.n_rel)
    sampler, loss, step = (
        UniformNegativeSampler(graph),
        MarginLoss(0.5),
        optimiser(model.parameters()),
    )
    for _ in count():
        for heads, tails, relations in DataLoader(graph, batch):
            step.zero_grad()
            loss(
                *model(heads, tails, relations, *sampler.corrupt_batch(heads, tails, relations))
            ).backward()
            step.step()
            after_batch(len(heads))
        model.normalize_parameters()
        after_epoch(lambda h, r, t: model.scoring_function(h, t, r))


def pykeen(name, frame, batch, optimiser, after_batch, after_epoch, corrupt=("head", "tail")):
    from pykeen import models
    from pykeen.training import SLCWATrainingLoop, TrainingCallback
    from pykeen.triples import CoreTriplesFactory

    triples = torch.tensor(frame[["source", "role", "target"]].to_numpy())
    factory = CoreTriplesFactory.create(triples, frame.attrs["pages"], frame.attrs["roles"])
    extra = {"relation_dim": DIM} if name == "TransR" else {}
    model = getattr(models, name)(
        triples_factory=factory, embedding_dim=DIM, random_seed=0, **extra
    )

    class Watch(TrainingCallback):
        def post_batch(self, *_, **__):
            after_batch(len(frame) / -(-len(frame) // batch))

        def post_epoch(self, *_, **__):
            after_epoch(lambda h, r, t: model.score_hrt(torch.stack([h, r, t], 1))[:, 0])

    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer=optimiser(model.parameters()),
        negative_sampler_kwargs={"corruption_scheme": corrupt},
        automatic_memory_optimization=False,
    )
    gc.freeze()  # it collects after every epoch, which would otherwise cost more than the epoch
    loop.train(factory, 10**6, batch, use_tqdm=False, callbacks=Watch(), pin_memory=False)


LIBRARIES = {"torchkge": torchkge, "pykeen": pykeen}


def numbered(frame):
    ends, pages = pd.factorize(pd.concat([frame["source"], frame["target"]]))
    role, roles = pd.factorize(frame["role"])
    frame = pd.DataFrame({"source": ends[: len(frame)], "target": ends[len(frame) :], "role": role})
    frame.attrs = {"pages": len(pages), "roles": len(roles)}
    return frame


def adagrad(parameters):
    return torch.optim.Adagrad(parameters, lr=0.05)


def sgd(parameters):
    return torch.optim.SGD(parameters, lr=0.01)


def rate(library, name, path):
    frame, rates = numbered(pd.read_parquet(path)), []
    for batch in (512, 2048, 8192, 32768):
        times, sizes = [], []

        def after_batch(size, times=times, sizes=sizes):
            times.append(time.perf_counter())
            sizes.append(size)
            if times[-1] - times[0] > SECONDS:
                raise Enough

        with suppress(Enough):
            LIBRARIES[library](name, frame, batch, sgd, after_batch, lambda _: None)
        rates.append(sum(sizes[1:]) / (times[-1] - times[0]))
    return max(rates)


def predicted(score, test):
    source, target = (torch.tensor(test[end].to_numpy()) for end in ("source", "target"))
    with torch.no_grad():
        scores = [
            score(source, torch.full_like(source, role), target)
            for role in range(test.attrs["roles"])
        ]
    return torch.stack(scores).argmax(0).numpy()


def best_over_epochs(library, train, measure, goal, batch):
    """PyKEEN can corrupt relations, as the paper does; TorchKGE cannot."""
    values = []

    def after_epoch(score):
        values.append(measure(score))
        if values[-1] >= goal or len(values) == MOST_EPOCHS:
            raise Enough

    options = {"corrupt": ("head", "relation", "tail")} if library == "pykeen" else {}
    with suppress(Enough):
        LIBRARIES[library]("TransH", train, batch, adagrad, lambda _: None, after_epoch, **options)
    return {"best": max(values), "epochs": len(values)}


def reach(library, path, goal):
    from sklearn.metrics import f1_score

    frame = numbered(pd.read_csv(path, sep="\t")).sample(frac=1, random_state=0)
    test, train = frame[: len(frame) // 10], frame[len(frame) // 10 :]

    def f1(score):
        return 100 * f1_score(test["role"], predicted(score, test), average="macro")

    return best_over_epochs(library, train, f1, float(goal), 2048)


def relations(folder):
    names = ["source", "role", "target"]
    parts = [
        pd.read_csv(f"{folder}/{part}.txt", sep="\t", names=names) for part in ("train", "test")
    ]
    frame = numbered(pd.concat(parts))
    train, test = frame[: len(parts[0])], frame[len(parts[0]) :]
    return best_over_epochs(
        "pykeen", train, lambda s: 100 * np.mean(predicted(s, test) == test["role"]), 100, 512
    )


if __name__ == "__main__":
    task, *arguments = (word for word in sys.argv[1:] if word != "--json")
    print(json.dumps({"rate": rate, "reach": reach, "relations": relations}[task](*arguments)))
