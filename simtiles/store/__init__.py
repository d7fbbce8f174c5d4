"""The run folder: its manifest, its Parquet parts and its tables."""
