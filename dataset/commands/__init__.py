"""A module for each command, which holds a click command named ``command``."""

COMMANDS = {
    "ingest": ("dataset.commands.ingest", "Label the links of archives or saved pages."),
    "build": ("dataset.commands.build", "Turn a crawl into graphs."),
    "rank": ("dataset.commands.rank", "Rank pages by the links that writers placed."),
    "export": ("dataset.commands.export", "Write edges for spreadsheets, Gephi, PyKEEN or OpenKE."),
    "audit": ("dataset.commands.audit", "Find uncited pages, broken links and redirects."),
    "review": ("dataset.commands.review", "Check and correct any link's role in the browser."),
    "report": ("dataset.commands.report", "Write one HTML file to send to someone."),
    "explain": ("dataset.commands.explain", "Say why each link of a page has its role."),
    "score": ("dataset.commands.score", "Compare a crawl's roles with a label file."),
    "refit": ("dataset.commands.refit", "Fit the labeller's weights to labelled links."),
}
"""Each command's module and summary. A module is imported only when its command is run."""
