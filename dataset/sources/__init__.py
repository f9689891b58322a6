"""What the user already holds: web archives, mirrors, saved pages and data dumps.

``reader`` has the protocol, and ``inputs`` the list of readers.
"""
