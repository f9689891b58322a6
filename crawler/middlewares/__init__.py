"""What we ask of a site, and how often."""
