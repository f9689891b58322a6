"""Named facts about a link: in its text, its URL, its attributes and its place in the page."""
