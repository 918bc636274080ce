"""The ledger: an internal topic that fixes the order of every board's events and commands for good."""
