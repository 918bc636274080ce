"""What an operator does to a deployment: give commands, backfill a log, and read its status."""
