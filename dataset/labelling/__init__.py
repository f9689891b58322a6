"""From a page to its labelled links."""
