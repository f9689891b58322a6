"""What the composed model reads of an edge: its URLs, its text and its place in the graph."""
