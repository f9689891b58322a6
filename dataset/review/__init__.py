"""The local app for checking and correcting roles."""
