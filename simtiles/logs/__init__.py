"""Following a logged game under our rules, and exporting ours as logs."""
