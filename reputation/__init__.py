"""Which items are good and which raters to trust: the engine, with no Kafka and no Redis."""
