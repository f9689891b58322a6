"""Tables that users bring and take away: edge lists and label files."""
