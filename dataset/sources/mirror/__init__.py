"""Pages saved as files, by a browser, by wget or by HTTrack."""
