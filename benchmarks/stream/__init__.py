"""The worker against its peers, on real Kafka: `python -m benchmarks.stream --help`."""
