"""The state tables in Redis."""
