"""Reading targets and players' results from spreadsheets, as people really save them."""
