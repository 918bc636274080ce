"""What compiled loops are built from: array types, compilation, packed ids, and scanning JSON."""
