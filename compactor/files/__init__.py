"""Files: finding inputs, naming and writing results, and running batches."""
