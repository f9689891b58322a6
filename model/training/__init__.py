"""One training loop for every model, on one process or several."""
