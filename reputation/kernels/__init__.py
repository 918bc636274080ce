"""What compiled loops are built from: array types, compilation, and packed ids."""
