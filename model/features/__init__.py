"""What is known of any page: its URL and its place in the graph."""
