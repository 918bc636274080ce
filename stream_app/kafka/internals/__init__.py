"""Every use of aiokafka's private parts. Its version is pinned, and tests hold each to its behaviour."""
