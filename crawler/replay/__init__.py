"""Walking a site as it was, through a replay service such as the Wayback Machine or pywb."""
