"""What every stage of a worker shares: connections, health, metrics and pacing."""
