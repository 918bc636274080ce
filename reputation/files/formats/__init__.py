"""One module for each kind of file. Most give a `Sheet`; those that hold events give logs."""
