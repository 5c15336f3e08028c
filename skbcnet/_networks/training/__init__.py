"""From rows to fitted weights: batches, the loop and the two trainers."""
