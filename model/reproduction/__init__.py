"""The paper's experiments: running them, testing its findings, and writing them up."""
