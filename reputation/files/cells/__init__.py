"""From the cells of a sheet to ids, numbers and times."""
