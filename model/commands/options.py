"""Options that the model's commands share. Their names are the fields of ``Settings``."""

import click

from dataset.commands.options import ABOVE_ZERO, COUNT, WHOLE, together
from model.settings import MODELS, NORMS, SIDES, Settings

device = click.option("--device", default="auto", metavar="D", help="auto, cpu, cuda or cuda:N.")
folds = click.option("--folds", "fold_count", type=COUNT, default=5, metavar="K")
model_choice = together(
    click.option(
        "--model", type=click.Choice(MODELS, case_sensitive=False), default=Settings.model
    ),
    click.option(
        "--alpha",
        default=str(Settings.alpha),
        callback=lambda ctx, param, text: None if text == "auto" else ABOVE_ZERO(text, param, ctx),
        metavar="A",
        help="Share of negatives with another page; 1 is the original model, auto chooses on a "
        "validation split.",
    ),
    click.option("--structure-only", is_flag=True, help="Keep URLs and text from the model."),
    click.option(
        "--text/--no-text", default=Settings.text, help="Read anchor text, if there is any."
    ),
    click.option(
        "--start",
        default=Settings.start,
        metavar="WEIGHTS",
        help="What the composed model starts from: pretrained, scratch or a run.",
    ),
)
training = together(
    click.option(
        "--dim",
        type=COUNT,
        metavar="D",
        help="Of a page's vector; by default 50, or 32 for composed.",
    ),
    click.option("--norm", type=click.Choice(NORMS), default=Settings.norm, help="l2 is squared."),
    click.option(
        "--side",
        type=click.Choice(SIDES),
        default=Settings.side,
        help="Which end to corrupt.",
    ),
    click.option("--margin", type=ABOVE_ZERO, default=Settings.margin),
    click.option(
        "--rate", type=ABOVE_ZERO, help="Learning rate of page vectors; by default the model's."
    ),
    click.option(
        "--batch", type=COUNT, metavar="N", help="Edges a step; by default by the graph's size."
    ),
    click.option(
        "--epochs", type=COUNT, metavar="N", help="At most; by default by the graph's size."
    ),
    click.option(
        "--patience",
        type=WHOLE,
        default=Settings.patience,
        metavar="N",
        help="Epochs without a better validation F1; 0 never stops early.",
    ),
    click.option("--seed", type=WHOLE, default=Settings.seed, metavar="N"),
    device,
)
