"""The text of other editors' files: JSON, YAML, Unity's assets and plain lines."""
