"""Intake: from the events topic to the ledger."""
