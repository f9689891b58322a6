"""``FOLDER``: how many triples of each exported split PyKEEN keeps."""

import json
import sys

from pykeen.datasets import PathDataset

triples = PathDataset(*(f"{sys.argv[1]}/{split}.txt" for split in ("train", "test", "valid")))
splits = {"train": triples.training, "valid": triples.validation, "test": triples.testing}
print(json.dumps({name: split.num_triples for name, split in splits.items()}))
