"""``make bench [BENCH="NAME..."]``"""

import compileall
import subprocess
import sys

NAMES = [
    "commands",
    "labelling",
    "accuracy",
    "crawling",
    "training",
    "models",
    "dumps",
    "review",
    "scale",
]

# As pip did for the peers. Where Python may not write bytecode, each run would compile ours anew.
for package in ("crawler", "dataset", "model"):
    compileall.compile_dir(package, quiet=1)

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"The benchmarks are {', '.join(NAMES)}.")
    print(f"== {name}", flush=True)
    if status := subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        sys.exit(status)
