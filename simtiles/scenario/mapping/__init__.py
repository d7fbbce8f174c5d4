"""A `level_format` that is a table: it maps a studio's own files onto our keys, and back."""
