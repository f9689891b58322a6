"""One module per sub-command of ``python -m dataset``: ``configure(parser)``, ``run(args)``."""
