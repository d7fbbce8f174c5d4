"""Positions and games as text, as SVG in a page, and as PNG and GIF files."""
