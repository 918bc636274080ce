"""Owning a ledger partition: from its records to the boards in memory, and the journal in Redis."""
