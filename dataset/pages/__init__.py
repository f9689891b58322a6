"""From a response to a parsed page, and the records that describe one."""
