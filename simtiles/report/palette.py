"""Colors that stay distinct under color blindness: Okabe and Ito's, with a dark eighth."""

COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#332288", "#f0e442")
GRAY = "#c8c8c8"
