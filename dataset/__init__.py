"""Links, their roles, and the graphs made of them."""
