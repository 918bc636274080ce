"""Kafka plumbing: connections, topics, and sending in batches."""
