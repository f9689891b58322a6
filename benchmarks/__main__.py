"""``make bench [BENCH="NAME..."]``"""

import subprocess
import sys

NAMES = ["commands", "labelling", "accuracy", "crawling", "training", "models", "scale"]

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"The benchmarks are {', '.join(NAMES)}.")
    print(f"== {name}", flush=True)
    if status := subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        sys.exit(status)
