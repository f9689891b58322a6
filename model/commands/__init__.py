"""This package's part of the ``linkroles`` command."""

COMMANDS = {
    "train": ("model.train", "Train a model on a graph, or on each in a folder."),
    "predict": ("model.predict", "Give a role to every row of an edge list."),
    "evaluate": ("model.evaluate", "Cross-validate a model beside the baselines."),
    "reproduce": ("model.reproduce", "Run all the paper's experiments."),
    "vectors": ("model.vectors", "Write a run's page vectors to Parquet."),
}
