"""Why an item scores as it does: a pass gathers a little evidence per item, and a reader puts it in words."""
