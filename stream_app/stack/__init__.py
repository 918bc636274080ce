"""A local Kafka and Redis, with no Docker and no root."""
